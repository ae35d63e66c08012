#include "server/ui/overlay/axis_ticks.h"

#include "base/calendar.h"
#include "base/dynamic_array.h"
#include "server/ui/overlay/canvas.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SLACK 1e-6 // of a scale's length: an end that is round but for rounding gets its tick
enum { MAX_LABELS = 7, MAX_DIGITS = 15 };
// Numbers outside these powers of ten are written with an exponent.
enum { LEAST_PLAIN = -3, MAX_PLAIN = 4 };

static int exponent_of(double value) {
    return value == 0 ? 0 : (int)floor(log10(fabs(value)) + 1e-12);
}

static bool is_plain(int exponent) {
    return exponent >= LEAST_PLAIN && exponent <= MAX_PLAIN;
}

// Sets what printf wrote, such as -2.5e+07, in proper signs.
static NumberLabel typeset(const char *printed) {
    static const char *const RAISED[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    NumberLabel label_text = {{0}};
    const bool negative = *printed == '-';
    printed += negative;
    const char *mark = strchr(printed, 'e');
    PRINT(label_text.text, "%s%s", negative ? "−" : "", mark ? "" : printed);
    if (!mark)
        return label_text;
    if (strncmp(printed, "1e", 2) != 0)
        APPEND(label_text.text, "%.*s×", (int)(mark - printed), printed);
    char exponent[24];
    PRINT(exponent, "%ld", strtol(mark + 1, NULL, 10));
    APPEND(label_text.text, "10");
    for (const char *sign = exponent; *sign; sign++)
        APPEND(label_text.text, "%s", *sign == '-' ? "⁻" : RAISED[*sign - '0']);
    return label_text;
}

static NumberLabel format_number(bool plain, int decimals, double value) {
    char printed[32];
    snprintf(printed, sizeof printed, plain ? "%.*f" : "%.*e", MAX(decimals, 0), value + 0.0);
    return typeset(printed);
}

NumberLabel number_label(double value) {
    char printed[32];
    snprintf(printed, sizeof printed, "%g", value + 0.0);
    return typeset(printed);
}

typedef struct Scale {
    Ticks *ticks;
    const double *range;
    bool log;
    double low, high;
    int labels;
} Scale;

static void add_tick(Scale *scale, double value, NumberLabel label) {
    const double *range = scale->range;
    double fraction = scale->log ? (log(value) - log(range[0])) / (log(range[1]) - log(range[0]))
                                 : (value / 2 - range[0] / 2) / (range[1] / 2 - range[0] / 2);
    if (!(fabs(fraction - 0.5) <= 0.5 + SLACK) || scale->ticks->count == MAX_TICKS)
        return;
    scale->ticks->items[scale->ticks->count++] = (Tick){CLAMP(fraction, 0, 1), label};
    scale->labels += *label.text != '\0';
}

// The finest step that gives at most MAX_LABELS.
static double least_step(const Scale *scale) {
    return (scale->high / 2 - scale->low / 2) / (MAX_LABELS - 0.5) * 2;
}

// Up to 1, 2 or 5 times a power of ten.
static double round_step(double least) {
    double power = pow(10, exponent_of(least)), ratio = least / power;
    return power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
}

static void add_even_ticks(Scale *scale) {
    double step = round_step(least_step(scale));
    int last_digit = exponent_of(step);
    int first_digit = exponent_of(fmax(fabs(scale->low), fabs(scale->high)));
    if (!(step > 0) || first_digit - last_digit >= MAX_DIGITS)
        return;
    // An exponent saves nothing where most of the digits are needed anyway.
    bool plain = is_plain(first_digit) || (first_digit > 0 && last_digit <= 2);
    double first = floor(scale->low / step);
    for (int i = 0; i <= MAX_LABELS + 1; i++) {
        double value = (first + i) * step;
        if (plain || value == 0 || !isfinite(value))
            add_tick(scale, value, format_number(true, plain ? -last_digit : 0, value));
        else
            add_tick(scale, value, format_number(false, exponent_of(value) - last_digit, value));
    }
}

// Powers of ten. While they are few, their multiples are minor ticks, and then 2 and 5 are named.
static void add_decade_ticks(Scale *scale) {
    int first = exponent_of(scale->low), last = exponent_of(scale->high);
    double decades = log10(scale->high) - log10(scale->low);
    int stride = (int)ceil((decades + 0.5) / MAX_LABELS);
    bool plain = is_plain(first) && is_plain(last);
    for (int decade = first; decade <= last; decade++)
        for (int times = 1; times <= (stride == 1 ? 9 : 1); times++) {
            double value = times * pow(10, decade);
            bool named =
                times == 1 ? decade % stride == 0 : decades < 2 && (times == 2 || times == 5);
            if (named)
                add_tick(scale, value, format_number(plain, plain ? -decade : 0, value));
            else if (decades < 30)
                add_tick(scale, value, (NumberLabel){{0}});
        }
}

// A whole number of units of 10^`last_digit`, in the fewest digits.
static NumberLabel offset_label(double units, int last_digit) {
    for (; fmod(units, 10) == 0; last_digit++)
        units /= 10;
    const int first_digit = last_digit + (int)snprintf(NULL, 0, "%.0f", units) - 1;
    const bool plain = is_plain(first_digit) || (first_digit > 0 && last_digit <= 2);
    // A power of ten is exact only if it is not negative.
    const double value =
        last_digit < 0 ? units / pow(10, -last_digit) : units * pow(10, last_digit);
    return format_number(plain, plain ? -last_digit : first_digit - last_digit, value);
}

// Values are counted in units of the step's digit, so that they are whole and lose nothing.
static void add_axis_ticks(Axis *axis, Scale *scale) {
    enum { LONGEST = 4 }; // digits
    const int last_digit = exponent_of(axis->step);
    const double unit = pow(10, last_digit), stride = round(axis->step / unit);
    const double farthest = (-scale->low > scale->high ? scale->low : scale->high) / unit;
    double common = 0;
    const int digits = exponent_of(farthest) + 1;
    if (digits > LONGEST + (last_digit == 0)) {
        const double shared =
            pow(10, exponent_of((scale->high / 2 - scale->low / 2) / unit * 2) + 1);
        common = trunc(farthest / shared) * shared;
    }
    const double rest = fmax(fabs(scale->low / unit - common), fabs(scale->high / unit - common));
    const int first_digit = last_digit + exponent_of(rest * (1 + SLACK));
    const int factor = is_plain(first_digit) && last_digit >= -LONGEST ? 0 : first_digit;

    axis->ticks.count = 0;
    const double first = floor(scale->low / axis->step);
    for (int i = 0; i < MAX_TICKS && (first + i - 1) * axis->step <= scale->high; i++) {
        const double units = (first + i) * stride;
        add_tick(scale, units * unit,
                 format_number(true, factor - last_digit,
                               (units - common) * pow(10, last_digit - factor)));
    }
    axis->offset = (NumberLabel){{0}};
    if (factor) {
        char printed[16];
        PRINT(printed, "1e%d", factor);
        PRINT(axis->offset.text, "×%.32s%s", typeset(printed).text, common != 0 ? " " : "");
    }
    if (common != 0)
        APPEND(axis->offset.text, "%s %.48s", common < 0 ? "−" : "+",
               offset_label(fabs(common), last_digit).text);
}

double ticks_width(const Ticks *ticks, double text_size) {
    double widest = 0;
    for (int i = 0; i < ticks->count; i++)
        widest = fmax(widest, canvas_text_width(text_size, ticks->items[i].label.text));
    return widest;
}

void axis_init(Axis *axis, const double range[2], double length, const double way[2],
               double text_size) {
    enum { MOST_STEPS = 9 };
    Scale scale = {
        &axis->ticks, range, false, fmin(range[0], range[1]), fmax(range[0], range[1]), 0};
    const double half = scale.high / 2 - scale.low / 2;
    const double finest = fmax(fmax(-scale.low, scale.high) * pow(10, 1 - MAX_DIGITS), 1e-300);
    // Rounding makes a step at most 2.5 times longer, so two ticks fit unless their labels do not.
    const double least = half * 2 * CLAMP(2 * text_size / length, 1.0 / MOST_STEPS, 0.19);
    *axis = (Axis){.step = round_step(fmax(fmin(least, 1e307), finest))};
    if (!(half > 0 && half < INFINITY && length > 0))
        return;
    for (bool apart = false; !apart && axis->step < 1e308;) {
        add_axis_ticks(axis, &scale);
        const double spacing = length * (axis->step / half) / 2;
        const double widest = ticks_width(&axis->ticks, text_size);
        apart = axis->ticks.count < 2 || spacing * fabs(way[0]) >= widest + text_size ||
                spacing * fabs(way[1]) >= 1.2 * text_size;
        if (!apart)
            axis->step = round_step(axis->step * 1.5);
    }
}

static NumberLabel date_label(double seconds, int length) {
    NumberLabel label = {{0}};
    PRINT(label.text, "%s", time_text(seconds, length, ' ').text);
    return label;
}

static void add_month_ticks(Scale *scale, double least) {
    int step = least <= 3   ? (int)ceil(least)
               : least <= 6 ? 6
                            : 12 * (int)round_step(ceil(least / 12));
    for (int i = 0, first = time_month(scale->low) / step; i <= MAX_LABELS + 1; i++) {
        double value = month_start((first + i) * step);
        if (time_has_date(value))
            add_tick(scale, value, date_label(value, step < 12 ? ISO_MONTH : ISO_YEAR));
    }
}

static void add_date_ticks(Scale *scale) {
    enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };
    static const int STEPS[] = {
        1,          2,           5,           10,          15,      30,       MINUTE,   2 * MINUTE,
        5 * MINUTE, 10 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR,    2 * HOUR, 3 * HOUR, 6 * HOUR,
        12 * HOUR,  DAY,         2 * DAY,     4 * DAY,     7 * DAY, 14 * DAY};
    double least = least_step(scale), step = round_step(fmax(least, 1e-6));
    if (least > 14.0 * DAY) {
        add_month_ticks(scale, least / (DAY * 365.25 / 12));
        return;
    }
    for (size_t i = COUNT_OF(STEPS); least > 1 && i > 0 && STEPS[i - 1] >= least; i--)
        step = STEPS[i - 1];
    int length = step >= DAY      ? ISO_DAY
                 : step >= MINUTE ? ISO_MINUTE
                 : step >= 1      ? ISO_SECOND
                                  : ISO_SECOND + 1 - exponent_of(step);
    for (int i = 0; i <= MAX_LABELS + 1; i++) {
        double value = (floor(scale->low / step) + i) * step;
        if (time_has_date(value))
            add_tick(scale, value, date_label(value, length));
    }
}

void ticks_init(Ticks *ticks, const double range[2], bool log, bool dates) {
    Scale scale = {ticks, range, log, fmin(range[0], range[1]), fmax(range[0], range[1]), 0};
    bool spread = isfinite(range[0]) && isfinite(range[1]) && scale.low < scale.high;
    dates = dates && time_has_date(range[0]) && time_has_date(range[1]);
    ticks->count = 0;
    if (spread && dates)
        add_date_ticks(&scale);
    else if (spread && log && scale.low > 0)
        add_decade_ticks(&scale);
    if (spread && !dates && scale.labels < 2) {
        ticks->count = 0;
        add_even_ticks(&scale);
    }
    if (!ticks->count)
        ticks->items[ticks->count++] =
            (Tick){0.5, dates ? date_label(range[0], time_exact_length(range[0]))
                              : number_label(range[0])};
}
