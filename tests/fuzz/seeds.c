// Writes the fuzzers' first inputs, and a dictionary of the protocol's names, into the present
// folder.
#include "../unit/check.h"

#include "renderer/image/encode.h"
#include "server/net/shm_transport.h"
#include "server/record/recorder.h"

static void save(const char *name, size_t number, const MsgpackWriter *writer) {
    char path[64];
    snprintf(path, sizeof path, "seeds/%s-%zu", name, number);
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(writer->bytes.items, writer->bytes.count, 1, file) == 1 && !fclose(file));
}

static void save_image(bool png) {
    uint32_t pixels[64];
    for (uint32_t i = 0; i < COUNT_OF(pixels); i++)
        pixels[i] = i * 0x04030201;
    Image image = {.width = 8, .height = 8, .pixels = pixels};
    MsgpackWriter writer = {0};
    size_t size;
    void *file = png ? encode_png(&image, NULL, &size) : encode_jpeg(&image, 50, NULL, &size);
    write_notification_head(&writer, "texture");
    write_map(&writer, 2);
    write_int(write_key(&writer, "id"), 1);
    write_block(write_key(&writer, "image"), file, size);
    save("image", png, &writer);
    writer_finish(&writer);
    mem_release(file);
}

static void print_word(FILE *file, const char *word) {
    fprintf(file, "\"\\x%02x%s\"\n", 0xa0 + (unsigned)strlen(word), word);
}

static void print_keys(FILE *file, const Key *keys) {
    for (const Key *key = keys; key->name; key++) {
        print_word(file, key->name);
        for (size_t i = 0; key->choices && key->choices[i]; i++)
            print_word(file, key->choices[i]);
        if (key->keys)
            print_keys(file, key->keys);
    }
}

static void ignore(void *unused) {
    (void)unused;
}

int main(void) {
    remove("seeds/recording");
    Recorder *recorder = recorder_open("seeds/recording", &(Scene){.width = 16, .height = 16}, 0.5,
                                       ignore, NULL, &(Error){0});
    FILE *dictionary = fopen("dictionary", "w");
    CHECK(recorder && dictionary);
    MsgpackWriter all = {0};
    for (size_t i = 0; i < SAMPLE_CALL_COUNT; i++) {
        MsgpackWriter one = {0};
        bool large = strstr(SAMPLE_CALLS[i][1], "#9000");
        encode_call(&one, SAMPLE_CALLS[i][0],
                    large ? "{'id' 7 'sprites' {'position' #9} 'style' {'capacity' 9}}"
                          : SAMPLE_CALLS[i][1]);
        write_raw(&all, one.bytes.items, one.bytes.count);
        save("call", i, &one);
        save("calls", i, &all);
        if (!strstr(SAMPLE_CALLS[i][1], "indices")) // those rows are not in the smaller object
            recorder_add_call(recorder, (Timestamp){(double)i, (double)i, 0}, &(Call){0},
                              writer_piece(&one, 0), NULL);
        writer_finish(&one);
    }
    MsgpackWriter history = {0};
    encode_call(&history, "create",
                "{'id' 'h' 'sprites' {'position' [[0 0] [1 1]]} 'data' {'t' ['b' 'a'] 'n' [1 2]} "
                "'style' {'trail' 2 'size' 1 'spin' 1} 'history' {'born' [-1 -2] 'turned' 1 "
                "'played' [0 1] 'gained' [[0 1] [1 0]] 'order' [1 0] 'oldest' 1 "
                "'target' [[1 0] [2 0]] 'transform_times' [-1 -1] 'marks' [2 1] "
                "'trail' [{'mark' 1 'offset' 0 'position' [[3 3]]}] "
                "'data' {'t' {'form' 'coded' 'names' ['c']} 'n' {'form' 'integers'}} "
                "'animations' [{'start' -1 'duration' 2 'target' true 'style' {'size' 2}}]}}");
    save("history", 0, &history);
    writer_finish(&history);
    encode_call(&all, "create", "{'id' 1 'sprites' {'position' #1000}}");
    save("large", 0, &all);
    writer_finish(&all);
    notice_write(&all, (Notice){NOTICE_PIECE, SHM_INWARD - 300, 300});
    save("notice", 0, &all);
    writer_finish(&all);
    save_image(true);
    save_image(false);
    for (int i = 0; i < METHOD_COUNT; i++) {
        print_word(dictionary, METHODS[i].name);
        print_keys(dictionary, METHODS[i].keys);
    }
    return fclose(dictionary) || !recorder_close(recorder);
}
