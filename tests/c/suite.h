#ifndef ES_TEST_SUITE_H
#define ES_TEST_SUITE_H

#include <check.h>

/* Each test_*.c defines this and becomes one program. */
void add_tests(TCase *tests);

#endif
