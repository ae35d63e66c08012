// The system's clocks.
#pragma once

typedef struct Stamp {
    char text[16];
} Stamp;

// Monotonic, from an arbitrary start.
double seconds_now(void);
// The local date and time for a file's name, as in 20240131-235959.
Stamp clock_stamp(void);
