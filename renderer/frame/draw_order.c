#include "renderer/frame/draw_order.h"

#include "renderer/frame/radix_sort.h"

enum { WORDS = 4 };

// What an object is sorted by, from the word that matters least. Objects lie all over memory, so
// the sort keeps away from them.
typedef struct Standing {
    uint32_t words[WORDS];
} Standing;

static Standing standing_of(const Sprites *sprites) {
    const uint32_t layer = (uint32_t)sprites->style.layer - (uint32_t)INT32_MIN;
    return (Standing){{(uint32_t)sprites->serial, (uint32_t)(sprites->serial >> 32),
                       (uint32_t)sprites->style.space, layer}};
}

Object *stack_objects(const Frame *frame) {
    const size_t count = frame->objects.count;
    Standing *standings = mem_alloc(count * sizeof *standings);
    SortItem *room = mem_alloc(2 * count * sizeof *room), *order = room;
    Object *objects = standings && room ? mem_alloc(count * sizeof *objects) : NULL;
    for (size_t i = 0; objects && i < count; i++) {
        standings[i] = standing_of(frame->objects.items[i].sprites);
        order[i] = (SortItem){.data = {(uint32_t)i}};
    }
    for (int word = 0; objects && word < WORDS; word++) {
        for (size_t i = 0; i < count; i++)
            order[i].key = standings[order[i].data[0]].words[word];
        order = sort_near_to_far(order, order == room ? room + count : room, count);
    }
    for (size_t i = 0; objects && i < count; i++)
        objects[i] = frame->objects.items[order[i].data[0]];
    mem_release(standings);
    mem_release(room);
    return objects;
}
