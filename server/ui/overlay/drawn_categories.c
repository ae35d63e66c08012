#include "server/ui/overlay/drawn_categories.h"

#include "base/allocator.h"
#include "base/hash_table.h"
#include "renderer/model/animation.h"

static uint64_t hash_column(uint64_t hash, const Sprites *sprites, Column column) {
    for (size_t row = 0; row < sprites->count; row += BLOCK_ROWS)
        hash = hash_bytes(hash, &sprites_chunk(sprites, column, row)->generation, sizeof hash);
    return hash;
}

static uint64_t source_of(const Sprites *sprites, Column column, const StringTable *texts) {
    const RowFilter *filter = sprites->derived.row_filter;
    uint64_t facts[] = {texts->generation, sprites->count, filter ? filter->generation : 0};
    uint64_t hash = hash_column(hash_bytes(0, facts, sizeof facts), sprites, column);
    for (size_t i = 0; filter && i < filter->count; i++)
        hash = hash_column(hash, sprites, (Column)filter->tests[i].column);
    return hash;
}

// Returns how many it newly marked.
static size_t mark_block(const Sprites *sprites, Column column, size_t block, bool *seen) {
    const Chunk *chunk = *sprites_slot(sprites, column, block);
    const UnalignedFloat *codes = chunk->data;
    if (chunk->stats.valid && chunk->stats.min[0] == chunk->stats.max[0] && seen[(size_t)*codes])
        return 0;
    size_t count = block_rows(sprites->count, block), marked = 0;
    uint8_t passes[BLOCK_ROWS];
    filter_rows(&(AnimatedObject){.sprites = sprites}, block * BLOCK_ROWS, count, passes);
    for (size_t i = 0; i < count; i++)
        if (!seen[(int32_t)codes[i]] && passes[i]) {
            seen[(int32_t)codes[i]] = true;
            marked++;
        }
    return marked;
}

void drawn_categories_update(DrawnCategories *drawn, const Sprites *sprites) {
    Column column = sprites_value_column(sprites);
    const StringTable *texts = sprites_data_column(sprites, column)->texts;
    uint64_t source = source_of(sprites, column, texts);
    if (source == drawn->source)
        return;
    bool *seen = mem_zalloc(texts->count * sizeof *seen);
    *drawn = (DrawnCategories){.source = seen ? source : 0};
    for (size_t i = 0; seen && i < blocks_for(sprites->count) && drawn->count < texts->count; i++)
        drawn->count += mark_block(sprites, column, i, seen);
    for (size_t code = 0, found = 0; seen && found < drawn->count && found < MAX_SWATCHES; code++)
        if (seen[code])
            drawn->codes[found++] = (uint32_t)code;
    mem_release(seen);
}
