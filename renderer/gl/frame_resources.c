#include "renderer/gl/frame_resources.h"

#include "renderer/effects/shadows/shadow_formula.h"
#include "renderer/gl/item_records.h"
#include "renderer/gl/programs.h"
#include "renderer/primitives/object_bounds.h"

#include <stdio.h>

enum { SPAN_TEXELS = sizeof(SpanRecord) / sizeof(Texel) };
// The texture units that a shader stage keeps for samplers other than the columns' pages.
enum { RESERVED_UNITS = 4 };

void resources_init(FrameResources *resources, const GlDevice *device) {
    *resources = (FrameResources){0};
    cache_init(&resources->uploader.columns,
               MIN(device->texture_units - RESERVED_UNITS, MOST_PAGES));
    cache_init(&resources->uploader.assets, 1);
}

void resources_clear(FrameResources *resources, GlDevice *device) {
    cache_clear(&resources->uploader.columns, device);
    cache_clear(&resources->uploader.assets, device);
    DYN_ARRAY_FINISH(&resources->uploader.table);
    DYN_ARRAY_FINISH(&resources->requirements);
}

static SpanRecord *span_record(const FrameResources *resources, const Plan *plan, size_t span) {
    span += resources->first_span[plan->target];
    return (SpanRecord *)(resources->uploader.table.items + span * SPAN_TEXELS);
}

static double pixel_bound(const Span *span, Features features) {
    const Item *item = span->item;
    const View *view = item->view;
    if (item->part != PART_ROWS)
        return INFINITY;
    Reach reach = item->kind->reach(&item->now, item->part, span->first / BLOCK_ROWS);
    double ahead[3];
    add3(reach.ahead.max, reach.ahead.min, -1, ahead);
    double extent = (2 * reach.radius + length3(ahead) * MAX(view->stretch, 1)) *
                    fabs(item->now.scale) / view->unit;
    double pixels = extent * view->focal;
    if (extent > 0 && !view->orthographic) {
        // Perspective stretches what has depth at the picture's edge.
        double slope = hypot(view->center[0], view->center[1]) / view->focal;
        double stretch = features & FEATURE_PIXEL_DEPTH ? 1 + slope * slope : 1;
        double nearest = span_depths(span).min - extent;
        pixels = nearest > 0 ? pixels * stretch / nearest : INFINITY;
    }
    return pixels + 2 * reach.pixels * item->pixel + 1 + item->supersample;
}

// Links and trails may read any row, so they have the records of all blocks in turn.
static int32_t upload_all_blocks(Uploader *uploader, const Item *item) {
    int32_t address = (int32_t)uploader->table.count;
    for (size_t block = 0; block < blocks_for(item->now.sprites->count); block++)
        upload_block(uploader, item, block);
    return address;
}

static Features span_features(const Span *span) {
    const Chunk *positions =
        sprites_chunk(span->item->now.sprites, COLUMN_POSITION,
                      part_follows_rows(span->item->part) ? span_first_row(span) : 0);
    Features features = positions && positions->type == CHUNK_F4 ? 0 : FEATURE_DOUBLES;
    return features | (span->planes ? FEATURE_CLIPS | FEATURE_DOUBLES : 0);
}

static void upload_view(FrameResources *resources, const Plan *plan) {
    Uploader *uploader = &resources->uploader;
    SpanRecord record = {0};
    UploadedItem uploaded = {0};
    SpanRequirements *requirements = resources->requirements.items;
    for (size_t i = 0; i < plan->spans.count && !uploader->failed; i++) {
        const Span *span = &plan->spans.items[i];
        bool starts_item = !i || span->item != span[-1].item;
        if (i + 4 < plan->spans.count) {
            prefetch((uintptr_t)span[4].item, sizeof(Item));
            sprites_prefetch(span[1].item->now.sprites, span[2].item->now.sprites,
                             span[3].item->now.sprites);
        }
        if (starts_item)
            uploaded = upload_item(uploader, span);
        const Part part = span->item->part;
        const size_t block = part_follows_rows(part) ? span_first_row(span) / BLOCK_ROWS : 0;
        if (part_follows_rows(part))
            record.block = upload_block(uploader, span->item, block);
        else if (starts_item)
            record.block = upload_all_blocks(uploader, span->item);
        record.first_sprite += (uint32_t)record.count;
        record.count = (int32_t)span->rows;
        record.item = uploaded.address;
        const size_t per_row = elements_per_row(span->item->now.sprites, part);
        record.first = (int32_t)(span->first - block * BLOCK_ROWS * per_row);
        record.planes = span->planes;
        for (int j = 0; j < 3; j++) {
            record.offset[j] = span->offset[j];
            record.pivot[j] = span->pivot[j];
            record.near_pivot[j] = (float)span->pivot[j];
        }
        *span_record(resources, plan, i) = record;
        requirements[resources->first_span[plan->target] + i] = (SpanRequirements){
            uploaded.features | span_features(span), (float)pixel_bound(span, uploaded.features)};
    }
}

// All views are one round of the caches, so that they share entries and none evicts another's.
static bool upload_frame(FrameResources *resources, const Plan *plan) {
    Uploader *uploader = &resources->uploader;
    uploader->table.count = resources->requirements.count * SPAN_TEXELS;
    cache_begin(&uploader->columns);
    cache_begin(&uploader->assets);
    for (size_t i = 0; i <= plan->target; i++)
        upload_view(resources, plan_for_target(plan, i));
    cache_end(&uploader->columns);
    cache_end(&uploader->assets);
    return !uploader->failed;
}

bool resources_fill(FrameResources *resources, GlDevice *device, const Plan *plan) {
    Uploader *uploader = &resources->uploader;
    uploader->failed = false;
    uploader->columns.sent_bytes = 0;
    size_t spans = 0;
    for (size_t i = 0; i <= plan->target; i++) {
        resources->first_span[i] = spans;
        spans += plan_for_target(plan, i)->spans.count;
    }
    if (!DYN_ARRAY_RESERVE(&uploader->table, spans * SPAN_TEXELS) ||
        !DYN_ARRAY_RESERVE(&resources->requirements, spans))
        return false;
    resources->requirements.count = spans;
    if (!upload_frame(resources, plan))
        return false;
    if ((cache_overfull(&uploader->columns) || cache_overfull(&uploader->assets)) &&
        !(cache_make_room(&uploader->assets, device) &&
          cache_make_room(&uploader->columns, device) && upload_frame(resources, plan)))
        return false;
    size_t bytes = uploader->table.count * sizeof(Texel);
    if (!buffer_reserve(device, &resources->table, GL_RGBA32UI, bytes))
        return false;
    buffer_write(&resources->table, 0, bytes, uploader->table.items);
    return device_check(device);
}

enum { MAP_VECTORS = 5 };
_Static_assert(sizeof(ShadowMap) == MAP_VECTORS * sizeof(float[4]) && MAX_VIEWS == 4,
               "see shadow_lookup.glsl");

bool resources_copy_shadow_maps(FrameResources *resources, GlDevice *device,
                                const RenderTarget *targets, const Plan *plan) {
    GlTexture *atlas = &resources->shadow_atlas;
    if (!plan->target) {
        gl_texture_release(device, atlas);
        return true;
    }
    int width = 0, height = 0;
    for (size_t i = 0; i < plan->target; i++) {
        width = MAX(width, plan->inputs[i].width);
        height += plan->inputs[i].height;
    }
    if (!gl_texture_reserve(device, atlas, GL_R32F, width, height))
        return false;
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, atlas->name);
    for (int i = 0, top = 0; i < (int)plan->target; top += plan->inputs[i++].height) {
        const GlTexture *map = &targets[i].distance;
        bind_framebuffer(map, NULL);
        glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, top, 0, 0, map->width, map->height);
    }
    glBindTexture(GL_TEXTURE_2D, 0);
    return true;
}

// Gives the current program what shadow_lookup.glsl reads.
static void bind_shadow_maps(const GlTexture *atlas, GlDevice *device, const Plan *plan) {
    ShadowMap maps[MAX_VIEWS - 1] = {0};
    for (int i = 0, top = 0; i < (int)plan->target; top += plan->inputs[i++].height) {
        maps[i] = plan->shadow_maps[i];
        maps[i].first_row = (float)top;
    }
    program_texture(device, "shadow_atlas", atlas);
    program_vectors(device, "shadow_maps", (const float *)maps, COUNT_OF(maps) * MAP_VECTORS);
    program_int(device, "shadow_map_count", plan->target);
    program_float(device, "shadow_strength", plan->frame->setting.shadows);
}

void batch_extend(Batch *batch, const FrameResources *resources) {
    size_t span = batch->first_span + batch->span_count++;
    if (batch->plan->spans.items[span].item != batch_item(batch))
        batch->features |= FEATURE_ITEMS;
    batch->sprites += batch->plan->spans.items[span].rows;
    const SpanRequirements *requirements = span_requirements(resources, batch->plan, span);
    batch->features |= requirements->features;
    if (!(requirements->pixels <= batch->pixels))
        batch->pixels = requirements->pixels;
}

Batch batch_of(const FrameResources *resources, const Plan *plan, size_t first, size_t end) {
    Batch batch = {.plan = plan, .first_span = first};
    while (batch.span_count < end - first)
        batch_extend(&batch, resources);
    return batch;
}

static void set_batch(const FrameResources *resources, const GlDevice *device, const Batch *batch) {
    const Item *item = batch_item(batch);
    const View *view = item->view;
    const size_t first_span = resources->first_span[batch->plan->target] + batch->first_span;
    const SpanRecord *span = span_record(resources, batch->plan, batch->first_span);
    BatchRecord record = {.center = {(float)view->center[0], (float)view->center[1]},
                          .focal = (float)view->focal,
                          .per_focal = 1 / (float)view->focal,
                          .supersample = (float)item->supersample,
                          .perspective = view->orthographic ? 0 : 1,
                          .blend = (int32_t)item->blend,
                          .rank_mask = item->rank_mask,
                          .first_span = (int32_t)first_span,
                          .span_count = (int32_t)batch->span_count,
                          .first_sprite = span->first_sprite,
                          .sprite_count = (int32_t)batch->sprites,
                          .instance_size = (int32_t)batch_instance_size(batch),
                          .page_shift = resources->uploader.columns.layout.page_shift};
    memcpy(record.toward_light, item->light.toward, sizeof record.toward_light);
    memcpy(record.halfway, item->light.halfway, sizeof record.halfway);
    memcpy(record.pixel_scale, view->pixel_scale, sizeof record.pixel_scale);
    program_record(device, "batch_texels", &record, sizeof record);
}

static void bind_pages(GlDevice *device, const BufferCache *columns, int page_count) {
    for (int i = 0; i < page_count; i++) {
        char name[24];
        (void)snprintf(name, sizeof name, "pages[%d]", i);
        program_buffer_texture(device, name, &columns->pages[i]);
    }
    if (cache_paged(columns)) {
        program_int(device, "texel_shift", (size_t)columns->layout.texel_shift);
        program_int(device, "address_shift", (size_t)columns->layout.address_shift);
    }
}

bool resources_use(const FrameResources *resources, GlDevice *device, const char *first,
                   const char *second, const Batch *batch, Features features) {
    const Uploader *uploader = &resources->uploader;
    const int page_count = MAX(uploader->columns.layout.page_count, 1);
    features |= cache_paged(&uploader->columns) ? FEATURE_PAGES : 0;
    if (!program_use(device, (Program){first, second, features, page_count, 0}))
        return false;
    set_batch(resources, device, batch);
    program_buffer_texture(device, "table", &resources->table);
    program_buffer_texture(device, "assets", &uploader->assets.pages[0]);
    if (features & FEATURE_SHADOWS)
        bind_shadow_maps(&resources->shadow_atlas, device, batch->plan);
    bind_pages(device, &uploader->columns, page_count);
    const SpanRecord *span = span_record(resources, batch->plan, batch->first_span);
    const ItemRecord *item = (const ItemRecord *)(uploader->table.items + span->item);
    if (item->timing)
        program_record(device, "timing_texels", uploader->table.items + item->timing,
                       sizeof(TimingRecord));
    program_record(device, "item_texels", item, sizeof *item);
    program_record(device, "span_texels", span, sizeof *span);
    program_record(device, "block_texels", uploader->table.items + span->block,
                   sizeof(BlockRecord));
    return true;
}
