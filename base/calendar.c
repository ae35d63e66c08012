#include "base/calendar.h"

#include <math.h>
#include <stdio.h>

enum { EPOCH_MONTH = 1970 * 12, EPOCH_DAY = 719468 }; // the day counts from 1 March of the year 0

double month_start(int month) {
    int year = (month - 2) / 12, from_march = (month - 2) % 12; // so a leap day comes last
    int day = 365 * year + year / 4 - year / 100 + year / 400 + (153 * from_march + 2) / 5;
    return (day - EPOCH_DAY) * SECONDS_A_DAY;
}

bool time_has_date(double seconds) {
    return seconds >= month_start(12) && seconds < month_start(10000 * 12);
}

int time_month(double seconds) {
    int month = EPOCH_MONTH + (int)floor(seconds / (SECONDS_A_DAY * 365.2425 / 12)) + 1;
    while (month_start(month) > seconds)
        month--;
    return month;
}

// Splits a time into whole seconds, which it returns, and microseconds.
static double whole_seconds(double seconds, int *micro) {
    double whole = floor(seconds), rest = round((seconds - whole) * 1e6);
    *micro = rest < 1e6 ? (int)rest : 0;
    return rest < 1e6 ? whole : whole + 1;
}

TimeText time_text(double seconds, int length, char separator) {
    int micro;
    double whole = whole_seconds(seconds, &micro);
    int month = time_month(whole), second = (int)(whole - month_start(month));
    char all[96];
    snprintf(all, sizeof all, "%04d-%02d-%02d%c%02d:%02d:%02d.%06d", month / 12, month % 12 + 1,
             second / 86400 + 1, separator, second / 3600 % 24, second / 60 % 60, second % 60,
             micro);
    TimeText time = {{0}};
    for (int i = 0; i < length && i < ISO_ALL; i++)
        time.text[i] = all[i];
    return time;
}

int time_exact_length(double seconds) {
    int micro;
    double whole = whole_seconds(seconds, &micro);
    if (micro)
        return micro % 1000 ? ISO_ALL : ISO_ALL - 3;
    return fmod(whole, SECONDS_A_DAY) != 0 ? ISO_SECOND : ISO_DAY;
}
