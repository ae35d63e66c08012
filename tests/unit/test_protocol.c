// Framing and decoding.
#include "check.h"

#define BYTES(literal) (const uint8_t *)(literal), sizeof(literal) - 1

static ErrorCode scan_error(const uint8_t *data, size_t size) {
    Error error = {0};
    CHECK((scan_feed(&(Scan){0}, data, size, 1 << 30, &error) == SCAN_REFUSED) ==
          (error.code != ERROR_NONE));
    return error.code;
}

static void test_a_message_ends_at_the_same_byte_however_it_is_cut(void) {
    MsgpackWriter writer = {0};
    encode_call(&writer, SAMPLE_CALLS[2][0], SAMPLE_CALLS[2][1]);
    size_t size = writer.size;
    encode_call(&writer, "clear", "{}");
    for (size_t step = 1; step < 40; step++) {
        Scan scan = {0};
        ScanResult result = SCAN_MORE;
        for (size_t end = step; result == SCAN_MORE; end += step)
            result = scan_feed(&scan, writer.bytes.items + scan.size,
                               MIN(end, writer.size) - scan.size, size, &(Error){0});
        CHECK(result == SCAN_DONE && scan.size == size);
    }
    writer_finish(&writer);
}

static void test_headers_past_a_limit_are_refused_at_once(void) {
    CHECK(scan_error(BYTES("GET / HTTP/1.1")) == ERROR_BAD_MESSAGE);
    CHECK(scan_error(BYTES("\x95")) == ERROR_BAD_MESSAGE);
    CHECK(scan_error(BYTES("\x93\xa1x")) == ERROR_BAD_MESSAGE);
    CHECK(scan_error(BYTES("\x93\x02\xa1x\xc1")) == ERROR_BAD_MESSAGE);
    CHECK(scan_error(BYTES("\x93\x02\xa1x\xc6\x40\x00\x00\x00")) == ERROR_LIMIT_EXCEEDED);
    CHECK(scan_error(BYTES("\x93\x02\xa1x\xdd\x01\x00\x00\x00")) == ERROR_LIMIT_EXCEEDED);
    CHECK(scan_error(BYTES("\x93\x02\xa1x\xdd\x00\xff\xff\xfd")) == ERROR_NONE);
    uint8_t nested[4 + LIMIT_DEPTH] = {0x93, 2, 0xa1, 'x'};
    memset(nested + 4, 0x91, LIMIT_DEPTH);
    CHECK(scan_error(nested, sizeof nested - 1) == ERROR_NONE);
    CHECK(scan_error(nested, sizeof nested) == ERROR_LIMIT_EXCEEDED);
}

static void test_errors_name_the_key_and_the_cause(void) {
    static const char *const CASES[][3] = {
        {"craete", "{}", "unknown method \"craete\"; did you mean \"create\"?"},
        {"create", "{'id' 'a'}", "sprites: required, but missing"},
        {"create", "{'id' -1 'sprites' {}}",
         "id: expected a string or a non-negative integer, got -1"},
        {"update", "{'id' 1 'style' {'colour' ~}}",
         "style.colour: unknown key; did you mean \"color\"?"},
        {"update", "{'id' 1 'style' {'opacity' nan}}",
         "style.opacity: expected a finite number, got nan"},
        {"update", "{'id' 1 'offset' 0.5}", "offset: expected an integer, got 0.5"},
        {"create", "{'id' 1 'sprites' {'position' #4 'value' [1 2 3]}}",
         "sprites.value: 3 rows, but position has 4"},
        {"clock", "{'a\nb' 1}", "a\\x0ab: unknown key; here there are time, rate"},
        {"step", "{'label' '\xc0\xaf'}", "label: expected valid UTF-8, got \"\\xc0\\xaf\""},
    };
    Scene scene;
    scene_init(&scene, 8, 8, 0);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Error error = apply(&scene, CASES[i][0], CASES[i][1]);
        check(!strcmp(error.message, CASES[i][2]), error.message, __FILE__, __LINE__);
    }
    scene_finish(&scene);
}

static void test_big_endian_columns_read_as_their_numbers(void) {
    Array array = {(const uint8_t *)"\xff\xfe\x01\x00", {2, 1, 1}, 1, 'i', 2, true, true};
    double numbers[2];
    array_read(&array, 0, 2, numbers);
    CHECK(numbers[0] == -2 && numbers[1] == 256);
}

int main(void) {
    test_a_message_ends_at_the_same_byte_however_it_is_cut();
    test_headers_past_a_limit_are_refused_at_once();
    test_errors_name_the_key_and_the_cause();
    test_big_endian_columns_read_as_their_numbers();
    CHECK(mem_used() == 0);
    return 0;
}
