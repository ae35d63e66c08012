// The protocol's fixed limits.
#pragma once

enum {
    PROTOCOL_VERSION = 1,
    LIMIT_MESSAGE = 256 << 20, // the default of --max-message
    LIMIT_DEPTH = 16,
    LIMIT_VALUES = 1 << 24,
    LIMIT_ID = 255,
    LIMIT_SIDE = 16384,
    LIMIT_PIXELS = 1 << 26,
    LIMIT_FRAMES = 2048,
    LIMIT_TEXT = 4096,     // bytes of a sprite's text, or of one in `data`
    LIMIT_LINKS = 1 << 29, // of one object
    LIMIT_FACES = 1 << 28, // likewise
    LIMIT_MESH_VERTICES = 1 << 20,
    LIMIT_MESH_TRIANGLES = 1 << 18, // so that 31 bits can number those of a block of rows
    LIMIT_TRAIL = 4096,
    LIMIT_NAMES = 128,     // in one map: enough to drop all of an object's data and add as much
    LIMIT_TERMS = 1 << 20, // values in all the lists of one `where`
    LIMIT_IMAGES = 4096,   // of `repeat`, in all
    LIMIT_SERIES = 64,
    LIMIT_LEGENDS = 8,
    LIMIT_LOOKS = 4096,   // objects that one look changes
    LIMIT_CORNERS = 4096, // of a polygon
    LIMIT_HITS = 1000000, // the default of `limit`
    LIMIT_CONNECTIONS = 1000,
    LIMIT_KEPT_ERRORS = 100,
    LIMIT_BYTES_BEFORE_HELLO = 4096,
    LIMIT_SECONDS_BEFORE_HELLO = 10,
};

#define LIMIT_FINEST 1e-100 // of a recording's precision, whose coarsest is the inverse
