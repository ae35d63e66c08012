#include "renderer/model/string_table.h"

#include "base/dynamic_array.h"
#include "base/hash_table.h"
#include "renderer/model/column_chunk.h"

// A slot holds a code plus one, or 0.
static uint32_t *slots_of(const StringTable *texts) {
    return (uint32_t *)texts->words + texts->room;
}

static char *bytes_of(const StringTable *texts) {
    return (char *)(slots_of(texts) + texts->slot_count);
}

StringTable *texts_create(size_t count, size_t bytes) {
    size_t slot_count = 2;
    while (slot_count < 2 * count)
        slot_count *= 2;
    size_t size = sizeof(StringTable) + (count + slot_count) * sizeof(uint32_t) + bytes;
    StringTable *texts = count < INT32_MAX && bytes < UINT32_MAX ? mem_zalloc(size) : NULL;
    if (texts)
        *texts = (StringTable){size, generation_next(), 0, (uint32_t)count, (uint32_t)slot_count};
    return texts;
}

StringTable *texts_extend(const StringTable *old, size_t count, size_t bytes) {
    if (!old)
        return texts_create(count, bytes);
    StringTable *texts = texts_create(old->count + count, texts_bytes(old) + bytes);
    if (texts && texts->slot_count == old->slot_count) {
        texts->count = old->count;
        memcpy(texts->words, old->words, old->count * sizeof(uint32_t));
        memcpy(slots_of(texts), slots_of(old), old->slot_count * sizeof(uint32_t));
        memcpy(bytes_of(texts), bytes_of(old), texts_bytes(old));
    }
    while (texts && texts->count < old->count)
        texts_add(texts, texts_at(old, texts->count));
    return texts;
}

static int compare_texts(const void *a, const void *b) {
    const Text *first = a, *second = b;
    int order = memcmp(first->data, second->data, MIN(first->size, second->size));
    return order ? order : (first->size > second->size) - (first->size < second->size);
}

StringTable *texts_packed(const StringTable *texts, const bool *wanted, bool sorted) {
    Text *order = mem_alloc(texts->count * sizeof *order);
    size_t count = 0, bytes = 0;
    for (size_t code = 0; order && code < texts->count; code++) {
        if (wanted && !wanted[code])
            continue;
        order[count] = texts_at(texts, code);
        bytes += order[count++].size;
    }
    bool ready = order && (!sorted || dyn_array_sort(order, count, sizeof *order, compare_texts));
    StringTable *packed = ready ? texts_create(count, bytes) : NULL;
    for (size_t i = 0; packed && i < count; i++)
        texts_add(packed, order[i]);
    mem_release(order);
    return packed;
}

// The slot that holds the text, or the empty one where it belongs.
static uint32_t *slot_for(const StringTable *texts, Text text) {
    uint32_t *slots = slots_of(texts), mask = texts->slot_count - 1;
    size_t at = hash_bytes(0, text.data, text.size) & mask;
    while (slots[at] && !text_equal(texts_at(texts, slots[at] - 1), text))
        at = (at + 1) & mask;
    return &slots[at];
}

uint32_t texts_add(StringTable *texts, Text text) {
    uint32_t *slot = slot_for(texts, text);
    if (!*slot) {
        size_t start = texts_bytes(texts);
        if (text.size)
            memcpy(bytes_of(texts) + start, text.data, text.size);
        texts->words[texts->count] = (uint32_t)(start + text.size);
        *slot = ++texts->count;
    }
    return *slot - 1;
}

int64_t texts_find(const StringTable *texts, Text text) {
    return (int64_t)*slot_for(texts, text) - 1;
}

Text texts_at(const StringTable *texts, size_t code) {
    uint32_t start = code ? texts->words[code - 1] : 0;
    return (Text){bytes_of(texts) + start, texts->words[code] - start};
}

bool texts_start_with(const StringTable *texts, const StringTable *first) {
    return texts->count >= first->count &&
           !memcmp(texts->words, first->words, first->count * sizeof(uint32_t)) &&
           !memcmp(bytes_of(texts), bytes_of(first), texts_bytes(first));
}

size_t texts_bytes(const StringTable *texts) {
    return texts->count ? texts->words[texts->count - 1] : 0;
}
