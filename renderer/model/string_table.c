#include "renderer/model/string_table.h"

#include "base/dynamic_array.h"
#include "base/hash_table.h"
#include "renderer/model/column_chunk.h"

// A slot holds a code plus one, or 0.
static uint32_t *slots_of(const StringTable *texts) {
    return (uint32_t *)texts->words + texts->room - texts->overflow.first;
}

static char *bytes_of(const StringTable *texts) {
    return (char *)(slots_of(texts) + texts->slot_count);
}

static size_t own_bytes(const StringTable *texts) {
    size_t count = texts->count - texts->overflow.first;
    return count ? texts->words[count - 1] : 0;
}

static void texts_finish(void *block) {
    mem_release(((StringTable *)block)->base);
}

StringTable *texts_create(size_t count, size_t bytes) {
    size_t slot_count = 2;
    while (slot_count < 2 * count)
        slot_count *= 2;
    size_t size = sizeof(StringTable) + (count + slot_count) * sizeof(uint32_t) + bytes;
    StringTable *texts =
        count < INT32_MAX && bytes < UINT32_MAX ? mem_object(size, texts_finish) : NULL;
    if (texts)
        *texts = (StringTable){.generation = generation_next(),
                               .room = (uint32_t)count,
                               .slot_count = (uint32_t)slot_count};
    return texts;
}

static uint32_t append(StringTable *texts, Text text) {
    size_t start = own_bytes(texts);
    if (text.size)
        memcpy(bytes_of(texts) + start, text.data, text.size);
    texts->words[texts->count - texts->overflow.first] = (uint32_t)(start + text.size);
    return ++texts->count;
}

static size_t home_of(const StringTable *texts, Text text) {
    return hash_bytes(0, text.data, text.size) & (texts->slot_count - 1);
}

// Enters the texts from this code on in the hash index. They are distinct, so none is compared.
static void index_from(StringTable *texts, size_t first) {
    enum { AHEAD = 16 };
    uint32_t *slots = slots_of(texts);
    size_t homes[AHEAD];
    for (size_t code = first; code < texts->count + AHEAD; code++) {
        size_t *home = &homes[code % AHEAD];
        if (code >= first + AHEAD) {
            while (slots[*home])
                *home = (*home + 1) & (texts->slot_count - 1);
            slots[*home] = (uint32_t)(code - AHEAD + 1);
        }
        if (code < texts->count)
            __builtin_prefetch(&slots[ *home = home_of(texts, texts_at(texts, code))]);
    }
}

// Gives a table that has no texts of its own those of another that start at the same code.
static void copy_own_texts(StringTable *to, const StringTable *from) {
    if (to->overflow.first != from->overflow.first || to->slot_count != from->slot_count)
        return;
    to->count = from->count;
    memcpy(to->words, from->words, (from->count - from->overflow.first) * sizeof(uint32_t));
    memcpy(slots_of(to), slots_of(from), from->slot_count * sizeof(uint32_t));
    memcpy(bytes_of(to), bytes_of(from), own_bytes(from));
}

// Adds the texts of `old` to a table, which may be NULL. Those of `part` may go in at once.
static StringTable *filled_from(StringTable *texts, const StringTable *old,
                                const StringTable *part) {
    if (!texts)
        return NULL;
    copy_own_texts(texts, part);
    const size_t indexed = texts->count;
    while (texts->count < old->count)
        append(texts, texts_at(old, texts->count));
    index_from(texts, indexed);
    return texts;
}

StringTable *texts_extend(const StringTable *old, size_t count, size_t bytes) {
    if (!old)
        return texts_create(count, bytes);
    const OverflowArea overflow = overflow_extend(old->overflow, old->count, count);
    const StringTable *base = old->base ? old->base : old;
    StringTable *texts =
        texts_create(old->count + count - overflow.first,
                     texts_bytes(old) + bytes - (overflow.first ? own_bytes(base) : 0));
    if (!texts)
        return NULL;
    texts->overflow = overflow;
    texts->base = overflow.first ? mem_retain(base) : NULL;
    texts->count = (uint32_t)overflow.first;
    texts->room += texts->count;
    return filled_from(texts, old, overflow.first ? old : base);
}

typedef struct SortedText {
    uint64_t head; // the 8 bytes after those that all share, so that most comparisons read no text
    const char *data;
    uint32_t size, code;
} SortedText;

static int compare_texts(const void *a, const void *b) {
    const SortedText *first = a, *second = b;
    if (first->head != second->head)
        return first->head < second->head ? -1 : 1;
    int order = memcmp(first->data, second->data, MIN(first->size, second->size));
    return order ? order : (first->size > second->size) - (first->size < second->size);
}

static bool sort_texts(SortedText *items, size_t count) {
    size_t shared = count ? items->size : 0;
    for (size_t i = 1; i < count; i++) {
        size_t same = 0;
        while (same < MIN(shared, items[i].size) && items[i].data[same] == items->data[same])
            same++;
        shared = same;
    }
    for (SortedText *item = items; item < items + count; item++)
        for (size_t at = shared; at < shared + sizeof item->head; at++)
            item->head = item->head << 8 | (at < item->size ? (uint8_t)item->data[at] : 0);
    return dyn_array_sort(items, count, sizeof *items, compare_texts);
}

StringTable *texts_packed(const StringTable *texts, const bool *wanted, bool sorted,
                          uint32_t *new_codes) {
    SortedText *order = mem_alloc(texts->count * sizeof *order);
    size_t count = 0, bytes = 0;
    for (uint32_t code = 0; order && code < texts->count; code++) {
        if (wanted && !wanted[code])
            continue;
        const Text text = texts_at(texts, code);
        order[count++] = (SortedText){.data = text.data, .size = (uint32_t)text.size, .code = code};
        bytes += text.size;
    }
    bool ready = order && (!sorted || sort_texts(order, count));
    StringTable *packed = ready ? texts_create(count, bytes) : NULL;
    for (uint32_t i = 0; packed && i < count; i++) {
        append(packed, (Text){order[i].data, order[i].size});
        if (new_codes)
            new_codes[order[i].code] = i;
    }
    if (packed)
        index_from(packed, 0);
    mem_release(order);
    return packed;
}

// The slot that holds the text, or the empty one where it belongs.
static uint32_t *slot_for(const StringTable *texts, Text text) {
    uint32_t *slots = slots_of(texts), mask = texts->slot_count - 1;
    size_t at = home_of(texts, text);
    while (slots[at] && !text_equal(texts_at(texts, slots[at] - 1), text))
        at = (at + 1) & mask;
    return &slots[at];
}

static int64_t find_in_base(const StringTable *texts, Text text) {
    return texts->base ? (int64_t)*slot_for(texts->base, text) - 1 : NO_TEXT;
}

uint32_t texts_add(StringTable *texts, Text text) {
    const int64_t known = find_in_base(texts, text);
    if (known != NO_TEXT)
        return (uint32_t)known;
    uint32_t *slot = slot_for(texts, text);
    if (!*slot)
        *slot = append(texts, text);
    return *slot - 1;
}

int64_t texts_find(const StringTable *texts, Text text) {
    const int64_t known = find_in_base(texts, text);
    return known != NO_TEXT ? known : (int64_t)*slot_for(texts, text) - 1;
}

Text texts_at(const StringTable *texts, size_t code) {
    texts = code < texts->overflow.first ? texts->base : texts;
    code -= texts->overflow.first;
    uint32_t start = code ? texts->words[code - 1] : 0;
    return (Text){bytes_of(texts) + start, texts->words[code] - start};
}

bool texts_start_with(const StringTable *texts, const StringTable *first) {
    const bool shares = texts->base == first || texts->base == first->base;
    size_t code = texts == first ? first->count : shares ? texts->overflow.first : 0;
    while (code < MIN(first->count, texts->count) &&
           text_equal(texts_at(texts, code), texts_at(first, code)))
        code++;
    return code == first->count;
}

size_t texts_bytes(const StringTable *texts) {
    return own_bytes(texts) + (texts->base ? own_bytes(texts->base) : 0);
}
