// The system's clocks.
#pragma once

typedef struct DateText {
    char text[16];
} DateText;

// Monotonic, from an arbitrary start.
double seconds_now(void);
// The calendar's, which may jump.
double seconds_since_1970(void);
// The local date and time for a file's name, as in 20240131-235959.
DateText clock_date_text(void);
