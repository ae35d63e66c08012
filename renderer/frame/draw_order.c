#include "renderer/frame/draw_order.h"

#include "renderer/frame/radix_sort.h"

enum { WORDS = 4 };

// What an object is sorted by, from the word that matters least. Objects lie all over memory, so
// the sort keeps away from them.
typedef struct SortKey {
    uint32_t words[WORDS];
} SortKey;

static SortKey sort_key_of(const Sprites *sprites) {
    const uint32_t layer = (uint32_t)sprites->style.layer - (uint32_t)INT32_MIN;
    return (SortKey){{(uint32_t)sprites->serial, (uint32_t)(sprites->serial >> 32),
                      (uint32_t)sprites->style.space, layer}};
}

Object *sort_by_draw_order(const Frame *frame) {
    const size_t count = frame->objects.count;
    SortKey *keys = mem_alloc(count * sizeof *keys);
    SortItem *room = mem_alloc(2 * count * sizeof *room), *order = room;
    Object *objects = keys && room ? mem_alloc(count * sizeof *objects) : NULL;
    SortKey differing = {0};
    for (size_t i = 0; objects && i < count; i++) {
        keys[i] = sort_key_of(frame->objects.items[i].sprites);
        for (int word = 0; word < WORDS; word++)
            differing.words[word] |= keys[i].words[word] ^ keys->words[word];
        order[i] = (SortItem){.data = {(uint32_t)i}};
    }
    for (int word = 0; objects && word < WORDS; word++) {
        if (!differing.words[word])
            continue;
        for (size_t i = 0; i < count; i++)
            order[i].key = keys[order[i].data[0]].words[word];
        order = sort_near_to_far(order, order == room ? room + count : room, count);
    }
    for (size_t i = 0; objects && i < count; i++)
        objects[i] = frame->objects.items[order[i].data[0]];
    mem_release(keys);
    mem_release(room);
    return objects;
}
