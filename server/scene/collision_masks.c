// One mask is cut into convex polygons. Each goes to the other's own coordinates, in which that is
// the square from -1 to 1, or the unit circle, with y down.
#include "server/scene/collision_masks.h"

#include "renderer/model/value_texture.h"

#include "base/color.h"
#include "renderer/model/bounds.h"

// An ellipse that meets another stands as a polygon, whose sides lie within 0.03% of its radius.
enum { ELLIPSE_SIDES = 128 };
// So that rounding does not part shapes that touch.
#define SLACK 1e-9

typedef struct Polygon {
    int count;
    double corners[ELLIPSE_SIDES][2];
} Polygon;

// An affine map: `origin` + x * `x` + y * `y`.
typedef struct Map {
    double origin[2], x[2], y[2];
} Map;

static CollisionMask mask_of_shape(const AnimatedObject *now, double alpha) {
    const Shape shape = animated_shows_picture(now)  ? SHAPE_SQUARE
                        : now->sprites->derived.mesh ? SHAPE_DISC
                                                     : now->sprites->style.shape;
    // A glow's alpha is (1 - r^2)^4.
    if (shape == SHAPE_GLOW)
        return (CollisionMask){.kind = alpha > 0.5 ? MASK_ELLIPSE : MASK_EMPTY,
                               .share = (float)sqrt(1 - sqrt(sqrt(0.5 / alpha)))};
    bool round = shape == SHAPE_DISC || shape == SHAPE_SPHERE || shape == SHAPE_LIQUID ||
                 (shape_has_axes(shape) && shape != SHAPE_CUBE);
    return (CollisionMask){.kind = round ? MASK_ELLIPSE : MASK_RECTANGLE, .share = 1};
}

void animated_masks(const AnimatedObject *now, size_t row, size_t count, CollisionMask *masks) {
    const Sprites *sprites = now->sprites;
    const bool own_colors = sprites_have_values(sprites) || sprites_has(sprites, COLUMN_COLOR);
    uint32_t colors[RUN_ROWS];
    uint8_t mirrors[RUN_ROWS];
    double opacities[RUN_ROWS], lives[RUN_ROWS], phases[RUN_ROWS];
    animated_row_colors(now, row, count, colors);
    animated_mirrors(now, row, count, mirrors);
    animated_opacities(now, row, count, opacities);
    animated_lives(now, row, count, lives);
    animated_phases(now, row, count, phases);
    for (size_t i = 0; i < count; i++) {
        double alpha = (own_colors ? (colors[i] >> 24) / 255.0 : now->color[3]) * opacities[i];
        alpha *= sprites->style.fade ? lives[i] : 1;
        if (!(alpha >= 0.5))
            masks[i] = (CollisionMask){.kind = MASK_EMPTY};
        else if (!now->texture)
            masks[i] = mask_of_shape(now, alpha);
        else
            masks[i] = (CollisionMask){MASK_TEXELS, 1,
                                       texture_frame(now->texture, animated_frame(now, phases[i])),
                                       (uint8_t)ceil(127.5 / alpha), mirrors[i]};
    }
}

static double cross2(const double a[2], const double b[2]) {
    return a[0] * b[1] - a[1] * b[0];
}

// From the coordinates of one to those of the other, which must have an area.
static Map map_between(const PlacedMask *from, const PlacedMask *to) {
    const double apart[2] = {from->center[0] - to->center[0], from->center[1] - to->center[1]};
    const double area = cross2(to->right, to->down);
    return (Map){{cross2(apart, to->down) / area, cross2(to->right, apart) / area},
                 {cross2(from->right, to->down) / area, cross2(to->right, from->right) / area},
                 {cross2(from->down, to->down) / area, cross2(to->right, from->down) / area}};
}

static void add_corner(Polygon *polygon, const Map *map, double x, double y) {
    for (int i = 0; i < 2; i++)
        polygon->corners[polygon->count][i] = map->origin[i] + x * map->x[i] + y * map->y[i];
    polygon->count++;
}

static void set_rectangle(Polygon *polygon, const Map *map, Range x, Range y) {
    polygon->count = 0;
    add_corner(polygon, map, x.min, y.min);
    add_corner(polygon, map, x.max, y.min);
    add_corner(polygon, map, x.max, y.max);
    add_corner(polygon, map, x.min, y.max);
}

static bool meets_circle(const Polygon *polygon) {
    int sides = 0; // each has the centre to its left or to its right
    for (int i = 0; i < polygon->count; i++) {
        const double *from = polygon->corners[i], *to = polygon->corners[(i + 1) % polygon->count];
        double way[2] = {to[0] - from[0], to[1] - from[1]};
        double along = -(from[0] * way[0] + from[1] * way[1]) / (way[0] * way[0] + way[1] * way[1]);
        along = CLAMP(along, 0, 1);
        double x = from[0] + way[0] * along, y = from[1] + way[1] * along;
        if (x * x + y * y <= 1 + SLACK)
            return true;
        sides += (cross2(from, to) > 0) - (cross2(from, to) < 0);
    }
    return sides == polygon->count || sides == -polygon->count;
}

// One coordinate of the part of a polygon whose other lies in `band`.
static Range span_within(const Polygon *polygon, int axis, Range band) {
    Range span = {INFINITY, -INFINITY};
    for (int i = 0; i < polygon->count; i++) {
        const double *from = polygon->corners[i], *to = polygon->corners[(i + 1) % polygon->count];
        const double start = from[!axis], rise = to[!axis] - start;
        if (MAX(start, to[!axis]) < band.min - SLACK || MIN(start, to[!axis]) > band.max + SLACK)
            continue;
        for (int end = 0; end < 2; end++) {
            double along = rise == 0 ? end : ((end ? band.max : band.min) - start) / rise;
            double at = from[axis] + (to[axis] - from[axis]) * CLAMP(along, 0, 1);
            span = (Range){MIN(span.min, at), MAX(span.max, at)};
        }
    }
    return span;
}

// The texels from `first` to before `end`, along one side.
typedef struct Texels {
    int first, end;
} Texels;

static Texels texels_touching(Range span, int count) {
    double first = ceil((span.min - SLACK + 1) / 2 * count) - 1;
    double end = floor((span.max + SLACK + 1) / 2 * count) + 1;
    return (Texels){(int)CLAMP(first, 0, count), (int)CLAMP(end, 0, count)};
}

static Range texels_span(int first, int end, int count) {
    return (Range){2.0 * first / count - 1, 2.0 * end / count - 1};
}

// The first texel of these in a row that counts, or that does not.
static int find_texel(const PlacedMask *placed, int y, Texels texels, bool counts) {
    if (placed->texture->has_values) {
        const double *values = value_row(placed->mask->frame, placed->texture->levels, y);
        while (texels.first < texels.end && (bool)isnan(values[texels.first]) == counts)
            texels.first++;
        return texels.first;
    }
    const uint32_t *row = level_row((uint32_t *)placed->mask->frame, placed->texture->levels, y);
    while (texels.first < texels.end &&
           (row[texels.first] >> 24 >= placed->mask->least_alpha) != counts)
        texels.first++;
    return texels.first;
}

static bool meets_texels(const Polygon *polygon, const PlacedMask *placed) {
    const MipLevel *level = placed->texture->levels;
    const Texels rows = texels_touching(span_within(polygon, 1, (Range){-1, 1}), level->height);
    for (int y = rows.first; y < rows.end; y++) {
        Range span = span_within(polygon, 0, texels_span(y, y + 1, level->height));
        Texels texels = texels_touching(span, level->width);
        if (find_texel(placed, y, texels, true) < texels.end)
            return true;
    }
    return false;
}

static bool meets_mask(const Polygon *polygon, const PlacedMask *placed) {
    return placed->mask->kind == MASK_ELLIPSE ? meets_circle(polygon)
                                              : meets_texels(polygon, placed);
}

// Tries each run of a's texels that lies in b's rectangle.
static bool texels_meet(const PlacedMask *a, const PlacedMask *b, const atomic_bool *cancelled) {
    const MipLevel *level = a->texture->levels;
    const Map there = map_between(a, b), back = map_between(b, a);
    Polygon outline, run;
    set_rectangle(&outline, &back, (Range){-1, 1}, (Range){-1, 1});
    const Texels rows = texels_touching(span_within(&outline, 1, (Range){-1, 1}), level->height);
    for (int y = rows.first; y < rows.end && !is_cancelled(cancelled); y++) {
        const Range band = texels_span(y, y + 1, level->height);
        Texels left = texels_touching(span_within(&outline, 0, band), level->width);
        while ((left.first = find_texel(a, y, left, true)) < left.end) {
            int end = find_texel(a, y, left, false);
            set_rectangle(&run, &there, texels_span(left.first, end, level->width), band);
            if (meets_mask(&run, b))
                return true;
            left.first = end;
        }
    }
    return false;
}

static bool ellipses_meet(const Map *map) {
    const double width = hypot(map->x[0], map->x[1]), height = hypot(map->y[0], map->y[1]);
    const double apart = hypot(map->origin[0], map->origin[1]);
    const double skew = map->x[0] * map->y[0] + map->x[1] * map->y[1];
    if (fabs(width - height) <= SLACK * width && fabs(skew) <= SLACK * width * width) // a circle
        return apart <= (1 + width) * (1 + SLACK);
    Polygon polygon = {0};
    for (int i = 0; i < ELLIPSE_SIDES; i++)
        add_corner(&polygon, map, cos(2 * PI * i / ELLIPSE_SIDES), sin(2 * PI * i / ELLIPSE_SIDES));
    return meets_circle(&polygon);
}

// Takes in the mask's size and mirrors. One with no area is a point, so it counts whole.
static int settle(PlacedMask *placed) {
    const CollisionMask *mask = placed->mask;
    for (int i = 0; i < 2; i++) {
        placed->right[i] *= mask->mirrors & MIRROR_X ? -mask->share : mask->share;
        placed->down[i] *= mask->mirrors & MIRROR_Y ? -mask->share : mask->share;
    }
    return cross2(placed->right, placed->down) == 0 ? MASK_RECTANGLE : (int)mask->kind;
}

bool masks_meet(PlacedMask a, PlacedMask b, const atomic_bool *cancelled) {
    if (a.mask->kind == MASK_EMPTY || b.mask->kind == MASK_EMPTY)
        return false;
    const int a_kind = settle(&a), b_kind = settle(&b);
    if (a_kind == MASK_RECTANGLE && b_kind == MASK_RECTANGLE)
        return true;
    if (a_kind == MASK_RECTANGLE || b_kind == MASK_RECTANGLE) {
        const PlacedMask *other = a_kind == MASK_RECTANGLE ? &b : &a;
        const Map map = map_between(a_kind == MASK_RECTANGLE ? &a : &b, other);
        Polygon rectangle;
        set_rectangle(&rectangle, &map, (Range){-1, 1}, (Range){-1, 1});
        return meets_mask(&rectangle, other);
    }
    if (a_kind == MASK_TEXELS || b_kind == MASK_TEXELS)
        return a_kind == MASK_TEXELS ? texels_meet(&a, &b, cancelled)
                                     : texels_meet(&b, &a, cancelled);
    const Map map = map_between(&a, &b);
    return ellipses_meet(&map);
}
