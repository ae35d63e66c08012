#include "renderer/primitives/segment/endpoints.h"

#include "base/color.h"
#include "renderer/frame/alpha_depth_plan.h"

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

static void find_links(Ends *ends, const Span *span, size_t first, size_t count) {
    const Joint *table = span->item->prepared;
    const uint32_t least = span->item->blend == BLEND_OPAQUE ? 128 : 1;
    uint32_t pairs[RUN_ROWS][2];
    sprites_links(span->item->now.sprites, span->first + first, count, pairs);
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
        ends->color[0][i] = joints[1].color >> 24 >= least ? joints[0].color : 0;
        ends->color[1][i] = joints[1].color;
        ends->emission[i] = (joints[0].emission + joints[1].emission) / 2;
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
    (item->part == PART_LINKS ? find_links : find_trails)(ends, span, first, count);
    const Links *links = &item->now.sprites->links;
    const double per_unit = fabs(item->now.scale) / item->view->unit;
    const float width = (float)(links->size * (links->size_px ? item->pixel : per_unit));
    const float longest = (float)(links->max_length * per_unit) * LENGTH_MARGIN;
    for (size_t i = 0; i < count; i++) {
        float x = ends->end.x[i] - ends->start.x[i], y = ends->end.y[i] - ends->start.y[i],
              z = ends->end.z[i] - ends->start.z[i];
        ends->width[i] = x * x + y * y + z * z > longest * longest ? 0 : width;
    }
}
