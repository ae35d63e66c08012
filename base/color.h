// A colour is four bytes, red first in memory.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "spritecast needs a little-endian machine"
#endif

#define COLOR_WHITE 0xffffffffU
#define COLOR_ALPHA 0xff000000U

static inline uint32_t color_channel(uint32_t color, int channel) {
    return color >> (8 * channel) & 0xff;
}

// NaN gives 0.
static inline uint32_t color_byte(double value) {
    return value >= 1 ? 255 : value > 0 ? (uint32_t)(value * 255 + 0.5) : 0;
}

static inline uint32_t color_pack(const double rgba[4]) {
    return color_byte(rgba[0]) | color_byte(rgba[1]) << 8 | color_byte(rgba[2]) << 16 |
           color_byte(rgba[3]) << 24;
}

// a * b / 255, rounded.
static inline uint32_t byte_product(uint32_t a, uint32_t b) {
    uint32_t product = a * b + 128;
    return (product + (product >> 8)) >> 8;
}

static inline uint32_t color_product(uint32_t a, uint32_t b) {
    uint32_t product = 0;
    for (int i = 0; i < 4; i++)
        product |= byte_product(color_channel(a, i), color_channel(b, i)) << (8 * i);
    return product;
}

static inline uint32_t color_premultiply(uint32_t color) {
    return color_product(color, (color >> 24) * 0x010101U | COLOR_ALPHA);
}

static inline uint32_t color_unpremultiply(uint32_t color) {
    uint32_t alpha = color >> 24, straight = color & COLOR_ALPHA;
    for (int i = 0; alpha && i < 3; i++) {
        uint32_t value = (color_channel(color, i) * 255 + alpha / 2) / alpha;
        straight |= (value < 255 ? value : 255) << (8 * i);
    }
    return straight;
}

static inline bool color_is_light(uint32_t color) {
    return 3 * color_channel(color, 0) + 6 * color_channel(color, 1) + color_channel(color, 2) >
           1280;
}
