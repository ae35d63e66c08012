// Times, in seconds since 1970 with no leap seconds, as dates of the Gregorian calendar. The C
// library cannot do this everywhere: Windows' has no time before 1970.
#pragma once

#include <stdbool.h>

#define SECONDS_A_DAY 86400.0

typedef struct TimeText {
    char text[40];
} TimeText;

// How many characters an ISO 8601 time has, up to the end of each of its parts.
enum { ISO_YEAR = 4, ISO_MONTH = 7, ISO_DAY = 10, ISO_MINUTE = 16, ISO_SECOND = 19, ISO_ALL = 26 };

// Whether it lies in the years 1 to 9999, which the others here need.
bool time_has_date(double seconds);
// Months count from January of the year 0. A time's is the one that it lies in.
int time_month(double seconds);
double month_start(int month);
// The first `length` characters of 2024-03-01T12:30:00.250000, with `separator` for the T.
TimeText time_text(double seconds, int length, char separator);
// The length that leaves out only zeros, and is at least ISO_DAY.
int time_exact_length(double seconds);
