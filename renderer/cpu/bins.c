#include "renderer/cpu/bins.h"

// A bin's segments double in size up to the largest, so that sparse bins stay small.
enum { FIRST_RECORDS = 8, MOST_RECORDS = 512, SLAB_SIZE = 1 << 17 };

bool slice_extend(Slice *slice, Bin *bin) {
    size_t records = FIRST_RECORDS;
    if (bin->next) {
        bin->last->count = (uint32_t)(bin->next - bin->last->records);
        records = MIN(2 * (size_t)bin->last->count, MOST_RECORDS);
    } else if (!VECTOR_PUSH(&slice->open, bin)) {
        return false;
    }
    size_t size = sizeof(Segment) + records * sizeof(Record);
    if (size > slice->room_size) {
        char *slab = mem_alloc(SLAB_SIZE);
        if (!slab || !VECTOR_PUSH(&slice->slabs, slab)) {
            mem_release(slab);
            return false;
        }
        slice->room = slab;
        slice->room_size = SLAB_SIZE;
    }
    Segment *segment = (Segment *)(void *)slice->room;
    slice->room += size;
    slice->room_size -= size;
    *segment = (Segment){.group = slice->group};
    *(bin->last ? &bin->last->next : &bin->first) = segment;
    bin->last = segment;
    bin->next = segment->records;
    bin->end = segment->records + records;
    return true;
}

void slice_close(Slice *slice) {
    for (size_t i = 0; i < slice->open.count; i++) {
        Bin *bin = slice->open.items[i];
        if (bin->next)
            bin->last->count = (uint32_t)(bin->next - bin->last->records);
        bin->next = bin->end = NULL;
    }
    slice->open.count = 0;
}

void slice_finish(Slice *slice) {
    for (size_t i = 0; i < slice->slabs.count; i++)
        mem_release(slice->slabs.items[i]);
    VECTOR_FINISH(&slice->slabs);
    VECTOR_FINISH(&slice->open);
    mem_release(slice->bins);
}
