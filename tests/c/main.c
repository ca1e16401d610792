#include "suite.h"

int main(int count, char **arguments) {
    (void)count;
    Suite *suite = suite_create(arguments[0]);
    TCase *tests = tcase_create("all");
    add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK); /* a forked child would run on one thread */
    srunner_run_all(runner, CK_NORMAL);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed != 0;
}
