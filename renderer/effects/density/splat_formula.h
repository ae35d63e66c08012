// How one sprite spreads its weight over a field's pixels.
//
// A wide glow goes into a coarser level of the field, so no glow costs more than one of 24 pixels.
// So do wide discs and squares, where they lie many deep.
// Level n has pixels 2^n times as wide, and every level has a border of one pixel.
#pragma once

#include "base/formula.h"
#include "renderer/frame/screen_formula.h"

#define FIELD_LEVELS 7
// Half-sides, in a level's pixels. The least still holds a pixel's centre, wherever it lies.
#define SPLAT_LEAST 0.85F
#define GLOW_WIDEST 12.0F
#define FLAT_WIDEST 16.0F
// From these up, a sum over the pixels is the profile's integral to well under 1%.
#define GLOW_SMOOTH 4.0F
#define FLAT_SMOOTH 6.0F
// Below those the pixels are summed, and this limit to the shape keeps them few.
#define SPLAT_THINNEST (1.0F / 16.0F)

// What holds for all the sprites of an object. Lengths are in the final picture's pixels.
STRUCT(Spreading) {
    float focal, width, height;
    float perspective;      // 1, or 0 for an orthographic view
    float size_px;          // what takes a pose's sizes to pixels; 0 if they are in view units
    float shift_x, shift_y; // from a sprite's position to its centre, in half-sides
    bool glow, square;      // or else a disc
    bool levelled;          // wide ones go to coarser levels
};

// In its level's pixels, which count from the border.
STRUCT(Splat) {
    Floats x, y;
    Floats a, b; // half-sides, to where it ends
    Floats cosine, sine;
    Floats left, top, right, bottom; // its first and last pixels, in view or not
    Floats level;
    Mask shows;
    Mask point; // all of it goes to one pixel
    Mask rough; // its share needs splat_sum()
};

// Pixels to a view unit, or 0 at a depth that is not drawn.
FORMULA Floats spreading_zoom(Spreading spreading, Floats z) {
    Floats divisor = z * spreading.perspective + (1.0F - spreading.perspective);
    Mask seen = BOTH(divisor > DEPTH_NEAR, floats_abs(z) < DEPTH_FAR);
    return floats_choose(seen, spreading.focal / divisor, ZEROS);
}

// For any number that an int holds, and any greater one.
FORMULA Floats splat_floor(Floats value) {
    Floats whole = to_floats(to_ints(floats_min(value, floats_of(1e9F))));
    return floats_choose(whole > value, whole - 1.0F, whole);
}

// Brings a sprite's centre and half-sides, in pixels, to the level that suits it.
FORMULA Splat splat_shrink(Splat splat, bool glow) {
    Floats shrink = ONES;
    Floats narrow = floats_min(splat.a, splat.b);
    for (int i = 1; i < FIELD_LEVELS; i++) {
        Mask wide = narrow * shrink > (glow ? GLOW_WIDEST : FLAT_WIDEST);
        shrink = floats_choose(wide, shrink * 0.5F, shrink);
        splat.level = floats_choose(wide, splat.level + 1.0F, splat.level);
    }
    // Enlarging a level blurs it, so a glow starts narrower by the same variance. A flat one still
    // fades over a whole pixel.
    Floats blur = (1.0F - shrink * shrink) * (0.25F / 0.075F);
    Floats edge = 0.5F - 0.5F * shrink;
    splat.x *= shrink;
    splat.y *= shrink;
    splat.a *= shrink;
    splat.b *= shrink;
    splat.a += glow ? -0.5F * blur / splat.a : edge;
    splat.b += glow ? -0.5F * blur / splat.b : edge;
    return splat;
}

// The pixels whose centres it covers.
FORMULA Splat splat_enclose(Splat splat, Floats across, Floats down) {
    Floats least = floats_of(-500.0F);
    splat.left = splat_floor(floats_max(splat.x - across + 0.5F, least));
    splat.top = splat_floor(floats_max(splat.y - down + 0.5F, least));
    splat.right = splat_floor(floats_max(splat.x + across - 0.5F, least));
    splat.bottom = splat_floor(floats_max(splat.y + down - 0.5F, least));
    return splat;
}

// From a pose: a position in view space, a size and a rotation.
FORMULA Splat splat_make(Spreading spreading, Floats x, Floats y, Floats z, Floats width,
                         Floats height, Floats cosine, Floats sine) {
    Floats zoom = spreading_zoom(spreading, z);
    Floats per_size = spreading.size_px > 0.0F ? floats_of(spreading.size_px) : zoom;
    Floats a = 0.5F * width * per_size;
    Floats b = 0.5F * height * per_size;
    Floats right = spreading.shift_x * a;
    Floats down = spreading.shift_y * b;
    Splat splat;
    splat.x = x * zoom + 0.5F * spreading.width + (right * cosine + down * sine);
    splat.y = y * zoom + 0.5F * spreading.height + (down * cosine - right * sine);
    splat.cosine = cosine;
    splat.sine = sine;
    splat.level = ZEROS;
    splat.point = floats_max(a, b) < 0.5F * TINY_SIDE;

    float smooth_from = spreading.glow ? GLOW_SMOOTH : FLAT_SMOOTH;
    Floats thinnest = floats_min(floats_max(a, b) * SPLAT_THINNEST, floats_of(smooth_from));
    Floats least = floats_max(thinnest, floats_of(SPLAT_LEAST));
    float edge = spreading.glow ? 0.0F : 0.5F; // a flat one fades over its last pixel
    splat.rough = BOTH(floats_max(floats_min(a, b), least) < smooth_from, NOT(splat.point));
    splat.a = floats_max(a, least) + edge;
    splat.b = floats_max(b, least) + edge;

    Floats reach = floats_choose(splat.point, ZEROS, splat.a + splat.b);
    Mask within_x = BOTH(splat.x + reach >= 0.0F, splat.x - reach < spreading.width);
    Mask within_y = BOTH(splat.y + reach >= 0.0F, splat.y - reach < spreading.height);
    Mask sized = BOTH(BOTH(a >= 0.0F, b >= 0.0F), a + b < 1e18F);
    splat.shows = BOTH(BOTH(within_x, within_y), BOTH(sized, zoom > 0.0F));

    Floats pixel_x = splat_floor(floats_max(splat.x, ZEROS)) + 0.5F;
    Floats pixel_y = splat_floor(floats_max(splat.y, ZEROS)) + 0.5F;
    if (spreading.levelled)
        splat = splat_shrink(splat, spreading.glow);
    splat.x = floats_choose(splat.point, pixel_x, splat.x) + 1.0F;
    splat.y = floats_choose(splat.point, pixel_y, splat.y) + 1.0F;
    Floats box_x = floats_abs(splat.a * cosine) + floats_abs(splat.b * sine);
    Floats box_y = floats_abs(splat.a * sine) + floats_abs(splat.b * cosine);
    return splat_enclose(splat, floats_choose(splat.point, floats_of(0.25F), box_x),
                         floats_choose(splat.point, floats_of(0.25F), box_y));
}

// The cubic spline of SPH, summed along the line of sight. `rest` is 1 less the squared radius.
// This fit is within 0.1% of the peak, and its integral over the unit disc is 1.
FORMULA Floats glow_profile(Floats rest) {
    Floats fit = 13.83688F - 4.36132F * rest;
    fit = fit * rest - 14.05073F;
    fit = fit * rest + 6.84082F;
    fit = fit * rest - 0.5965F;
    fit = fit * rest + 0.2388F;
    return fit * (rest * rest * rest);
}

FORMULA Floats splat_fade(Floats inside, Floats half_side) {
    return floats_min(floats_max(inside * half_side, ZEROS), ONES);
}

// At (u, v), which run from -1 to 1 over its half-sides `a` and `b`.
FORMULA Floats splat_profile(bool glow, bool square, Floats u, Floats v, Floats a, Floats b) {
    Floats squared = u * u + v * v;
    if (glow)
        return glow_profile(floats_max(1.0F - squared, ZEROS));
    if (square)
        return splat_fade(1.0F - floats_abs(u), a) * splat_fade(1.0F - floats_abs(v), b);
    return splat_fade(0.5F - 0.5F * squared, floats_min(a, b));
}

FORMULA Floats splat_integral(Spreading spreading, Splat splat) {
    if (spreading.glow)
        return splat.a * splat.b;
    if (spreading.square)
        return (2.0F * splat.a - 1.0F) * (2.0F * splat.b - 1.0F);
    return FLOAT_PI * splat.a * splat.b * (1.0F - 1.0F / floats_min(splat.a, splat.b));
}

// The profile summed over so many of its pixels, which may be more than it has.
FORMULA Floats splat_sum(Spreading spreading, Splat splat, int columns, int rows) {
    Floats per_a = 1.0F / splat.a;
    Floats per_b = 1.0F / splat.b;
    Floats sum = ZEROS;
    Floats y = splat.top;
    for (int row = 0; row < rows; row++) {
        Floats dy = y + 0.5F - splat.y;
        Floats x = splat.left;
        for (int column = 0; column < columns; column++) {
            Floats dx = x + 0.5F - splat.x;
            Floats u = (dx * splat.cosine - dy * splat.sine) * per_a;
            Floats v = (dx * splat.sine + dy * splat.cosine) * per_b;
            Floats share = splat_profile(spreading.glow, spreading.square, u, v, splat.a, splat.b);
            sum += floats_choose(BOTH(x <= splat.right, y <= splat.bottom), share, ZEROS);
            x += 1.0F;
        }
        y += 1.0F;
    }
    return sum;
}
