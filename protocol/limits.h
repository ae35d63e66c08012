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
    LIMIT_HITS = 1000000, // the default of `limit`
    LIMIT_CONNECTIONS = 1000,
    LIMIT_KEPT_ERRORS = 100,
    LIMIT_BYTES_BEFORE_HELLO = 4096,
    LIMIT_SECONDS_BEFORE_HELLO = 10,
};
