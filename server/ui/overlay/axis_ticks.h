// Tick marks at "nice numbers" along a linear or logarithmic scale, and their labels.
#pragma once

#include <stdbool.h>

enum { MAX_TICKS = 64 };

typedef struct NumberLabel {
    char text[64];
} NumberLabel;

typedef struct Tick {
    double fraction;   // of the way from the range's first end to its second
    NumberLabel label; // empty on a minor tick
} Tick;

typedef struct Ticks {
    Tick items[MAX_TICKS];
    int count;
} Ticks;

// The ticks of a linear axis. Their labels are short at any scale, as they leave out what they
// share.
typedef struct Axis {
    Ticks ticks;
    NumberLabel offset; // that common factor and offset, as in ×10⁻³ + 1.5×10⁶; or empty
    double step;
} Axis;

// For an axis that is `length` points long, and runs along the unit vector `way` on the screen.
// Labels of this size stay apart. The range's ends may be in either order.
void axis_init(Axis *axis, const double range[2], double length, const double way[2],
               double text_size);
// The ends may be in either order. With `log`, both are above 0. With `dates` they are seconds
// since 1970, and the ticks are at round dates and times.
void ticks_init(Ticks *ticks, const double range[2], bool log, bool dates);
// That of the widest label.
double ticks_width(const Ticks *ticks, double text_size);
// To six digits, with a true minus sign; a power of ten has its exponent raised.
NumberLabel number_label(double value);
