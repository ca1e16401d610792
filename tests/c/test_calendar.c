#include "suite.h"

#include "core/calendar.h"

#include <time.h>

static double seconds_of(int year, int month, int day) {
    return (double)timegm(&(struct tm){.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day});
}

START_TEST(every_day_of_eight_centuries_is_that_of_the_c_library) {
    const double start = seconds_of(1599, 7, 1) + 6 * 3600;
    int wrong = 0;
    for (int day = 0; day < 800 * 366; day++) {
        struct tm known;
        gmtime_r(&(time_t){(time_t)(start + day * ES_DAY)}, &known);
        es_moment found = es_moment_after(start, day * ES_DAY);
        int month_day = 100 * (known.tm_mon + 1) + known.tm_mday;
        wrong += found.year != known.tm_year + 1900 || found.day_of_year != known.tm_yday ||
                 found.seconds != 6 * 3600 || es_month_day(found.year, found.day_of_year) != month_day ||
                 es_days_until(found.year, month_day) != known.tm_yday;
    }
    ck_assert_int_eq(wrong, 0);
}
END_TEST

START_TEST(a_day_past_the_end_of_february_is_the_first_of_march) {
    ck_assert_int_eq(es_days_until(1900, 229), 59);
    ck_assert_int_eq(es_days_until(2000, 230), 60);
}
END_TEST

START_TEST(a_hair_short_of_midnight_is_midnight) {
    ck_assert_int_eq(es_moment_after(0, nextafter(3 * ES_DAY, 0)).day_of_year, 3);
    ck_assert_int_eq(es_moment_after(0, 3 * ES_DAY - 0.001).day_of_year, 2);
}
END_TEST

START_TEST(an_anniversary_keeps_its_day_and_the_28th_stands_in_for_a_leap_day) {
    double leap_day = seconds_of(1896, 2, 29), eve = seconds_of(1959, 12, 31);
    ck_assert_double_eq(leap_day + es_seconds_to_anniversary(leap_day, 4), seconds_of(1900, 2, 28));
    ck_assert_double_eq(leap_day + es_seconds_to_anniversary(leap_day, 8), seconds_of(1904, 2, 29));
    ck_assert_double_eq(eve + es_seconds_to_anniversary(eve + 3600, 41), seconds_of(2000, 12, 31));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_day_of_eight_centuries_is_that_of_the_c_library);
    tcase_add_test(tests, a_day_past_the_end_of_february_is_the_first_of_march);
    tcase_add_test(tests, a_hair_short_of_midnight_is_midnight);
    tcase_add_test(tests, an_anniversary_keeps_its_day_and_the_28th_stands_in_for_a_leap_day);
}
