#include "server/record/array_codec.h"

#include <math.h>
#include <string.h>

enum { TREND_SAMPLES = 128 };

void predictor_clear(Predictor *predictor) {
    for (Slot *slot = predictor->slots; slot < predictor->slots + SLOT_COUNT; slot++) {
        DYN_ARRAY_FINISH(&slot->last);
        DYN_ARRAY_FINISH(&slot->before);
    }
    predictor->bytes = 0;
}

bool predictor_reserve(Predictor *predictor, const ArrayHeader *array, size_t most) {
    Slot *slot = &predictor->slots[array->slot];
    const uint64_t end = (uint64_t)array->slot_offset + array->count * array_word_size(array);
    const size_t size = slot->last.count;
    if (end <= size)
        return true;
    if (predictor->bytes + (end - size) > most || !DYN_ARRAY_RESERVE(&slot->last, (size_t)end) ||
        !DYN_ARRAY_RESERVE(&slot->before, (size_t)end))
        return false;
    memset(slot->last.items + size, 0, (size_t)end - size);
    memset(slot->before.items + size, 0, (size_t)end - size);
    slot->last.count = (size_t)end;
    predictor->bytes += (size_t)end - size;
    return true;
}

// Floats are taken as integers too, which is exact, and as good while their exponents stay.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares names
#define WORD_CODEC(bits)                                                                           \
    typedef uint##bits##_t Word##bits __attribute__((aligned(1), may_alias));                      \
                                                                                                   \
    static inline uint##bits##_t predict##bits(uint##bits##_t last, uint##bits##_t before,         \
                                               unsigned trend) {                                   \
        return last + (uint##bits##_t)((int##bits##_t)(last - before) >> 2) * trend;               \
    }                                                                                              \
                                                                                                   \
    static inline uint##bits##_t zigzag##bits(uint##bits##_t difference) {                         \
        return difference << 1 ^ (uint##bits##_t)((int##bits##_t)difference >> (bits - 1));        \
    }                                                                                              \
                                                                                                   \
    /* The significant bits of a sample of the differences. */                                     \
    static int cost##bits(const Word##bits *words, const Word##bits *last,                         \
                          const Word##bits *before, size_t count, unsigned trend) {                \
        int cost = 0;                                                                              \
        for (size_t i = 0; i < count; i += count / TREND_SAMPLES | 1) {                            \
            const uint##bits##_t guess =                                                           \
                trend == NO_PREDICTION ? 0 : predict##bits(last[i], before[i], trend);             \
            cost += 64 - __builtin_clzll(zigzag##bits(words[i] - guess) | 1);                      \
        }                                                                                          \
        return cost;                                                                               \
    }                                                                                              \
                                                                                                   \
    static void encode##bits(const Word##bits *restrict words, const Word##bits *restrict last,    \
                             const Word##bits *restrict before, size_t count, unsigned trend,      \
                             uint8_t *restrict planes) {                                           \
        for (size_t first = 0; first < count; first += RUN) {                                      \
            const size_t run = MIN(count - first, RUN);                                            \
            uint##bits##_t codes[RUN];                                                             \
            for (size_t i = 0; trend == NO_PREDICTION && i < run; i++)                             \
                codes[i] = zigzag##bits(words[first + i]);                                         \
            for (size_t i = 0, at = first; trend != NO_PREDICTION && i < run; i++, at++)           \
                codes[i] = zigzag##bits(words[at] - predict##bits(last[at], before[at], trend));   \
            for (size_t plane = 0; plane < bits / 8; plane++)                                      \
                for (size_t i = 0; i < run; i++)                                                   \
                    planes[plane * count + first + i] = (uint8_t)(codes[i] >> 8 * plane);          \
        }                                                                                          \
    }                                                                                              \
                                                                                                   \
    static void decode##bits(const uint8_t *restrict planes, const Word##bits *restrict last,      \
                             const Word##bits *restrict before, size_t count, unsigned trend,      \
                             Word##bits *restrict words) {                                         \
        for (size_t i = 0; i < count; i++) {                                                       \
            uint##bits##_t code = 0;                                                               \
            for (size_t plane = 0; plane < bits / 8; plane++)                                      \
                code |= (uint##bits##_t)planes[plane * count + i] << 8 * plane;                    \
            words[i] = code >> 1 ^ (0 - (code & 1));                                               \
        }                                                                                          \
        for (size_t i = 0; trend != NO_PREDICTION && i < count; i++)                               \
            words[i] += predict##bits(last[i], before[i], trend);                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)

enum { RUN = 256 };
WORD_CODEC(32)
WORD_CODEC(64)

// An array's part of its slot. Both are NULL if it has none.
typedef struct Versions {
    void *last, *before;
} Versions;

static Versions versions_of(Predictor *predictor, const ArrayHeader *array) {
    if (array->slot == SLOT_COUNT)
        return (Versions){0};
    const Slot *slot = &predictor->slots[array->slot];
    return (Versions){slot->last.items + array->slot_offset,
                      slot->before.items + array->slot_offset};
}

static void remember(Versions versions, const ArrayHeader *array, const void *words) {
    if (!versions.last)
        return;
    memcpy(versions.before, versions.last, array->count * array_word_size(array));
    memcpy(versions.last, words, array->count * array_word_size(array));
}

static uint8_t best_trend(Versions versions, const ArrayHeader *array, const void *words) {
    static const uint8_t TRENDS[] = {NO_PREDICTION, 0, 3, 4};
    uint8_t best = NO_PREDICTION;
    int least = INT32_MAX;
    for (size_t i = 0; versions.last && i < COUNT_OF(TRENDS); i++) {
        const int cost =
            array->type == WORDS_64
                ? cost64(words, versions.last, versions.before, array->count, TRENDS[i])
                : cost32(words, versions.last, versions.before, array->count, TRENDS[i]);
        best = cost < least ? TRENDS[i] : best;
        least = MIN(cost, least);
    }
    return best;
}

void array_to_planes(Predictor *predictor, ArrayHeader *array, const void *words, uint8_t *planes) {
    const Versions versions = versions_of(predictor, array);
    array->trend = best_trend(versions, array, words);
    if (array->type == WORDS_64)
        encode64(words, versions.last, versions.before, array->count, array->trend, planes);
    else
        encode32(words, versions.last, versions.before, array->count, array->trend, planes);
    remember(versions, array, words);
}

void array_from_planes(Predictor *predictor, const ArrayHeader *array, const uint8_t *planes,
                       void *words) {
    const Versions versions = versions_of(predictor, array);
    const unsigned trend = versions.last ? array->trend : NO_PREDICTION;
    if (array->type == WORDS_64)
        decode64(planes, versions.last, versions.before, array->count, trend, words);
    else
        decode32(planes, versions.last, versions.before, array->count, trend, words);
    remember(versions, array, words);
}

typedef float Float __attribute__((aligned(1), may_alias));
typedef double Double __attribute__((aligned(1), may_alias));

static double float_at(const void *floats, size_t size, size_t i) {
    return size == sizeof(double) ? ((const Double *)floats)[i] : ((const Float *)floats)[i];
}

static void set_float(void *floats, size_t size, size_t i, double number) {
    if (size == sizeof(double))
        ((Double *)floats)[i] = number;
    else
        ((Float *)floats)[i] = (float)number;
}

// A number that has no finite multiple near it stays as it is.
static double round_to_multiple(double number, double precision) {
    const double multiple = rint(number / precision);
    return fabs(multiple) < 0x1p52 ? multiple * precision + 0.0 : number;
}

void round_floats(void *floats, size_t size, size_t count, double precision) {
    for (size_t i = 0; i < count; i++)
        set_float(floats, size, i, round_to_multiple(float_at(floats, size, i), precision));
}

bool to_multiples(const ArrayHeader *array, const void *floats, int32_t *multiples) {
    const size_t size = array_number_size(array);
    bool fit = true;
    for (size_t i = 0; i < array->count; i++) {
        const double multiple = float_at(floats, size, i) / array->precision;
        const bool fits = fabs(multiple) < INT32_MAX;
        // The sum rounds as rint() does, which not every processor has an instruction for.
        multiples[i] = (int32_t)((fits ? multiple : 0) + 0x1.8p52 - 0x1.8p52);
        fit &= fits;
    }
    return fit;
}

void from_multiples(const ArrayHeader *array, const int32_t *multiples, void *floats) {
    const size_t size = array_number_size(array);
    for (size_t i = 0; i < array->count; i++)
        set_float(floats, size, i, multiples[i] * array->precision);
}
