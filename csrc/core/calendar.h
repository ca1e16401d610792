/* The Gregorian calendar, from the year 1 on and with no zones. */
#ifndef ES_CALENDAR_H
#define ES_CALENDAR_H

#include "ecosim.h"

#define ES_DAY 86400.0

typedef struct {
    int64_t year, day_of_year; /* the day is from 0 */
    double seconds;            /* since midnight */
} es_moment;

/* `start` is in seconds since 1970. A time that falls a hair short of midnight by rounding counts as
 * midnight. */
es_moment es_moment_after(double start, double seconds);
/* The days from the start of 1970 to that of a year. */
int64_t es_days_before(int64_t year);
/* 100 times the month, and the day: 1 March is 301. */
int es_month_day(int64_t year, int64_t day_of_year);
/* The number of a year's days that come before such a day, which need not be in that year: 230 is 1 March. */
int64_t es_days_until(int64_t year, int month_day);
/* To the same day and time of day in a later year. Where that has no 29 February, the 28th stands in. */
double es_seconds_to_anniversary(double start, int64_t years);

#endif
