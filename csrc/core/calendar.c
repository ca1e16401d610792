#include "core/calendar.h"

#include <math.h>

static int days_in_month(int64_t year, int month) {
    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return (const int[]){31, 28 + is_leap, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[month - 1];
}

int64_t es_days_before(int64_t year) {
    int64_t past = year - 1;
    return past * 365 + past / 4 - past / 100 + past / 400 - 719162;
}

int es_month_day(int64_t year, int64_t day_of_year) {
    int month = 1;
    for (; month < 12 && day_of_year >= days_in_month(year, month); month++)
        day_of_year -= days_in_month(year, month);
    return 100 * month + (int)day_of_year + 1;
}

int64_t es_days_until(int64_t year, int month_day) {
    int64_t days = 0;
    for (int month = 1; month < month_day / 100; month++)
        days += days_in_month(year, month);
    int within = month_day % 100 - 1, most = days_in_month(year, month_day / 100);
    return days + (within < most ? within : most);
}

es_moment es_moment_after(double start, double seconds) {
    double start_day = floor(start / ES_DAY);
    seconds = start - start_day * ES_DAY + seconds;
    double days = floor(seconds / ES_DAY * (1 + 1e-14));
    int64_t day = (int64_t)(start_day + days), year = 1971 + (int64_t)floor((double)day / 365.2425);
    while (es_days_before(year) > day)
        year--;
    return (es_moment){year, day - es_days_before(year), fmax(seconds - days * ES_DAY, 0)};
}

double es_seconds_to_anniversary(double start, int64_t years) {
    es_moment first = es_moment_after(start, 0);
    int64_t year = first.year + years;
    int64_t day_of_year = es_days_until(year, es_month_day(first.year, first.day_of_year) + 1) - 1;
    return (double)(es_days_before(year) + day_of_year - es_days_before(first.year) - first.day_of_year) *
           ES_DAY;
}
