#include "renderer/gl/item_records.h"

#include "renderer/frame/sprite_pose.h"
#include "renderer/gl/optional_records.h"
#include "renderer/model/color_scale.h"
#include "renderer/primitives/kind.h"
#include "renderer/primitives/segment/endpoints.h"

// A record on its way to the GPU.
typedef struct ItemBuilder {
    ItemRecord record;
    Features features;
    Uploader *uploader;
    const Item *item;
    const AnimatedObject *now;
    const Sprites *sprites;
} ItemBuilder;

static void need_if(ItemBuilder *builder, bool needed, unsigned flags, Features features) {
    builder->record.flags |= needed ? flags : 0;
    builder->features |= needed ? features : 0;
}

// Kinds of one name share a shader.
static uint32_t kind_number(const Kind *kind) {
    int number = 0;
    while (kind_at(number) != kind && strcmp(kind_at(number)->name, kind->name) != 0)
        number++;
    return (uint32_t)number;
}

Features general_features(Features features) {
    const Features tweens = FEATURE_TWEENS | FEATURE_TIMERS;
    const bool mixed = __builtin_popcountll(features >> FEATURE_BIT_COUNT) > 1;
    for (int i = 0; mixed && kind_at(i); i++)
        if (strcmp(kind_at(i)->name, "triangle") != 0) // it is slow to compile, and seldom needed
            features |= FEATURE_OF_KIND(kind_number(kind_at(i)));
    return features | FEATURES_GENERAL | (features & tweens ? tweens : 0);
}

static void set_shape_flags(ItemBuilder *builder) {
    static const struct {
        unsigned flags;
        Features features;
    } SHAPE_FLAGS[] = {
        [SHAPE_DISC] = {FLAG_ROUND, 0},
        [SHAPE_SQUARE] = {0, 0},
        [SHAPE_SPHERE] = {FLAG_ROUND | FLAG_LIT, FEATURE_SHADING | FEATURE_PIXEL_DEPTH},
        [SHAPE_GLOW] = {FLAG_ROUND | FLAG_SOFT, FEATURE_SHADING},
        [SHAPE_LINE] = {0, FEATURE_PIXEL_DEPTH},
        [SHAPE_ROD] = {FLAG_LIT, FEATURE_SHADING | FEATURE_PIXEL_DEPTH},
        [SHAPE_ARROW] = {FLAG_LIT | FLAG_ARROW, FEATURE_SHADING | FEATURE_PIXEL_DEPTH},
        [SHAPE_ELLIPSOID] = {FLAG_LIT, FEATURE_SHADING | FEATURE_PIXEL_DEPTH | FEATURE_TURNS},
        [SHAPE_LIQUID] = {FLAG_ROUND | FLAG_LIQUID, FEATURE_PIXEL_DEPTH},
    };
    const Item *item = builder->item;
    const Style *style = &builder->sprites->style;
    const bool rows = item->part == PART_ROWS;
    const bool triangles = part_is_triangles(item->part);
    Shape shape = triangles ? SHAPE_ROD // lit alike
                  : rows    ? item_row_shape(item)
                            : segment_shape(builder->sprites, item->part);
    builder->record.shape = (int32_t)shape;
    shape = shape_has_axes(shape) ? SHAPE_ELLIPSOID : shape;
    need_if(builder, !rows || animated_shows_shape(builder->now), SHAPE_FLAGS[shape].flags,
            SHAPE_FLAGS[shape].features);
    need_if(builder, item->part == PART_LINKS, FLAG_ROUND, 0);
    need_if(builder, rows && builder->sprites->derived.text_layout, FLAG_SOFT, FEATURE_SHADING);
    need_if(builder, rows && item->tilted, FLAG_TILTED, FEATURE_TILTS | FEATURE_PIXEL_DEPTH);
    need_if(builder,
            triangles ? builder->now->size_px : segment_in_pixels(builder->now, item->part),
            FLAG_SIZE_PX, 0);
    builder->features |= item->blend == BLEND_OPAQUE ? FEATURE_COVERS : FEATURE_BLENDS;
    need_if(builder, item->light.stage == LIGHT_NEVER, FLAG_CASTS, 0);
    need_if(builder, item->light.stage == LIGHT_DEFERRED, FLAG_SHADOWED, FEATURE_SHADOWS);
    need_if(builder, item->peeled, FLAG_PEELED, 0);
    need_if(builder, style->fade, FLAG_FADE, 0);
    need_if(builder, item->own_colors, FLAG_OWN_COLORS, 0);
    need_if(builder, item->counted && rows, FLAG_COUNTED, 0);
}

static void set_geometry(ItemBuilder *builder) {
    const AnimatedObject *now = builder->now;
    const Style *style = &builder->sprites->style;
    const uint8_t *widths = builder->sprites->widths;
    const double scale = builder->item->size_scale;
    const bool picture = animated_shows_picture(now);
    ItemRecord *record = &builder->record;
    memcpy(record->matrix, builder->item->matrix, sizeof record->matrix);
    for (int i = 0; i < 2; i++) {
        record->size[i] = (float)(now->size[i] * scale);
        record->shift[i] = 1 - 2 * (float)style->anchor[i];
    }
    record->size[2] = (float)(now->depth * scale);
    record->size_factor = split_factor(scale, &record->size_shift);
    record->size_count = widths[COLUMN_SIZE];
    record->aspect = (float)now->aspect;
    record->mirror[0] = picture && style->mirror_x ? -1 : 1;
    record->mirror[1] = picture && style->mirror_y ? -1 : 1;
    need_if(builder, widths[COLUMN_SIZE], 0, FEATURE_SIZES);
    need_if(builder,
            widths[COLUMN_DIRECTION] || widths[COLUMN_ORIENTATION] || widths[COLUMN_OPACITY] ||
                widths[COLUMN_MIRROR_X] || widths[COLUMN_MIRROR_Y],
            0, FEATURE_RARE_COLUMNS);
}

// Those of the style's colour map, or of the palette if one is given.
static int32_t upload_colors(ItemBuilder *builder, const List *palette) {
    const Style *style = &builder->sprites->style;
    const List *list = palette ? palette : style->colors;
    if (list)
        return upload_asset(builder->uploader, list->generation, list->items, list->count);
    // Generations count up from 0, so the named maps can count down.
    return upload_asset(builder->uploader, UINT64_MAX - (uint64_t)style->colormap,
                        NAMED_COLORMAPS[style->colormap], COLORMAP_NAMED_SIZE);
}

static int32_t upload_value_scale(ItemBuilder *builder, const Texture *texture) {
    ValueScale scale = texture_value_scale(texture, &builder->sprites->style);
    ValueScaleRecord record = {0};
    scale.colors = upload_colors(builder, NULL);
    memcpy(&record, &scale, sizeof scale);
    builder->features |= FEATURE_VALUE_TEXTURES;
    return upload_record(builder->uploader, &record, sizeof record);
}

static void set_texture(ItemBuilder *builder, const Texture *texture) {
    // The shader reads a texture from its levels on, as it lies in memory.
    const size_t header =
        (offsetof(Texture, texels) - offsetof(Texture, levels)) / sizeof(uint32_t);
    const size_t words = header + texture->frame_texels * (size_t)texture->frame_count;
    const Style *style = &builder->sprites->style;
    const List *sequence = style->sequence;
    ItemRecord *record = &builder->record;
    const MipLevel *levels = texture_levels(texture, builder->item->blend == BLEND_OPAQUE);
    const int32_t start =
        upload_asset(builder->uploader, texture->generation, texture->levels, words);
    record->levels =
        start + (int32_t)(((uintptr_t)levels - (uintptr_t)texture->levels) / sizeof(uint32_t));
    record->texels = start + (int32_t)header;
    record->frame_texels = (int32_t)texture->frame_texels;
    record->frame_count = texture->frame_count;
    record->frame_size[0] = texture->levels->width;
    record->frame_size[1] = texture->levels->height;
    record->last_level = texture->level_count - 1;
    record->steps = (int32_t)animated_step_count(builder->now);
    record->sequence = sequence ? upload_asset(builder->uploader, sequence->generation,
                                               sequence->items, sequence->count)
                                : -1;
    record->value_scale = texture->has_values ? upload_value_scale(builder, texture) : -1;
    need_if(builder, true, FLAG_TEXTURED, FEATURE_TEXTURES);
    need_if(builder, texture->nearest, FLAG_NEAREST, 0);
    need_if(builder, style->fill != FILL_TEXTURE, FLAG_WHITE, 0);
    need_if(builder, style->fill == FILL_CORNER, FLAG_CORNER, 0);
    need_if(builder, style->loop, FLAG_LOOP, 0);
}

// The values are the rows', or else the elements' own.
static void set_coloring(ItemBuilder *builder, bool of_rows) {
    const Sprites *sprites = builder->sprites;
    const ColorScale coloring =
        of_rows ? sprites_color_scale(sprites) : sprites_number_scale(sprites);
    const Ramp ramp = color_scale_ramp(&coloring);
    ItemRecord *record = &builder->record;
    record->colors = upload_colors(builder, of_rows ? sprites->derived.palette : NULL);
    record->color_count = (int32_t)coloring.color_count;
    record->ramp_start = coloring.range[0]; // the shader takes the logarithm of a ratio to this
    record->ramp_factor = coloring.log ? (float)MIN(ramp.factor, 1e30)
                                       : split_factor(ramp.factor, &record->ramp_shift);
    record->ramp_middle = (float)ramp.middle;
    record->extremes = coloring.extremes ? (int32_t)builder->uploader->table.count : -1;
    for (int of_floats = 0; coloring.extremes && of_floats < 2; of_floats++) {
        RangeLimits limits = color_scale_limits(&coloring, of_floats);
        ExtremesRecord extremes = {limits.low, limits.high, limits.below, limits.above,
                                   coloring.extremes[EXTREME_BAD]};
        upload_record(builder->uploader, &extremes, sizeof extremes);
    }
    need_if(builder, true, of_rows ? FLAG_VALUES : 0, FEATURE_VALUES);
    need_if(builder, coloring.log, FLAG_LOG, 0);
    need_if(builder, coloring.categories, FLAG_CATEGORIES, 0);
}

static void set_filters(ItemBuilder *builder) {
    const RowFilter *row_filter = builder->sprites->derived.row_filter;
    builder->record.test_count = (int32_t)item_test_count(builder->item);
    builder->record.tests = (int32_t)builder->uploader->table.count;
    for (size_t i = 0; i < item_test_count(builder->item); i++) {
        const RowTest *test = &row_filter->tests[i];
        uint64_t name = hash_bytes(row_filter->generation, &i, sizeof i);
        size_t words = test->count * sizeof(Interval) / sizeof(uint32_t);
        TestRecord record = {.intervals =
                                 upload_asset(builder->uploader, name, test->intervals, words),
                             .count = (int32_t)test->count,
                             .negated = test->negated};
        upload_record(builder->uploader, &record, sizeof record);
        builder->features |= FEATURE_TESTS;
    }
    builder->record.planes = (int32_t)builder->uploader->table.count;
    for (int i = 0; i < builder->item->setting->plane_count; i++) {
        PlaneRecord record;
        item_plane(builder->item, i, record.terms);
        upload_record(builder->uploader, &record, sizeof record);
    }
}

static bool has_own_clocks(const AnimatedObject *now) {
    const Sprites *sprites = now->sprites;
    const uint8_t *widths = sprites->widths;
    bool framed = widths[COLUMN_FRAME] || widths[COLUMN_PLAYED] ||
                  (widths[COLUMN_FRAMED] && sprites->style.fps != 0);
    return widths[COLUMN_ROTATION] || sprites_turn_apart(sprites) || (now->texture && framed) ||
           (sprites_expire(sprites) && (widths[COLUMN_LIFETIME] || widths[COLUMN_BORN]));
}

// What all rows share is worked out from the first.
static void set_shared_clocks(ItemBuilder *builder) {
    const AnimatedObject *now = builder->now;
    double angle = 0, phase = 0, life = 1;
    if (item_rotates(builder->item))
        animated_angles(now, 0, 1, &angle);
    if (sprites_expire(builder->sprites))
        animated_lives(now, 0, 1, &life);
    if (now->texture) {
        animated_phases(now, 0, 1, &phase);
        builder->record.step = animated_frame(now, phase);
        builder->record.sequence = -1;
    }
    builder->record.angle = (float)(fabs(angle) > PI ? fmod(angle, 2 * PI) : angle);
    builder->record.life = (float)life;
}

static void set_timing(ItemBuilder *builder) {
    const AnimatedObject *now = builder->now;
    const Sprites *sprites = builder->sprites;
    bool tweens = any_rows_tween(sprites), own_clocks = has_own_clocks(now);
    bool moves = !builder->item->still && !item_has_arrived(builder->item);
    for (TweenKey key = 0; tweens && key < ROW_TWEEN_COUNT; key++) {
        need_if(builder, key != TWEEN_ROW_POSITION && rows_tween(sprites, key), 0, FEATURE_TWEENS);
        need_if(builder, sprites_has(sprites, tween_timers(key)), 0, FEATURE_TIMERS);
    }
    need_if(builder, !builder->item->still, 0, FEATURE_DOUBLES);
    need_if(builder, moves, FLAG_MOVES, FEATURE_MOTION);
    need_if(builder, own_clocks, FLAG_CLOCKS, FEATURE_CLOCKS);
    const uint8_t *widths = sprites->widths;
    bool epochs = widths[COLUMN_TURNED] || widths[COLUMN_FRAMED] || widths[COLUMN_PLAYED] ||
                  widths[COLUMN_BORN];
    need_if(builder, own_clocks && (epochs || sprites_turn_apart(sprites)), 0, FEATURE_EPOCHS);
    need_if(builder, item_rotates(builder->item), 0, FEATURE_TURNS);
    if (!own_clocks)
        set_shared_clocks(builder);
    if (moves || tweens || own_clocks)
        builder->record.timing = upload_timing(builder->uploader, now, builder->record.steps);
}

static void set_facing(ItemBuilder *builder) {
    const Sprites *sprites = builder->sprites;
    const Billboard billboard = (Billboard)sprites->style.billboard;
    builder->record.facing = upload_facing(builder->uploader, builder->item);
    need_if(builder, billboard == BILLBOARD_DIRECTION, FLAG_POINTED, 0);
    need_if(builder, billboard == BILLBOARD_NONE && sprites->widths[COLUMN_ORIENTATION],
            FLAG_ORIENTED, 0);
}

// What its elements need beyond their rows' poses.
static void set_part(ItemBuilder *builder, const Span *span) {
    const Part part = builder->item->part;
    ItemRecord *record = &builder->record;
    // Only what has depth can point anywhere.
    if (part_follows_rows(part) && builder->features & FEATURE_PIXEL_DEPTH)
        set_facing(builder);
    if (part == PART_MESH)
        record->triangles = upload_mesh(builder->uploader, builder->item);
    else if (part == PART_FACES)
        record->triangles = upload_faces(builder->uploader, span, record->colors);
    else if (part != PART_ROWS)
        record->joins = upload_joins(builder->uploader, builder->item);
    need_if(builder, !part_follows_rows(part), 0, FEATURE_LINKS | FEATURE_DOUBLES);
}

UploadedItem upload_item(Uploader *uploader, const Span *span) {
    const Item *item = span->item;
    const Sprites *sprites = item->now.sprites;
    ItemBuilder builder = {.record = {.kind_number = kind_number(item->kind),
                                      .rank = item->rank,
                                      .tint = item->tint,
                                      .opacity = item->opacity,
                                      .gloss = item->light.gloss,
                                      .part = (int32_t)item->part,
                                      .steps = 1},
                           .uploader = uploader,
                           .item = item,
                           .now = &item->now,
                           .sprites = sprites};
    builder.features = FEATURE_TABLE | FEATURE_OF_KIND(builder.record.kind_number);
    set_shape_flags(&builder);
    set_geometry(&builder);
    if (item->now.texture && item->part == PART_ROWS)
        set_texture(&builder, item->now.texture);
    if (item->own_colors && sprites_have_values(sprites))
        set_coloring(&builder, true);
    else if (part_maps_values(sprites, item->part))
        set_coloring(&builder, false);
    if (item->part == PART_ROWS && sprites->derived.text_layout)
        builder.record.text_layout = upload_text_layout(uploader, sprites->derived.text_layout);
    set_filters(&builder);
    set_timing(&builder);
    set_part(&builder, span);
    return (UploadedItem){upload_record(uploader, &builder.record, sizeof builder.record),
                          builder.features};
}
