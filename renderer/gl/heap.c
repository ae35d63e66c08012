#include "renderer/gl/heap.h"

enum { LEAST_CAPACITY = 1 << 16, MOST_IDLE_PIECES = 2048, MOST_STAGED_BYTES = 1 << 16 };

typedef struct Piece {
    TableEntry entry;
    Link link;
    uint64_t content, round;
    size_t address, room;
} Piece;

void texels_init(Texels *texels, GLuint unit, size_t size) {
    GLint limit;
    GLuint texture;
    glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &limit);
    // Some drivers keep a buffer's size in an int.
    *texels = (Texels){.unit = unit, .size = size, .limit = MIN((size_t)limit, INT32_MAX / size)};
    glGenBuffers(1, &texels->buffer);
    glGenTextures(1, &texture);
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_BUFFER, texture);
    texels_store(texels, 1, NULL);
}

bool texels_store(const Texels *texels, size_t count, const void *data) {
    if (count > texels->limit)
        return false;
    glBindBuffer(GL_TEXTURE_BUFFER, texels->buffer);
    glBufferData(GL_TEXTURE_BUFFER, (GLsizeiptr)(count * texels->size), data, GL_DYNAMIC_DRAW);
    glActiveTexture(GL_TEXTURE0 + texels->unit);
    glTexBuffer(GL_TEXTURE_BUFFER, texels->size == 4 ? GL_R32UI : GL_RGBA32UI, texels->buffer);
    return true;
}

void heap_init(Heap *heap, GLuint unit, size_t texel_size) {
    *heap = (Heap){0};
    texels_init(&heap->texels, unit, texel_size);
    list_init(&heap->by_use);
}

void heap_clear(Heap *heap) {
    table_finish(&heap->pieces, true);
    list_init(&heap->by_use);
    VECTOR_FINISH(&heap->staged);
    heap->capacity = heap->top = 0;
    texels_store(&heap->texels, 1, NULL);
}

void heap_begin(Heap *heap) {
    heap->round++;
    heap->live = heap->live_pieces = 0;
}

static Piece *find_piece(Heap *heap, uint64_t key) {
    Piece *piece = (Piece *)table_find(&heap->pieces, key, NULL);
    if (piece)
        return piece;
    piece = mem_zalloc(sizeof *piece);
    if (piece && table_insert(&heap->pieces, &piece->entry, key))
        return piece;
    mem_release(piece);
    return NULL;
}

bool heap_place(Heap *heap, uint64_t key, uint64_t content, size_t size, Place *place) {
    Piece *piece = find_piece(heap, key);
    if (!piece)
        return false;
    bool stale = piece->content != content || size > piece->room;
    if (size > piece->room) {
        piece->room = piece->room ? size + size / 2 : size; // what has grown may grow again
        piece->address = heap->top;
        heap->top += piece->room;
    }
    if (piece->round != heap->round) {
        heap->live += size;
        heap->live_pieces++;
        list_append(&heap->by_use, &piece->link);
    }
    piece->content = content;
    piece->round = heap->round;
    *place = (Place){(uint32_t)piece->address, stale && !heap_overfull(heap)};
    return true;
}

void heap_write(Heap *heap, size_t address, size_t size, const void *data) {
    size_t bytes = size * heap->texels.size;
    glBindBuffer(GL_TEXTURE_BUFFER, heap->texels.buffer);
    glBufferSubData(GL_TEXTURE_BUFFER, (GLintptr)(address * heap->texels.size), (GLsizeiptr)bytes,
                    data);
    heap->sent_bytes += bytes;
}

static void send_staged(Heap *heap) {
    if (heap->staged.count)
        heap_write(heap, heap->staged_address, heap->staged.count / heap->texels.size,
                   heap->staged.items);
    heap->staged.count = 0;
}

void *heap_stage(Heap *heap, size_t address, size_t size) {
    if (address != heap->staged_address + heap->staged.count / heap->texels.size ||
        heap->staged.count >= MOST_STAGED_BYTES)
        send_staged(heap);
    if (!heap->staged.count)
        heap->staged_address = address;
    size_t start = heap->staged.count, end = start + size * heap->texels.size;
    if (!VECTOR_RESERVE(&heap->staged, end))
        return NULL;
    heap->staged.count = end;
    return heap->staged.items + start;
}

void heap_end(Heap *heap) {
    send_staged(heap);
    VECTOR_FINISH(&heap->staged);
    // Nothing tells it of removed objects, so those longest unused are forgotten.
    LIST_EACH(link, &heap->by_use) {
        if (heap->pieces.count <= heap->live_pieces + MOST_IDLE_PIECES)
            break;
        Piece *piece = CONTAINER(link, Piece, link);
        list_remove(link);
        table_remove(&heap->pieces, &piece->entry);
        mem_release(piece);
    }
}

bool heap_make_room(Heap *heap) {
    if (!heap_overfull(heap))
        return true;
    heap_clear(heap);
    if (heap->live > heap->texels.limit)
        return false;
    heap->capacity = MIN(MAX(2 * heap->live, LEAST_CAPACITY), heap->texels.limit);
    return texels_store(&heap->texels, heap->capacity, NULL);
}
