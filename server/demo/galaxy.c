// A turning spiral galaxy in a ring of torches. All of its motion is the server's.
#include "server/demo/demo.h"

#include "base/color.h"
#include "base/math3d.h"

#include <stb_perlin.h>

enum {
    STARS = 220000,
    CLOUDS = 2600,
    TORCHES = 18,
    FRAMES = 24,
    CELL_WIDTH = 48,
    CELL_HEIGHT = 128
};

#define NUMBERS(writer, key, ...)                                                                  \
    write_numbers(write_key(writer, key), (double[]){__VA_ARGS__},                                 \
                  sizeof((double[]){__VA_ARGS__}) / sizeof(double))

typedef uint64_t Random[1];

// POSIX's erand48(), which Windows lacks.
static double uniform(Random random) {
    *random = (*random * 0x5deece66d + 11) & 0xffffffffffff;
    return (double)*random * 0x1p-48;
}

static double gaussian(Random random) {
    double radius = sqrt(-2 * log(1 - uniform(random)));
    return radius * cos(2 * PI * uniform(random));
}

static double smooth(double from, double to, double x) {
    double u = CLAMP((x - from) / (to - from), 0, 1);
    return u * u * (3 - 2 * u);
}

// x runs from -1 to 1 across the cell and y from 0 to 1 up it. The noise repeats with the frames.
static uint32_t flame_texel(double x, double y, int frame) {
    double rise = (y - 0.3) / 0.7, drift = 4.0 * frame / FRAMES, noise = 0;
    for (int octave = 1; octave <= 4; octave *= 2)
        noise += (double)stb_perlin_noise3((float)(x * 1.3 * octave),
                                           (float)((rise * 3 - drift + 8) * octave), 0.5F, 0,
                                           4 * octave, 0) /
                 octave;
    double width = 0.85 * sqrt(fmax(0, rise)) * (1 - rise) * 2 + 0.12;
    double heat = (1 - fabs(x + 0.5 * noise * rise) / width + 0.55 * noise * rise - 0.45 * rise) *
                  smooth(-0.02, 0.06, rise);
    double alpha = smooth(0, 0.3, heat) * smooth(1, 0.85, y) * smooth(1, 0.85, fabs(x));
    return color_pack((double[]){1, 0.22 + 0.75 * smooth(0.1, 0.8, heat),
                                 0.04 + 0.7 * smooth(0.55, 0.95, heat), alpha});
}

static uint32_t torch_texel(double x, double y, int frame) {
    double half =
        y > 0.2 ? 0.1 + 0.5 * sqrt(smooth(0.2, 0.36, y)) : 0.08 + 0.3 * smooth(0.04, 0, y);
    if (y > 0.32 || fabs(x) > half)
        return flame_texel(x, y, frame);
    double light = (0.3 + 0.7 * cos(x / half * 1.3 + 0.3)) * (0.4 + 1.5 * y);
    return color_pack((double[]){0.9 * light, 0.62 * light, 0.3 * light, 1});
}

static void write_torch_sheet(MsgpackWriter *writer) {
    enum { WIDTH = FRAMES * CELL_WIDTH };
    uint32_t *pixels = mem_alloc(sizeof(uint32_t[CELL_HEIGHT][WIDTH]));
    writer->failed |= !pixels;
    for (int y = 0; pixels && y < CELL_HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            pixels[y * WIDTH + x] = torch_texel((x % CELL_WIDTH + 0.5) * 2 / CELL_WIDTH - 1,
                                                1 - (y + 0.5) / CELL_HEIGHT, x / CELL_WIDTH);
    write_notification_head(writer, "texture");
    write_map(writer, 3);
    write_string(write_key(writer, "id"), "torch");
    write_int(write_key(writer, "columns"), FRAMES);
    write_map(write_key(writer, "pixels"), 3);
    write_string(write_key(writer, "dtype"), "u1");
    NUMBERS(writer, "shape", CELL_HEIGHT, WIDTH, 4);
    write_block(write_key(writer, "data"), pixels, sizeof(uint32_t[CELL_HEIGHT][WIDTH]));
    mem_release(pixels);
}

// Leaves the writer at the value of "sprites", with the style to follow.
static void begin_object(MsgpackWriter *writer, const char *id, double spin) {
    write_notification_head(writer, "create");
    write_map(writer, 4);
    write_string(write_key(writer, "id"), id);
    write_map(write_key(writer, "transform"), 1);
    NUMBERS(writer, "spin", 0, spin, 0);
    write_key(writer, "sprites");
}

// A place in the bulge or on one of two arms, and a colour: old and warm inside, young and blue
// outside.
static void place_star(Random random, bool cloud, float position[3], double rgba[4]) {
    bool bulge = uniform(random) < (cloud ? 0.1 : 0.16), stray = !cloud && uniform(random) < 0.3;
    double radius =
        bulge ? fabs(gaussian(random)) * 0.55 : 0.3 + 2.3 * (uniform(random) + uniform(random));
    double angle = (uniform(random) < 0.5 ? PI : 0) + 3.6 * log(radius + 0.3);
    angle += gaussian(random) * (bulge || stray ? 3 : 0.24 + 0.4 / (radius + 0.3));
    position[0] = (float)(radius * cos(angle));
    position[1] = (float)(gaussian(random) * (bulge ? 0.17 * exp(-radius) : 0.035));
    position[2] = (float)(radius * sin(angle));
    double young = smooth(0.5, 2.6, radius + 0.5 * gaussian(random));
    bool nursery = !bulge && !stray && radius > 1.2 && uniform(random) < (cloud ? 0.14 : 0.03);
    rgba[0] = nursery ? 1 : 1 - 0.62 * young;
    rgba[1] = nursery ? 0.3 : 0.68 - 0.12 * young;
    rgba[2] = nursery ? 0.55 : 0.36 + 0.64 * young;
    rgba[3] = cloud ? 0.02 + 0.025 * young
                    : (0.05 + 0.7 * pow(uniform(random), 12)) * (0.3 + 0.7 * young);
}

static void write_galaxy(MsgpackWriter *writer, bool clouds) {
    Random random = {(uint64_t)clouds << 32 | 0x70007};
    size_t count = clouds ? CLOUDS : STARS;
    float *positions = mem_alloc(count * 3 * sizeof(float));
    uint32_t *colors = mem_alloc(count * sizeof(uint32_t));
    writer->failed |= !positions || !colors;
    for (size_t i = 0; positions && colors && i < count; i++) {
        double rgba[4];
        place_star(random, clouds, positions + 3 * i, rgba);
        colors[i] = color_pack(rgba);
    }
    begin_object(writer, clouds ? "clouds" : "stars", 0.12);
    write_map(writer, 2);
    write_typed(write_key(writer, "position"), "f4", count, 3, positions);
    write_typed(write_key(writer, "color"), "u1", count, 4, colors);
    write_map(write_key(writer, "style"), 4);
    write_string(write_key(writer, "blend"), "additive");
    write_string(write_key(writer, "shape"), clouds ? "glow" : "disc");
    write_string(write_key(writer, "pick"), clouds ? "none" : "pixels");
    write_number(write_key(writer, clouds ? "size" : "size_px"), clouds ? 0.7 : 1.5);
    mem_release(positions);
    mem_release(colors);
}

static void write_torches(MsgpackWriter *writer) {
    begin_object(writer, "torches", -0.03);
    write_map(writer, 2);
    write_array(write_key(writer, "position"), TORCHES);
    for (int i = 0; i < TORCHES; i++)
        write_numbers(
            writer,
            (double[]){5.5 * cos(2 * PI * i / TORCHES), -0.3, 5.5 * sin(2 * PI * i / TORCHES)}, 3);
    write_array(write_key(writer, "frame"), TORCHES);
    for (int i = 0; i < TORCHES; i++)
        write_int(writer, (int64_t)i * 7);
    write_map(write_key(writer, "style"), 6);
    write_string(write_key(writer, "texture"), "torch");
    write_string(write_key(writer, "billboard"), "axis");
    write_number(write_key(writer, "size"), 1.15);
    write_number(write_key(writer, "fps"), 20);
    write_int(write_key(writer, "layer"), 1); // in front of the additive stars
    NUMBERS(writer, "anchor", 0.5, 1);
}

void demo_write_scene(MsgpackWriter *writer) {
    write_torch_sheet(writer);
    write_galaxy(writer, false);
    write_galaxy(writer, true);
    write_torches(writer);
    write_notification_head(writer, "camera");
    write_map(writer, 3);
    NUMBERS(writer, "position", 0, 7.6, 12.2);
    NUMBERS(writer, "target", 0, -0.85, 0);
    write_number(write_key(writer, "fov"), 33);
    write_notification_head(writer, "view");
    write_map(writer, 1);
    write_string(write_key(writer, "background"), "#04050c");
}
