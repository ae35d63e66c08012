#include "renderer/gl/optional_records.h"

#include "renderer/model/mesh.h"
#include "renderer/primitives/segment/endpoints.h"
#include "renderer/primitives/triangle/vertices.h"

// The keys of an object's cached pieces that are not columns.
enum { SLOT_QUEUE = -1, SLOT_ELEMENTS = SLOT_QUEUE - ELEMENT_TABLE_COUNT * ELEMENT_ARRAY_COUNT };

float split_factor(double factor, int32_t *shift) {
    int exponent = 0;
    double fraction = isfinite(factor) ? frexp(factor, &exponent) : factor;
    *shift = exponent;
    return (float)fraction;
}

int32_t upload_timing(Uploader *uploader, const AnimatedObject *now, int steps) {
    const Sprites *sprites = now->sprites;
    TimingRecord record = {.time = now->time,
                           .moved = sprites_shared(sprites, COLUMN_MOVED),
                           .rotation = now->angle,
                           .spin = sprites_shared(sprites, COLUMN_SPIN),
                           .turn = sprites_shared(sprites, COLUMN_TURN),
                           .turned = sprites_shared(sprites, COLUMN_TURNED),
                           .frame = sprites_shared(sprites, COLUMN_FRAME),
                           .fps = sprites->style.fps,
                           .framed = sprites_shared(sprites, COLUMN_FRAMED),
                           .lifetime = sprites_shared(sprites, COLUMN_LIFETIME),
                           .born = sprites_shared(sprites, COLUMN_BORN),
                           .per_turn = 1 / (2 * PI),
                           .per_book = 1.0 / steps};
    scale3(sprites->style.acceleration, 0.5, record.half_gain);
    for (TweenKey key = 0; key < ROW_TWEEN_COUNT; key++)
        record.progress[key] = tween_progress(sprites_tween(sprites, key), now->time);
    return upload_record(uploader, &record, sizeof record);
}

int32_t upload_facing(Uploader *uploader, const Item *item) {
    const Style *style = &item->now.sprites->style;
    const double per_unit = item->now.scale / item->view->unit, way = style->length * per_unit;
    double orientation[1][4];
    animated_orientations(&item->now, 0, 1, orientation);
    FacingRecord record = {.upright = item->view->flip_y ? -1 : 1,
                           .y_scale = (float)item->view->stretch,
                           .stretch = (float)(style->stretch * item->size_scale / fabs(per_unit))};
    record.way_factor = split_factor(way, &record.way_shift);
    for (int i = 0; i < 4; i++)
        record.orientation[i] = (float)orientation[0][i];
    for (int i = 0; i < 3; i++) {
        record.right[i] = item->right[i];
        record.up[i] = item->up[i];
        record.direction[i] = (float)(style->direction[i] * way);
        for (int j = 0; j < 3; j++)
            record.turn[3 * i + j] = (float)item->turn[i][j];
    }
    return upload_record(uploader, &record, sizeof record);
}

// Of what upload_block() adds to the table.
static int32_t block_texels(const Item *item) {
    return (int32_t)(sizeof(BlockRecord) / sizeof(Texel) + item_test_count(item));
}

// A past keeps its place in the cache as it ages.
static int32_t upload_pasts(Uploader *uploader, const Sprites *sprites) {
    int32_t address = (int32_t)uploader->table.count;
    for (size_t age = 0; age < sprites->trail->count; age++)
        for (size_t block = 0; block < blocks_for(sprites->count); block++) {
            const Rows *past = sprites->trail->samples[age];
            PastRecord record = {0};
            if (block < blocks_for(past->count)) {
                const Chunk *chunk = past->chunks[block];
                record.source = upload_chunk(uploader, chunk->generation, chunk);
                record.rows = (int32_t)block_rows(past->count, block);
            }
            upload_record(uploader, &record, sizeof record);
        }
    return address;
}

// A record for each chunk.
static int32_t upload_elements(Uploader *uploader, const Sprites *sprites, int table) {
    const Elements *elements = sprites_elements(sprites, table);
    int32_t address = (int32_t)uploader->table.count;
    for (size_t chunk = 0; chunk < blocks_for(elements_count(elements)); chunk++) {
        uint32_t sources[ELEMENT_ARRAY_COUNT];
        for (int i = 0; i < ELEMENT_ARRAY_COUNT; i++) {
            const Rows *array = elements->arrays[i];
            uint64_t key =
                upload_key(sprites, SLOT_ELEMENTS + table * ELEMENT_ARRAY_COUNT + i, chunk);
            sources[i] = upload_chunk(uploader, key, array ? array->chunks[chunk] : NULL);
        }
        ElementsRecord record = {.corners = sources[ELEMENT_CORNERS],
                                 .values = sources[ELEMENT_VALUES],
                                 .sizes = sources[ELEMENT_SIZES]};
        upload_record(uploader, &record, sizeof record);
    }
    return address;
}

static int32_t upload_lattice(Uploader *uploader, const Item *item) {
    const ViewLattice lattice = item_lattice(item);
    LatticeRecord record = {.skewed = lattice.skewed};
    memcpy(record.basis, lattice.basis, sizeof record.basis);
    memcpy(record.planes, lattice.planes, sizeof record.planes);
    return upload_record(uploader, &record, sizeof record);
}

int32_t upload_joins(Uploader *uploader, const Item *item) {
    const Sprites *sprites = item->now.sprites;
    const Links *links = &sprites->links;
    const double per_unit = fabs(item->now.scale) / item->view->unit;
    JoinsRecord record = {.width = (float)(links->size * joins_width_scale(item)),
                          .longest = (float)(links->max_length * per_unit) * LENGTH_MARGIN,
                          .row_count = (int32_t)sprites->count,
                          .block_texels = block_texels(item),
                          .elements = -1,
                          .queue = -1,
                          .oldest = (int32_t)sprites->oldest,
                          .trail = sprites->style.trail,
                          .lattice = -1,
                          .y_scale = (float)item->view->stretch};
    record.width_factor = split_factor(joins_width_scale(item), &record.width_shift);
    if (part_is_periodic(sprites, item->part))
        record.lattice = upload_lattice(uploader, item);
    if (item->part == PART_TRAIL)
        record.pasts = upload_pasts(uploader, sprites);
    else if (!links->strip)
        record.elements = upload_elements(uploader, sprites, TABLE_LINKS);
    else if (sprites->queue)
        record.queue = upload_list(uploader, upload_key(sprites, SLOT_QUEUE, 0), sprites->queue);
    return upload_record(uploader, &record, sizeof record);
}

int32_t upload_mesh(Uploader *uploader, const Item *item) {
    const Mesh *mesh = item->now.sprites->derived.mesh;
    TrianglesRecord record = {
        .smooth_normals = mesh->smooth,
        .corners = upload_asset(uploader, mesh->generation, mesh->corners, mesh_words(mesh)),
        .stride = (int32_t)mesh->stride,
        .per_row = (int32_t)mesh->triangle_count,
        .radius = mesh->radius,
        .winding = item->blend == BLEND_OPAQUE ? (float)mesh->winding : 0,
        .sense = item->now.scale < 0 ? -1 : 1};
    return upload_record(uploader, &record, sizeof record);
}

// A shader cannot find a row's triangles, so the normals are averaged here. They are in view space.
static uint32_t upload_normals(Uploader *uploader, const Span *span) {
    const Sprites *sprites = span->item->now.sprites;
    Vertices *vertices = vertices_prepare(span);
    uploader->failed |= !vertices;
    if (!vertices)
        return STORAGE_NONE;
    const Chunk normals = {.generation = generation_next(),
                           .data = vertices->normals,
                           .rows = (uint32_t)sprites->count,
                           .type = CHUNK_F4,
                           .width = 3};
    const uint64_t key = hash_bytes(sprites->serial, "normals", sizeof "normals");
    const uint32_t source = upload_chunk(uploader, key, &normals);
    mem_release(vertices);
    return source;
}

int32_t upload_faces(Uploader *uploader, const Span *span, int32_t colors) {
    const Item *item = span->item;
    const FaceShading shading = face_shading(span);
    TrianglesRecord record = {.face_colors = (int32_t)shading.colors,
                              .smooth_normals = shading.smooth,
                              .edge_color = shading.edge_color,
                              .edge_reach = shading.edge_reach,
                              .plane_count = shading.plane_count,
                              .colors = colors,
                              .color_count = (int32_t)shading.scale.color_count,
                              .log_shift = shading.log_shift,
                              .log_factor = shading.log_factor,
                              .log_offset = shading.log_offset,
                              .normals =
                                  shading.smooth ? upload_normals(uploader, span) : STORAGE_NONE,
                              .block_texels = block_texels(item),
                              .corners = upload_elements(uploader, item->now.sprites, TABLE_FACES)};
    memcpy(record.extremes, shading.extremes, sizeof record.extremes);
    const int32_t address = upload_record(uploader, &record, sizeof record);
    upload_record(uploader, shading.planes, (size_t)shading.plane_count * sizeof *shading.planes);
    return address;
}

// The font counts generations of its own, so the kind of piece goes into each name.
typedef enum Piece { PIECE_CAPTIONS, PIECE_GLYPHS, PIECE_GLYPH_BITMAP } Piece;

static int32_t upload_piece(Uploader *uploader, Piece piece, uint64_t generation, const void *data,
                            size_t size) {
    uint64_t name = hash_bytes(generation, &piece, sizeof piece);
    return size ? upload_asset(uploader, name, data, size / sizeof(uint32_t)) : 0;
}

static void upload_captions(Uploader *uploader, const TextLayout *holder, int32_t places[2]) {
    places[0] = upload_piece(uploader, PIECE_CAPTIONS, holder->generation, holder->captions.items,
                             holder->captions.count * sizeof(TextBlock));
    places[1] = upload_piece(uploader, PIECE_GLYPHS, holder->generation, holder->glyphs.items,
                             holder->glyphs.count * sizeof(PlacedGlyph));
}

int32_t upload_text_layout(Uploader *uploader, const TextLayout *text_layout) {
    TextLayoutRecord record = {.ink = {text_layout->ink.left, text_layout->ink.top,
                                       text_layout->ink.right, text_layout->ink.bottom},
                               .first = (int32_t)text_layout->overflow.first};
    upload_captions(uploader, text_layout, record.own);
    if (text_layout->base)
        upload_captions(uploader, text_layout->base, record.base);
    int32_t address = upload_record(uploader, &record, sizeof record);
    for (size_t i = 0; i < text_layout->glyph_bitmaps.count; i++) {
        const GlyphBitmap *glyph_bitmap = text_layout->glyph_bitmaps.items[i];
        size_t size =
            offsetof(GlyphBitmap, coverage) - offsetof(GlyphBitmap, levels) + glyph_bitmap->size;
        Texel texel = {{(uint32_t)upload_piece(
            uploader, PIECE_GLYPH_BITMAP, glyph_bitmap->generation, glyph_bitmap->levels, size)}};
        upload_record(uploader, &texel, sizeof texel);
    }
    return address;
}
