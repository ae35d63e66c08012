#include "renderer/gl/parameters.h"

#include "base/color.h"

// The shader reads a texture from its levels on, as it lies in memory.
enum { HEADER_WORDS = TEXTURE_MAX_LEVELS * 3 };
_Static_assert(offsetof(Texture, texels) - offsetof(Texture, levels) == 45 * sizeof(uint32_t),
               "HEADER_WORDS in shaders/common.glsl");

static uint32_t look_flags(const Item *item) {
    static const uint32_t SHAPES[] = {[SHAPE_DISC] = FLAG_ROUND,
                                      [SHAPE_SPHERE] = FLAG_ROUND | FLAG_SPHERE,
                                      [SHAPE_GLOW] = FLAG_ROUND | FLAG_GLOW};
    static const uint32_t FILLS[] = {
        [FILL_WHITE] = FLAG_WHITE, [FILL_CORNER] = FLAG_WHITE | FLAG_CORNER};
    const Style *style = &item->now.sprites->style;
    const Texture *texture = item->now.texture;
    uint32_t flags = texture ? FLAG_TEXTURED | FILLS[style->fill] : SHAPES[style->shape];
    return flags | (texture && texture->nearest ? FLAG_NEAREST : 0) |
           (item->now.size_px ? FLAG_SIZE_PX : 0) | (item->tilted ? FLAG_TILTED : 0) |
           (style->fade ? FLAG_FADE : 0) | (style->loop ? FLAG_LOOP : 0);
}

static void set_place(Parameters *out, const Span *span, const Recipe *recipe) {
    const Item *item = span->item;
    const Instant *now = &item->now;
    double seconds = now->time - recipe->then.time;
    bool tweened = sprites_tween(now->sprites, TWEEN_ROWS);
    out->seconds = (float)seconds;
    out->travel = (float)(tweened ? now->progress - recipe->then.progress : seconds);
    for (int i = 0; i < 3; i++) {
        // Acceleration moves every row alike, which is the same as moving the pivot back.
        double fall = tweened ? 0 : now->sprites->style.acceleration[i] * seconds * seconds / 2;
        double pivot = span->pivot[i] - recipe->origin[i] - fall;
        out->pivot[i] = (float)pivot;
        out->pivot_low[i] = (float)(pivot - out->pivot[i]);
        memcpy(out->matrix[i], item->matrix[i], sizeof item->matrix[i]);
        out->matrix[i][3] = span->offset[i];
        out->right[i] = item->right[i];
        out->up[i] = item->up[i];
    }
}

// What all rows share is worked out here, from the first.
static void set_form(Parameters *out, const Span *span, const Recipe *recipe) {
    const Instant *now = &span->item->now;
    const Sprites *sprites = now->sprites;
    for (int i = 0; i < 2; i++) {
        double size = sprites->widths[COLUMN_SIZE] ? 1 : now->size[i];
        out->size[i] = (float)(size * span->item->size_scale);
        out->shift[i] = 1 - 2 * (float)sprites->style.anchor[i];
    }
    double angle = sprites->widths[COLUMN_ROTATION] ? 0 : now->angle, life = 1;
    if (!recipe->angles)
        instant_angles(now, span->first, 1, &angle);
    out->angle = small_angle(angle);
    if (!recipe->lives && sprites_expire(sprites))
        instant_lives(now, span->first, 1, &life);
    uint32_t alpha = color_byte(sprites->style.fade ? life : life > 0);
    out->tint = color_product(span->item->tint, alpha << 24 | ~COLOR_ALPHA);
}

// Generations never repeat, so one names both a piece and its content.
static bool place_words(Heap *heap, uint64_t generation, const void *words, size_t count,
                        uint32_t *address) {
    Place place;
    if (!heap_place(heap, generation, generation, count, &place))
        return false;
    if (place.stale)
        heap_write(heap, place.address, count, words);
    *address = place.address;
    return true;
}

static bool set_sheet(Parameters *out, const Span *span, const Recipe *recipe, Heap *sheets) {
    const Instant *now = &span->item->now;
    const Texture *texture = now->texture;
    const List *sequence = now->sprites->style.sequence;
    double phase = now->sprites->style.fps * (now->time - recipe->then.time);
    if (!recipe->phases)
        instant_phases(now, span->first, 1, &phase);
    split_phase(now, phase, &out->step, &out->fraction);
    out->steps = instant_step_count(now);
    out->frame_texels = (uint32_t)texture->frame_texels;
    out->frame_count = (uint32_t)texture->frame_count;
    out->levels[0] = texture->levels->width;
    out->levels[1] = texture->levels->height;
    out->levels[2] = texture->level_count - 1;
    out->sequence = UINT32_MAX;
    return place_words(sheets, texture->generation, texture->levels,
                       HEADER_WORDS + texture->frame_texels * out->frame_count, &out->sheet) &&
           (!sequence || place_words(sheets, sequence->generation, sequence->items, sequence->count,
                                     &out->sequence));
}

static bool place_records(Parameters *out, const Span *span, const Recipe *recipe, Heap *records) {
    const uint64_t name[] = {span->item->now.sprites->serial, span->first};
    size_t size = records_size(recipe, span);
    Place place;
    if (!heap_place(records, hash_bytes(0, name, sizeof name), recipe->content, size, &place))
        return false;
    out->address = place.address;
    out->lows = place.address + (uint32_t)(span->rows * recipe_stride(recipe));
    Texel *texels = place.stale ? heap_stage(records, place.address, size) : NULL;
    if (texels)
        records_bake(recipe, span, texels);
    return texels || !place.stale;
}

static bool fill_round(Parameters *parameters, const Plan *plan, Caches *caches) {
    heap_begin(&caches->records);
    heap_begin(&caches->sheets);
    for (size_t i = 0; i < plan->spans.count; i++) {
        const Span *span = &plan->spans.items[i];
        Parameters *out = &parameters[i];
        Recipe recipe;
        recipe_init(&recipe, span);
        *out = (Parameters){.flags = recipe.extras | look_flags(span->item) |
                                     span->item->rank << RANK_SHIFT,
                            .steps = 1,
                            .frame_count = 1};
        set_place(out, span, &recipe);
        set_form(out, span, &recipe);
        if (!place_records(out, span, &recipe, &caches->records) ||
            (span->item->now.texture && !set_sheet(out, span, &recipe, &caches->sheets)))
            return false;
    }
    heap_end(&caches->records);
    heap_end(&caches->sheets);
    return true;
}

bool parameters_fill(Parameters *parameters, const Plan *plan, Caches *caches) {
    if (!fill_round(parameters, plan, caches))
        return false;
    if (!heap_overfull(&caches->records) && !heap_overfull(&caches->sheets))
        return true;
    return heap_make_room(&caches->records) && heap_make_room(&caches->sheets) &&
           fill_round(parameters, plan, caches);
}
