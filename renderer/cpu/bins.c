#include "renderer/cpu/bins.h"

// A bin's segments double in size up to the largest, so that sparse bins stay small.
enum { FIRST_SIZE = 96, MOST_SIZE = FIRST_SIZE << 6, SLAB_SIZE = 1 << 17 };
_Static_assert(FIRST_SIZE % sizeof(Record) == 0 && FIRST_SIZE % sizeof(EmissionRecord) == 0,
               "records fill a segment exactly");

static void *add_slab(Slice *slice, size_t size) {
    void *slab = mem_alloc(size);
    slice->bytes += size;
    if (slab && DYN_ARRAY_PUSH(&slice->slabs, slab))
        return slab;
    mem_release(slab);
    return NULL;
}

void *slice_take(Slice *slice, size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (size > SLAB_SIZE / 8)
        return add_slab(slice, size);
    if (size > slice->room_size) {
        char *slab = add_slab(slice, SLAB_SIZE);
        if (!slab)
            return NULL;
        slice->room = slab;
        slice->room_size = SLAB_SIZE;
    }
    slice->room += size;
    slice->room_size -= size;
    return slice->room - size;
}

bool slice_extend(Slice *slice, Bin *bin) {
    size_t room = FIRST_SIZE;
    if (bin->next) {
        bin->last->size = (uint32_t)(bin->next - bin->last->records);
        room = MIN(2 * (size_t)bin->last->size, MOST_SIZE);
    } else if (!DYN_ARRAY_PUSH(&slice->open, bin)) {
        return false;
    }
    Segment *segment = slice_take(slice, sizeof(Segment) + room);
    if (!segment)
        return false;
    prefetch((uintptr_t)slice->room, sizeof(Segment) + FIRST_SIZE); // where the next will start
    *segment = (Segment){.pass = slice->pass};
    *(bin->last ? &bin->last->next : &bin->first) = segment;
    bin->last = segment;
    bin->room += room;
    bin->next = segment->records;
    bin->end = segment->records + room;
    return true;
}

void slice_close(Slice *slice) {
    for (size_t i = 0; i < slice->open.count; i++) {
        Bin *bin = slice->open.items[i];
        if (bin->next)
            bin->last->size = (uint32_t)(bin->next - bin->last->records);
        bin->next = bin->end = NULL;
    }
    slice->open.count = 0;
}

void slice_finish(Slice *slice) {
    for (size_t i = 0; i < slice->slabs.count; i++)
        mem_release(slice->slabs.items[i]);
    DYN_ARRAY_FINISH(&slice->slabs);
    DYN_ARRAY_FINISH(&slice->open);
    mem_release(slice->bins);
}
