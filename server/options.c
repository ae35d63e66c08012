#include "server/options.h"

#include "base/platform/file.h"
#include "base/platform/resource_limits.h"
#include "base/platform/socket.h"
#include "protocol/limits.h"
#include "protocol/schema.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static const char HELP[] =
    "usage: spritecast-server [options]\n"
    "\n"
    "Draws the sprites that programs send it as MessagePack-RPC over TCP.\n"
    "\n"
    "  --listen HOST:PORT   where to listen (127.0.0.1:7733); port 0 takes a free one\n"
    "  --listen unix:PATH   a Unix socket; give --listen twice to have both\n"
    "  --headless           open no window\n"
    "  --size WxH           the frame's size in pixels (1280x720)\n"
    "  --backend NAME       auto, gl or cpu; auto takes the one that it measures as faster\n"
    "  --gpu N              which GPU a headless gl back end takes, counted from 0\n"
    "  --threads N          threads of the cpu back end (one for each core)\n"
    "  --max-memory SIZE    for the scene, buffers and replies, as in 2G (half the memory)\n"
    "  --max-message SIZE   for one message (256M)\n"
    "  --token-file FILE    clients must give this token; SPRITECAST_TOKEN does the same.\n"
    "                       With no token, only this user's clients are let in\n"
    "  --history SIZE       of that memory, for past steps (512M while someone watches)\n"
    "  --record FILE        write every change to a new .scast file\n"
    "  --record-precision X round its positions to multiples of X (exact)\n"
    "  --play FILE          play such a file\n"
    "  --demo               show the built-in demo\n"
    "  --help, --version\n";

typedef enum Flag {
    FLAG_LISTEN,
    FLAG_SIZE,
    FLAG_BACKEND,
    FLAG_GPU,
    FLAG_THREADS,
    FLAG_MAX_MEMORY,
    FLAG_MAX_MESSAGE,
    FLAG_TOKEN_FILE,
    FLAG_HISTORY,
    FLAG_RECORD,
    FLAG_RECORD_PRECISION,
    FLAG_PLAY,
    FLAG_HEADLESS,
    FLAG_DEMO,
    FLAG_HELP,
    FLAG_VERSION,
    FLAG_COUNT,
} Flag;

static const struct {
    const char *name;
    const char *expected; // NULL if it takes no value
} FLAGS[FLAG_COUNT] = {
    [FLAG_LISTEN] = {"--listen", "HOST:PORT, as in 127.0.0.1:7733, or unix:PATH"},
    [FLAG_SIZE] = {"--size", "WxH, as in 1280x720, up to 16384 a side and 67108864 pixels"},
    [FLAG_BACKEND] = {"--backend", "auto, gl or cpu"},
    [FLAG_GPU] = {"--gpu", "0 to 1023"},
    [FLAG_THREADS] = {"--threads", "1 to 1024"},
    [FLAG_MAX_MEMORY] = {"--max-memory", "a size of at least 1M, as in 512M or 2G"},
    [FLAG_MAX_MESSAGE] = {"--max-message", "a size under 4G, as in 512M"},
    [FLAG_TOKEN_FILE] = {"--token-file", "a file"},
    [FLAG_HISTORY] = {"--history", "a size, as in 0 or 2G"},
    [FLAG_RECORD] = {"--record", "a file"},
    [FLAG_RECORD_PRECISION] = {"--record-precision", "a length above 0, as in 0.001"},
    [FLAG_PLAY] = {"--play", "a file"},
    [FLAG_HEADLESS] = {"--headless", NULL},
    [FLAG_DEMO] = {"--demo", NULL},
    [FLAG_HELP] = {"--help", NULL},
    [FLAG_VERSION] = {"--version", NULL},
};

// Reads digits up to `end`, and returns what follows that, or NULL.
static const char *parse_integer(const char *text, char end, long least, long most, int *value) {
    char *rest;
    long number = strtol(text, &rest, 10);
    *value = (int)number;
    return isdigit((uint8_t)*text) && tolower((uint8_t)*rest) == end && number >= least &&
                   number <= most
               ? rest + 1
               : NULL;
}

static bool parse_bytes(const char *text, double least, double most, size_t *bytes) {
    static const char UNITS[] = "KMGT";
    char *rest;
    double size = strtod(text, &rest);
    const char *unit = *rest ? strchr(UNITS, toupper((uint8_t)*rest)) : NULL;
    if (unit)
        size = ldexp(size, 10 * (int)(unit - UNITS + 1));
    if (!isdigit((uint8_t)*text) || (*rest && (!unit || rest[1])) ||
        !(size >= least && size <= most))
        return false;
    *bytes = (size_t)size;
    return true;
}

static bool parse_address(Options *options, const char *text) {
    if (socket_path(text)) {
        options->path = socket_path(text);
        return *options->path;
    }
    const char *colon = strrchr(text, ':');
    int port;
    if (!colon || !parse_integer(colon + 1, '\0', 0, 65535, &port))
        return false;
    Text host = {text, (size_t)(colon - text)};
    if (host.size > 2 && text[0] == '[' && colon[-1] == ']')
        host = (Text){text + 1, host.size - 2};
    snprintf(options->host, sizeof options->host, "%.*s", (int)host.size, host.data);
    snprintf(options->port, sizeof options->port, "%hu", (unsigned short)port);
    return host.size && host.size < sizeof options->host;
}

static bool set_token(Options *options, Text token, const char *source, Error *error) {
    while (token.size && isspace((uint8_t)token.data[token.size - 1]))
        token.size--;
    while (token.size && isspace((uint8_t)*token.data))
        token = (Text){token.data + 1, token.size - 1};
    if (!token.size || token.size > LONGEST_TOKEN || memchr(token.data, 0, token.size))
        return INVALID(error, "%s: expected a token of 1 to %d bytes of text", source,
                       LONGEST_TOKEN);
    snprintf(options->token, sizeof options->token, "%.*s", (int)token.size, token.data);
    return true;
}

static bool read_token(Options *options, const char *path, Error *error) {
    char bytes[2 * LONGEST_TOKEN];
    FILE *file = file_open(path);
    if (!file)
        return INVALID(error, "--token-file: cannot read %s: %s", text_show_path(path).text,
                       strerror(errno));
    size_t size = fread(bytes, 1, sizeof bytes, file);
    size_t mark = text_starts_with((Text){bytes, size}, text_of("\xef\xbb\xbf")) ? 3 : 0;
    fclose(file);
    return set_token(options, (Text){bytes + mark, size - mark}, "--token-file", error);
}

// False if the value is not what the flag expects.
static bool parse_value(Options *options, Flag flag, const char *value) {
    static const char *const BACKENDS[] = {"auto", "gl", "cpu"};
    char *rest;
    switch (flag) {
    case FLAG_LISTEN:
        return parse_address(options, value);
    case FLAG_SIZE:
        options->sized = true;
        value = parse_integer(value, 'x', 1, LIMIT_SIDE, &options->width);
        return value &&
               parse_integer(value, '\0', 1, MIN(LIMIT_SIDE, LIMIT_PIXELS / options->width),
                             &options->height);
    case FLAG_BACKEND:
        for (options->backend = 0; options->backend < COUNT_OF(BACKENDS); options->backend++)
            if (!strcmp(value, BACKENDS[options->backend]))
                return true;
        return false;
    case FLAG_GPU:
        return parse_integer(value, '\0', 0, 1023, &options->gpu);
    case FLAG_THREADS:
        return parse_integer(value, '\0', 1, 1024, &options->threads);
    case FLAG_MAX_MEMORY:
        return parse_bytes(value, 1 << 20, 0x1p60, &options->max_memory);
    case FLAG_MAX_MESSAGE:
        return parse_bytes(value, 64, 0x1p32 - 1, &options->max_message);
    case FLAG_HISTORY:
        options->has_history = true;
        return parse_bytes(value, 0, 0x1p60, &options->history);
    case FLAG_RECORD_PRECISION:
        options->precision = strtod(value, &rest);
        return !*rest && options->precision >= LIMIT_FINEST &&
               options->precision <= 1 / LIMIT_FINEST;
    default:
        *(flag == FLAG_RECORD ? &options->record : &options->play) = value;
        return true;
    }
}

static bool apply_flag(Options *options, Flag flag, const char *value, Error *error) {
    if (!FLAGS[flag].expected != !value)
        return INVALID(error, "%s %s", FLAGS[flag].name,
                       value ? "takes no value" : "needs a value");
    options->headless |= flag == FLAG_HEADLESS;
    options->demo |= flag == FLAG_DEMO;
    if (flag == FLAG_TOKEN_FILE)
        return read_token(options, value, error);
    return !value || parse_value(options, flag, value) ||
           INVALID(error, "%s: expected %s, got \"%s\"", FLAGS[flag].name, FLAGS[flag].expected,
                   text_show(text_of(value)).text);
}

static Flag find_flag(Text name, Error *error) {
    Guess guess = {.typed = name};
    for (Flag flag = 0; flag < FLAG_COUNT; flag++) {
        if (text_is(name, FLAGS[flag].name))
            return flag;
        guess_offer(&guess, FLAGS[flag].name);
    }
    if (text_is(name, "-h"))
        return FLAG_HELP;
    error_set(error, ERROR_INVALID_ARGUMENT, "unknown option \"%s\"%s", text_show(name).text,
              *guess.hint ? guess.hint : "; see --help");
    return FLAG_COUNT;
}

Parsed options_parse(Options *options, int count, char **arguments, Error *error) {
    *options = (Options){.width = 1280,
                         .height = 720,
                         .gpu = -1,
                         .threads = machine_cores(),
                         .max_memory = machine_memory() / 2,
                         .max_message = LIMIT_MESSAGE};
    for (int i = 1; i < count; i++) {
        const char *word = arguments[i], *value = strchr(word, '=');
        Flag flag = find_flag((Text){word, strcspn(word, "=")}, error);
        if (flag == FLAG_HELP || flag == FLAG_VERSION) {
            fputs(flag == FLAG_HELP ? HELP : "spritecast-server " SPRITECAST_VERSION "\n", stdout);
            return PARSED_DONE;
        }
        if (flag == FLAG_COUNT)
            return PARSED_WRONG;
        value = value ? value + 1 : FLAGS[flag].expected && i + 1 < count ? arguments[++i] : NULL;
        if (!apply_flag(options, flag, value, error))
            return PARSED_WRONG;
    }
    if (!*options->host && !options->path)
        parse_address(options, "127.0.0.1:7733");
    const char *token = getenv("SPRITECAST_TOKEN");
    if (!*options->token && token && *token)
        set_token(options, text_of(token), "SPRITECAST_TOKEN", error);
    if (options->play && (options->record || options->demo))
        error_set(error, ERROR_INVALID_ARGUMENT, "--play cannot go with %s",
                  options->demo ? "--demo" : "--record");
    if (options->precision > 0 && !options->record)
        error_set(error, ERROR_INVALID_ARGUMENT, "--record-precision needs --record");
    return error->code ? PARSED_WRONG : PARSED_RUN;
}
