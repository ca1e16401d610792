/* Tables made from a list of columns. */
#include "suite.h"

#include "core/table.h"

#include <math.h>

static bool never(const es_config *config) {
    (void)config;
    return false;
}

/* clang-format off */
#define OLD_COLUMNS(X) X(int64_t, id, .meaning = "") X(float, x, .meaning = "")
#define NEW_COLUMNS(X) OLD_COLUMNS(X) \
    X(float, fat, .initial = 0.1) X(float, den, .initial = NAN, .width = 2) X(int32_t, asleep_until, .when = never)
/* clang-format on */
typedef ES_TABLE_OF(OLD_COLUMNS) old_table;
typedef ES_TABLE_OF(NEW_COLUMNS) new_table;
ES_DECLARATIONS(OLD, old_table, OLD_COLUMNS);
ES_DECLARATIONS(NEW, new_table, NEW_COLUMNS);

static uint64_t digest_of(const es_table *table) {
    return es_table_digest(table, ",id,x,");
}

START_TEST(a_newer_column_changes_the_digest_only_once_it_is_used) {
    old_table before = {0};
    new_table after = {0};
    ck_assert_int_eq(es_table_init(&before.table, "t", OLD), ES_OK);
    ck_assert_int_eq(es_table_init(&after.table, "t", NEW), ES_OK);
    ck_assert_int_eq(es_table_fit(&after.table, NULL), ES_OK);
    ck_assert_int_eq(es_table_append(&before.table, 3), ES_OK);
    ck_assert_int_eq(es_table_append(&after.table, 3), ES_OK);
    ck_assert_ptr_null(after.asleep_until);
    ck_assert_float_eq(after.fat[2], 0.1f);
    before.x[1] = after.x[1] = 5;
    ck_assert_uint_eq(digest_of(&after.table), digest_of(&before.table));
    after.den[3] = 0;
    ck_assert_uint_ne(digest_of(&after.table), digest_of(&before.table));
    es_table_free(&before.table);
    es_table_free(&after.table);
}
END_TEST

START_TEST(a_recycled_table_reuses_only_buffers_that_no_view_holds) {
    old_table log = {0};
    float *views[4];
    ck_assert_int_eq(es_table_init(&log.table, "t", OLD), ES_OK);
    ck_assert_int_eq(es_table_append(&log.table, 2), ES_OK);
    log.x[1] = 7;
    for (int i = 0; i < 4; i++) {
        if (i == 3)
            es_view_release(views[1]);
        ck_assert_int_eq(es_table_recycle(&log.table), ES_OK);
        ck_assert_float_eq(log.x[1], 7);
        log.x[0] = (float)i;
        views[i] = es_table_view(&log.table, 1);
    }
    ck_assert_ptr_eq(views[3], views[1]);
    es_table_free(&log.table);
    for (int i = 0; i < 4; i++)
        if (i != 1) {
            ck_assert_float_eq(views[i][0], (float)i);
            es_view_release(views[i]);
        }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_recycled_table_reuses_only_buffers_that_no_view_holds);
    tcase_add_test(tests, a_newer_column_changes_the_digest_only_once_it_is_used);
}
