// The variants of the one sprite program, each compiled when it is first needed.
#pragma once

#include <glad/gl.h>
#include <stdbool.h>
#include <stdint.h>

// What a variant can do. shaders/common.glsl has the same.
typedef enum Feature {
    FEATURE_POINTS = 1, // a vertex a sprite, not four
    FEATURE_TABLE = 2,  // several spans in a draw
    FEATURE_EXTRAS = 4, // longer records, and rotation
    FEATURE_TEXTURES = 8,
    FEATURE_TILTS = 16,
    FEATURE_SHADING = 32, // spheres and glows
} Feature;

enum {
    VARIANT_COUNT = 64,
    VARIANT_GENERAL = (VARIANT_COUNT - 1) & ~FEATURE_POINTS, // it can draw anything
};

enum { UNIT_RECORDS, UNIT_SHEETS, UNIT_TABLE };

// What holds for a whole draw.
typedef struct Stage {
    float center[2], focal, supersample;
    uint32_t orthographic, opaque, rank_mask, span_count;
} Stage;

typedef struct Program {
    GLuint name;
    GLint stage, own_parameters; // the locations of its uniforms
    bool refused;
} Program;

// Makes a variant current, and compiles it first if `program` is still zeroed. False if the driver
// refuses it.
bool program_use(Program *program, unsigned features);
