#include "renderer/primitives/segment/endpoints.h"

#include "base/color.h"
#include "renderer/frame/alpha_depth_plan.h"
#include "renderer/model/color_scale.h"
#include "renderer/primitives/segment/lattice_formula.h"
#include "renderer/primitives/setup.h"

// Posing a row alone costs about as much as posing this many in a run.
enum { LONE_ROW_COST = 16 };

// A row that links join.
typedef struct Joint {
    float x, y, z;
    uint32_t color;
    float emission;
} Joint;

static void pose_joints(Joint *joints, const Span *span, size_t row, size_t count) {
    Span block = span_of_row(span, row);
    Pose pose;
    pose_place(&pose, &block, row - block.first, count);
    pose_color(&pose, &block, row - block.first, count);
    for (size_t i = 0; i < count; i++)
        joints[i] = (Joint){pose.x[i], pose.y[i], pose.z[i], pose.color[i],
                            span->item->blend == BLEND_ADDITIVE ? pose.emission[i] : 0};
}

void *ends_prepare(const Span *span) {
    const Sprites *sprites = span->item->now.sprites;
    if (span->item->part != PART_LINKS ||
        2 * sprites_link_count(sprites) * LONE_ROW_COST < sprites->count)
        return NULL;
    Joint *joints = mem_alloc(sprites->count * sizeof *joints);
    for (size_t row = 0; joints && row < sprites->count; row += RUN_ROWS)
        pose_joints(joints + row, span, row, run_length(row, sprites->count));
    return joints;
}

// `first` counts the object's links.
static void join_rows(Ends *ends, const Span *span, size_t first, size_t count) {
    const Joint *table = span->item->prepared;
    uint32_t pairs[RUN_ROWS][2];
    sprites_links(span->item->now.sprites, first, count, pairs);
    for (size_t i = 0; i < count; i++) {
        Joint joints[2];
        for (int end = 0; end < 2; end++) {
            Vectors *place = end ? &ends->end : &ends->start;
            if (table)
                joints[end] = table[pairs[i][end]];
            else
                pose_joints(&joints[end], span, pairs[i][end], 1);
            place->x[i] = joints[end].x;
            place->y[i] = joints[end].y;
            place->z[i] = joints[end].z;
        }
        ends->color[0][i] = joints[0].color;
        ends->color[1][i] = joints[1].color;
        ends->emission[i] = (joints[0].emission + joints[1].emission) / 2;
    }
}

static void color_by_values(Ends *ends, const Item *item, size_t first, size_t count) {
    const Sprites *sprites = item->now.sprites;
    const ColorScale coloring = sprites_number_scale(sprites);
    uint32_t colors[RUN_ROWS];
    color_scale_apply(&coloring, sprites->links.elements.values->chunks[first / BLOCK_ROWS],
                      first % BLOCK_ROWS, count, colors);
    for (size_t i = 0; i < count; i++) {
        ends->color[0][i] = color_product(ends->color[0][i], colors[i]);
        ends->color[1][i] = color_product(ends->color[1][i], colors[i]);
        ends->emission[i] *= (float)(colors[i] >> 24) / 255;
    }
}

static void fill_widths(Ends *ends, const Item *item, size_t count) {
    const float width = (float)(item->now.sprites->links.size * joins_width_scale(item));
    for (size_t i = 0; i < count; i++)
        ends->width[i] = width;
}

static void read_widths(Ends *ends, const Item *item, size_t first, size_t count) {
    const double scale = joins_width_scale(item);
    double sizes[RUN_ROWS];
    chunk_read(item->now.sprites->links.elements.sizes->chunks[first / BLOCK_ROWS],
               first % BLOCK_ROWS, count, sizes);
    for (size_t i = 0; i < count; i++)
        ends->width[i] = isfinite(sizes[i]) && sizes[i] > 0 ? (float)(sizes[i] * scale) : 0;
}

static void find_links(Ends *ends, const Span *span, size_t first, size_t count) {
    const Item *item = span->item;
    const Elements *elements = &item->now.sprites->links.elements;
    const uint32_t least = (uint32_t)least_alpha(item->blend == BLEND_OPAQUE);
    join_rows(ends, span, first, count);
    if (elements->values)
        color_by_values(ends, item, first, count);
    if (elements->sizes)
        read_widths(ends, item, first, count);
    else
        fill_widths(ends, item, count);
    for (size_t i = 0; i < count; i++)
        ends->color[0][i] = ends->color[1][i] >> 24 >= least ? ends->color[0][i] : 0;
}

static void hide_long(Ends *ends, const Item *item, size_t count) {
    const double per_unit = fabs(item->now.scale) / item->view->unit;
    const float longest = (float)(item->now.sprites->links.max_length * per_unit) * LENGTH_MARGIN;
    const float per_y = (float)(1 / item->view->stretch);
    for (size_t i = 0; i < count; i++) {
        float x = ends->end.x[i] - ends->start.x[i],
              y = (ends->end.y[i] - ends->start.y[i]) * per_y,
              z = ends->end.z[i] - ends->start.z[i];
        ends->width[i] = x * x + y * y + z * z > longest * longest ? 0 : ends->width[i];
    }
}

static float *vectors_axis(Vectors *vectors, int axis) {
    return axis == 0 ? vectors->x : axis == 1 ? vectors->y : vectors->z;
}

// Moves each link's end to its image that is nearest to the start, and says how far back that is.
static void move_to_nearest_images(Ends *links, Vectors *shifts, const Item *item, size_t count) {
    const ViewLattice cell = item_lattice(item);
    Lattice lattice;
    for (int i = 0; i < 3; i++) {
        lattice.basis[i] = float3_spread(cell.basis[i]);
        lattice.planes[i] = float3_spread(cell.planes[i]);
    }
    for (size_t i = 0; i < count; i += SIMD_WIDTH) {
        Float3 end = float3_load(&links->end, i);
        Float3 way = float3_between(float3_load(&links->start, i), end);
        Float3 shift = nearest_translation(lattice, cell.skewed, way);
        float3_store(shifts, i, shift);
        float3_store(&links->end, i, float3_between(shift, end));
    }
}

static void find_periodic_links(Ends *ends, const Span *span, size_t first, size_t count) {
    const size_t link_count = (first + count + 1) / 2 - first / 2;
    const uint32_t least = (uint32_t)least_alpha(span->item->blend == BLEND_OPAQUE);
    Ends links = {0};
    Vectors shifts;
    find_links(&links, span, first / 2, link_count);
    move_to_nearest_images(&links, &shifts, span->item, link_count);
    hide_long(&links, span->item, link_count);
    for (size_t i = 0; i < count; i++) {
        const size_t link = (first + i) / 2 - first / 2, half = (first + i) % 2;
        const bool crosses = shifts.x[link] != 0 || shifts.y[link] != 0 || shifts.z[link] != 0;
        for (int axis = 0; axis < 3; axis++) {
            const float start = vectors_axis(&links.start, axis)[link];
            const float end = vectors_axis(&links.end, axis)[link];
            const float own = half ? end + vectors_axis(&shifts, axis)[link] : start;
            vectors_axis(&ends->start, axis)[i] = own;
            vectors_axis(&ends->end, axis)[i] =
                crosses ? own + (end - start) * (half ? -0.5F : 0.5F) : end;
        }
        const bool shows = links.color[0][link] >> 24 >= least && (crosses || !half);
        ends->color[0][i] = shows ? links.color[half][link] : 0;
        ends->color[1][i] = crosses ? 0 : links.color[1][link];
        ends->width[i] = links.width[link];
        ends->emission[i] = links.emission[link];
    }
}

static void place_past(Vectors *places, size_t at, const Span *span, size_t age, size_t row,
                       size_t count) {
    double past[RUN_ROWS][3];
    sprites_read_trail(span->item->now.sprites, age, row, count, past);
    pose_points(places->x + at, places->y + at, places->z + at, span, (const UnalignedDouble *)past,
                count);
}

static void copy_places(Vectors *places, size_t at, const Pose *pose, size_t count) {
    memcpy(places->x + at, pose->x, count * sizeof(float));
    memcpy(places->y + at, pose->y, count * sizeof(float));
    memcpy(places->z + at, pose->z, count * sizeof(float));
}

// A trail's elements are every row's newest piece, then every row's next, and so on.
static void find_trails(Ends *ends, const Span *span, size_t first, size_t count) {
    const Sprites *sprites = span->item->now.sprites;
    const bool additive = span->item->blend == BLEND_ADDITIVE;
    for (size_t at = 0, length; at < count; at += length) {
        size_t element = span->first + first + at, age = element / sprites->count,
               row = element % sprites->count;
        Span block = span_of_row(span, row);
        Pose pose;
        length = MIN(count - at, block.first + block.rows - row);
        if (age) {
            place_past(&ends->start, at, span, age - 1, row, length);
        } else {
            pose_place(&pose, &block, row - block.first, length);
            copy_places(&ends->start, at, &pose, length);
        }
        place_past(&ends->end, at, span, age, row, length);
        pose_color(&pose, &block, row - block.first, length);
        double share = trail_share(sprites, age);
        uint32_t fade = additive ? COLOR_WHITE : color_byte(share) << 24 | ~COLOR_ALPHA;
        for (size_t i = 0; i < length; i++) {
            ends->color[0][at + i] = ends->color[1][at + i] = color_product(pose.color[i], fade);
            ends->emission[at + i] = additive ? pose.emission[i] * (float)share : 0;
        }
    }
}

static void find_rows(Ends *ends, const Span *span, size_t first, size_t count) {
    Pose pose;
    pose_place(&pose, span, first, count);
    pose_size_and_color(&pose, span, first, count);
    pose_directions(&ends->end, span, first, count);
    copy_places(&ends->start, 0, &pose, count);
    for (size_t i = 0; i < count; i++) {
        ends->end.x[i] += pose.x[i];
        ends->end.y[i] += pose.y[i];
        ends->end.z[i] += pose.z[i];
        ends->width[i] = pose.width[i];
        ends->color[0][i] = ends->color[1][i] = pose.color[i];
    }
    if (span->item->blend == BLEND_ADDITIVE)
        memcpy(ends->emission, pose.emission, count * sizeof *pose.emission);
}

void ends_find(Ends *ends, const Span *span, size_t first, size_t count) {
    const Item *item = span->item;
    if (item->part == PART_ROWS) {
        find_rows(ends, span, first, count);
        return;
    }
    if (part_is_periodic(item->now.sprites, item->part)) {
        find_periodic_links(ends, span, span->first + first, count);
        return;
    }
    if (item->part == PART_LINKS) {
        find_links(ends, span, span->first + first, count);
    } else {
        find_trails(ends, span, first, count);
        fill_widths(ends, item, count);
    }
    hide_long(ends, item, count);
}
