// The command line.
#pragma once

#include "renderer/renderer.h"

#include <stdio.h>

enum { LONGEST_TOKEN = 1024 };

typedef struct Options {
    char host[256], port[8]; // empty for no TCP
    const char *path;        // of the Unix socket, or NULL
    bool headless, demo, sized, has_history;
    int width, height, threads;
    int gpu; // -1 for any
    BackendChoice backend;
    size_t max_memory, max_message, history;
    char token[LONGEST_TOKEN + 1]; // empty for none
    const char *record, *play;
    FILE *played;     // that file, if it is open already
    double precision; // of the recording, or 0
} Options;

typedef enum Parsed { PARSED_RUN, PARSED_DONE, PARSED_WRONG } Parsed;

// It prints --help and --version itself.
Parsed options_parse(Options *options, int count, char **arguments, Error *error);
