// Any file must be refused, or play and seek up to its damage.
#include "../unit/check.h"

#include "server/record/player.h"

// Without these, nearly every mutation would stop at a checksum.
static void mend_blocks(uint8_t *data, size_t size) {
    BlockHeader block;
    for (size_t at = sizeof(FileHeader); at + sizeof block <= size;
         at += sizeof block + block.size) {
        memcpy(&block, data + at, sizeof block);
        if (block.size > size - at - sizeof block || block.table_size > block.size)
            return;
        block.table_check = checksum(data + at + sizeof block, block.table_size);
        block.frames_check = checksum(data + at + sizeof block, block.size);
        block.check = HEADER_CHECKSUM(&block);
        memcpy(data + at, &block, sizeof block);
    }
}

static void mend_records(uint8_t *data, size_t size) {
    PlainRecord record;
    for (size_t at = sizeof(FileHeader); at + sizeof record <= size;
         at += sizeof record + record.size) {
        memcpy(&record, data + at, sizeof record);
        if (record.size <= size - at - sizeof record)
            record.message_check = checksum(data + at + sizeof record, record.size);
        record.check = HEADER_CHECKSUM(&record);
        memcpy(data + at, &record, sizeof record);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Scene scene;
    Player player;
    mem_set_limit(16 << 20);
    uint8_t *bytes = mem_copy(data, size);
    FILE *file = bytes && size ? fmemopen(bytes, size, "rb") : NULL;
    if (file) {
        if (size % 8 && size > sizeof(FileHeader))
            (bytes[offsetof(FileHeader, version)] == 1 ? mend_records : mend_blocks)(bytes, size);
        scene_init(&scene, 16, 16, 0);
        if (player_init(&player, file, &(Error){0}) && player_load(&player, &scene, &(Error){0})) {
            player_seek_time(&player, player.duration, &(Error){0});
            scene_digest(&scene);
            player_seek_step(&player, 0, &(Error){0});
            player.rate = 1;
            player_advance(&player, 1, &(Error){0});
        }
        player_finish(&player);
        scene_finish(&scene);
    }
    mem_release(bytes);
    CHECK(mem_used() == 0);
    return 0;
}
