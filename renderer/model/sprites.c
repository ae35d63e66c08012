#include "renderer/model/sprites.h"

#include "base/dynamic_array.h"
#include "base/math3d.h"

// clang-format off
#define AS_STYLE(id, name, type, member, ...) [id] = MEMBER_OF(Style, member),
#define AS_TRANSFORM(id, name, type, member, ...) [id] = MEMBER_OF(Transform, member),
#define AS_LINKS(id, name, type, member, ...) [id] = MEMBER_OF(Links, member),
#define AS_FACES(id, name, type, member, ...) [id] = MEMBER_OF(Faces, member),
#define AS_SPRITES(type, member) MEMBER_OF(Sprites, member),
const Member STYLE_MEMBERS[STYLE_COUNT] = {STYLE_TABLE(AS_STYLE, AS_NOTHING)};
const Member TRANSFORM_MEMBERS[TRANSFORM_COUNT] = {TRANSFORM_TABLE(AS_TRANSFORM, AS_NOTHING)};
const Member LINKS_MEMBERS[LINKS_COUNT] = {LINKS_TABLE(AS_LINKS, AS_NOTHING)};
const Member FACES_MEMBERS[FACES_COUNT] = {FACES_TABLE(AS_FACES, AS_NOTHING)};
static const Member SPRITES_MEMBERS[SPRITES_BLOCK_COUNT] = {SPRITES_BLOCKS(AS_SPRITES)};

#define AS_COLUMN(id, name, width, fallback, ...) [id] = {width, fallback},
#define AS_PAST(id, width) [id] = {width, NO_FALLBACK},
static const struct {
    int width, fallback;
} COLUMNS[COLUMN_COUNT] = {COLUMN_TABLE(AS_COLUMN) MOTION_TABLE(AS_PAST) TWEEN_TABLE(AS_PAST)};
// clang-format on

// Retains or releases all that a version shares with others.
static inline void count_references(const Sprites *sprites, bool retain) {
    for (int column = 0; column < sprites_column_count(sprites); column++)
        for (size_t i = 0; sprites_has(sprites, column) && i < blocks_for(sprites->count); i++)
            count_reference(*sprites_slot(sprites, column, i), retain);
    for (int i = 0; sprites->data && i < sprites->data_count; i++) {
        count_reference(sprites->data[i].name, retain);
        count_reference(sprites->data[i].texts, retain);
    }
    members_count_references(sprites, SPRITES_MEMBERS, SPRITES_BLOCK_COUNT, retain);
    members_count_references(&sprites->style, STYLE_MEMBERS, STYLE_COUNT, retain);
    for (int table = 0; table < ELEMENT_TABLE_COUNT; table++)
        for (int array = 0; array < ELEMENT_ARRAY_COUNT; array++)
            count_reference(sprites_elements(sprites, table)->arrays[array], retain);
    count_reference(sprites->tweens, retain);
    count_reference(sprites->trail, retain);
    count_reference(sprites->derived.row_filter, retain);
    count_reference(sprites->derived.palette, retain);
    count_reference(sprites->derived.mesh, retain);
    count_reference(sprites->derived.text_layout, retain);
}

static void release_tables(Block *blocks, DataColumn *data, int data_count) {
    for (int i = 0; i < data_count; i++)
        mem_release(data[i].chunks);
    mem_release(data);
    mem_release(blocks);
}

static void sprites_finish(void *block) {
    Sprites *sprites = block;
    count_references(sprites, false);
    release_tables(sprites->blocks, sprites->data, sprites->data_count);
}

Sprites *sprites_create(void) {
    return mem_object(sizeof(Sprites), sprites_finish);
}

Sprites *sprites_copy(const Sprites *sprites) {
    size_t block_count = blocks_for(sprites->count);
    int data_count = sprites->data_count, copied = 0;
    Block *blocks = mem_copy(sprites->blocks, block_count * sizeof(Block));
    DataColumn *data =
        data_count ? mem_copy(sprites->data, (size_t)data_count * sizeof(DataColumn)) : NULL;
    while (data && copied < data_count &&
           (data[copied].chunks = mem_copy(data[copied].chunks, block_count * sizeof(Chunk *))))
        copied++;
    Sprites *copy = blocks && copied == data_count ? sprites_create() : NULL;
    if (!copy) {
        release_tables(blocks, data, copied);
        return NULL;
    }
    *copy = *sprites;
    copy->blocks = blocks;
    copy->data = data;
    copy->stats.valid = false;
    count_references(copy, true);
    return copy;
}

Sprites *sprites_copy_empty(const Sprites *sprites, size_t count) {
    Sprites start = *sprites;
    start.count = MIN(count, sprites->count);
    Sprites *copy = sprites_copy(&start);
    if (!copy)
        return NULL;
    copy->stats = sprites->stats;
    for (int column = 0; column < sprites_column_count(copy); column++)
        for (size_t i = 0; sprites_has(copy, column) && i < blocks_for(copy->count); i++) {
            mem_release(*sprites_slot(copy, column, i));
            *sprites_slot(copy, column, i) = NULL;
        }
    return copy;
}

static void trail_finish(void *block) {
    Trail *trail = block;
    for (size_t i = 0; i < trail->count; i++)
        mem_release(trail->samples[i]);
}

Trail *trail_create(size_t room) {
    return mem_object(sizeof(Trail) + room * sizeof(Rows *), trail_finish);
}

void sprites_set_mesh(Sprites *sprites, const Mesh *mesh) {
    mem_retain(mesh);
    mem_release(sprites->derived.mesh);
    sprites->derived.mesh = mesh;
}

Object object_retain(Object object) {
    return (Object){mem_retain(object.sprites), mem_retain(object.texture)};
}

void object_release(Object object) {
    mem_release(object.sprites);
    mem_release(object.texture);
}

Column sprites_find_data(const Sprites *sprites, Text name) {
    for (int i = 0; i < sprites->data_count; i++)
        if (text_equal(*sprites->data[i].name, name))
            return COLUMN_COUNT + i;
    return 0;
}

int column_width(Column column) {
    return column < COLUMN_COUNT ? COLUMNS[column].width : 1;
}

int sprites_width(const Sprites *sprites, Column column) {
    int width = column_width(column);
    return width == AS_SENT ? MAX(1, sprites->widths[column]) : width;
}

static double shared_part(const Sprites *sprites, Column column, int part) {
    if (column >= COLUMN_POSITION_TIMER)
        return 0;
    // An unused target must not count in its chunk's stats. As a float, this is opaque black.
    if (column >= COLUMN_POSITION_TARGET)
        return column == COLUMN_COLOR_TARGET ? -0x1p127 : NAN;
    if (column >= COLUMN_PUBLIC_COUNT)
        return sprites->shared_motion[column - COLUMN_PUBLIC_COUNT];
    if (sprites->widths[column] || COLUMNS[column].fallback == NO_FALLBACK)
        return 0;
    return member_number(&sprites->style, STYLE_MEMBERS[COLUMNS[column].fallback], part);
}

double sprites_shared(const Sprites *sprites, Column column) {
    return shared_part(sprites, column, 0);
}

void sprites_read(const Sprites *sprites, Column column, size_t row, size_t count, double *values) {
    const Chunk *chunk = sprites_chunk(sprites, column, row);
    if (chunk) {
        chunk_read(chunk, row % BLOCK_ROWS, count, values);
        return;
    }
    size_t width = (size_t)sprites_width(sprites, column);
    for (size_t part = 0; part < width; part++) {
        double shared = shared_part(sprites, column, (int)part);
        for (size_t i = 0; i < count; i++)
            values[i * width + part] = shared;
    }
}

Range sprites_range(const Sprites *sprites, Column column, size_t block, int part) {
    const Chunk *chunk = *sprites_slot(sprites, column, block);
    if (chunk)
        return (Range){chunk->stats.min[part], chunk->stats.max[part]};
    double shared = shared_part(sprites, column, part);
    return (Range){shared, shared};
}

bool sprites_drift(const Sprites *sprites) {
    return sprites->widths[COLUMN_DRIFT] || sprites->widths[COLUMN_GAINED] ||
           !is_zero3(sprites->style.acceleration);
}

bool sprites_spin(const Sprites *sprites) {
    return sprites->widths[COLUMN_SPIN] || sprites->style.spin != 0;
}

bool sprites_expire(const Sprites *sprites) {
    return sprites->widths[COLUMN_LIFETIME] || isfinite(sprites->style.lifetime);
}

bool sprites_have_range(const Sprites *sprites) {
    bool numbers = sprites_have_values(sprites) && !sprites->derived.palette;
    numbers |= sprites_have_element_values(sprites);
    return sprites->style.has_range || (numbers && sprites->style.blend != BLEND_DENSITY);
}

void sprites_value_range(const Sprites *sprites, double range[2]) {
    memcpy(range, sprites->style.has_range ? sprites->style.range : sprites->stats.values,
           2 * sizeof(double));
}

const uint32_t *style_colormap(const Style *style, size_t *count) {
    *count = style->colors ? style->colors->count : COLORMAP_NAMED_SIZE;
    return style->colors ? style->colors->items : NAMED_COLORMAPS[style->colormap];
}

size_t sprites_link_count(const Sprites *sprites) {
    if (sprites->links.strip)
        return sprites->count ? sprites->count - 1 : 0;
    return elements_count(&sprites->links.elements);
}

uint32_t sprites_row_by_age(const Sprites *sprites, size_t rank) {
    size_t place = sprites->oldest + rank;
    place -= place < sprites->count ? 0 : sprites->count;
    return sprites->queue ? sprites->queue->items[place] : (uint32_t)place;
}

void sprites_links(const Sprites *sprites, size_t first, size_t count, uint32_t (*pairs)[2]) {
    if (!sprites->links.strip) {
        memcpy(pairs, elements_corners(&sprites->links.elements, first), count * sizeof *pairs);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        pairs[i][0] = sprites_row_by_age(sprites, first + i);
        pairs[i][1] = sprites_row_by_age(sprites, first + i + 1);
    }
}

void sprites_read_trail(const Sprites *sprites, size_t age, size_t row, size_t count,
                        double (*positions)[3]) {
    const Rows *sample = sprites->trail->samples[age];
    size_t known = row < sample->count ? MIN(count, sample->count - row) : 0;
    if (known)
        chunk_read(sample->chunks[row / BLOCK_ROWS], row % BLOCK_ROWS, known, (double *)positions);
    for (size_t i = known; i < count; i++)
        positions[i][0] = positions[i][1] = positions[i][2] = NAN;
}
