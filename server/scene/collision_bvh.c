// Collision detection with bounding volume hierarchies (BVH) of axis-aligned boxes, one for each
// object, which suit any mix of sizes and any clumping. Two are traversed together, and rectangles
// are then tested for a separating axis, and their masks for a place in common.
#include "server/scene/collision_bvh.h"

#include "renderer/model/bounds.h"
#include "renderer/model/row_walk.h"
#include "server/scene/collision_masks.h"

enum { LEAF = 24, STEPS_BETWEEN_CHECKS = 1 << 20 };
// Searching one BVH for each row of another object pays where that has so many times the rows.
enum { FAR_MORE_ROWS = 16 };
#define CORNER_REACH 1.5 // a square's corner is within so many of its radii

typedef struct BoundingSphere {
    double center[3], radius;
    uint32_t index;
} BoundingSphere;

typedef struct Rectangle {
    double half[2], cosine, sine;
} Rectangle;

typedef struct BvhNode {
    Box box;
    uint32_t first, count;
    uint32_t second; // its second child, or 0 for a leaf; the first child follows it
} BvhNode;

typedef struct Bvh {
    DYN_ARRAY(BoundingSphere) spheres;
    DYN_ARRAY(BvhNode) nodes;
    Rectangle *rectangles; // by index
    CollisionMask *masks;  // likewise
    const Texture *texture;
    double downward; // 1 if a rectangle's y is a quarter turn on from its x, or else -1
    const atomic_bool *cancelled;
} Bvh;

typedef struct Traversal {
    Collision *collision;
    const Bvh *a, *b;
    bool stopped, failed;
} Traversal;

static bool boxes_meet(const Box *a, const Box *b) {
    bool meet = true;
    for (int i = 0; i < 3; i++)
        meet &= (a->min[i] <= b->max[i]) & (b->min[i] <= a->max[i]);
    return meet;
}

static bool node_meets(const Bvh *bvh, const BvhNode *node, const Box *box) {
    return boxes_meet(&node->box, box) && (!node->second || node_meets(bvh, node + 1, box) ||
                                           node_meets(bvh, &bvh->nodes.items[node->second], box));
}

// Whether what lies within `reach` of a box may touch a leaf.
static bool bvh_is_near(const Bvh *bvh, Box box, double reach) {
    if (bvh->rectangles)
        box.min[2] = box.max[2] = 0;
    box_pad(&box, reach * (1 + 1e-6));
    return node_meets(bvh, bvh->nodes.items, &box);
}

// The rows of an object, as they may touch another's BVH.
typedef struct Approach {
    const Bvh *other;
    const AnimatedObject *now;
    double reach; // in the world, from their positions
} Approach;

// For some blocks. `pixel` is as for animated_colliders().
static Approach approach_of(const Bvh *other, const AnimatedObject *now, size_t first, size_t end,
                            double pixel) {
    double reach = 0, size[3];
    for (size_t block = first; block < end; block++) {
        block_size(now, block, size);
        // An anchor moves a centre by no more than the quad's reach.
        reach = fmax(reach, (1 + CORNER_REACH) * block_reach(now, block) + fmax(size[2], 0));
    }
    return (Approach){other, now, reach * (now->size_px ? pixel : fabs(now->scale))};
}

// Takes an Approach, and positions in object space.
static bool box_is_near(const void *context, const Box *places) {
    const Approach *approach = context;
    return !box_empty(places) &&
           (!isfinite(approach->reach) ||
            bvh_is_near(approach->other, animated_box_to_world(approach->now, places),
                        approach->reach));
}

static bool block_is_near(const Bvh *other, const AnimatedObject *now, size_t block, double pixel) {
    const Approach approach = approach_of(other, now, block, block + 1, pixel);
    const Box places = block_box(now, block, now->time);
    return box_is_near(&approach, &places);
}

static bool collider_is_near(const Bvh *bvh, const Collider *collider) {
    Box box = BOX_EMPTY;
    box_include(&box, collider->center, 0);
    return bvh_is_near(bvh, box, collider->radius * CORNER_REACH);
}

static void add_collider(Bvh *bvh, const Collider *collider, size_t index, const double right[3],
                         const double up[3]) {
    BoundingSphere sphere = {{collider->center[0], collider->center[1], collider->center[2]},
                             collider->radius,
                             (uint32_t)index};
    if (bvh->rectangles) {
        sphere.center[2] = 0;
        sphere.radius = hypot(collider->half[0], collider->half[1]) * (1 + 1e-9);
        double c = cos(collider->angle), s = sin(collider->angle);
        double x = right[0] * c + up[0] * s, y = right[1] * c + up[1] * s, length = hypot(x, y);
        bvh->rectangles[index] = (Rectangle){{collider->half[0], collider->half[1]},
                                             length > 0 ? x / length : 1,
                                             length > 0 ? y / length : 0};
    }
    bvh->spheres.items[bvh->spheres.count++] = sphere;
}

static size_t partition(const Bvh *bvh, BoundingSphere *spheres, size_t count, int axis,
                        double middle) {
    size_t below = 0;
    for (size_t i = 0; i < count && !is_cancelled(bvh->cancelled);)
        for (size_t end = MIN(count, i + STEPS_BETWEEN_CHECKS); i < end; i++) {
            BoundingSphere sphere = spheres[i]; // no branch depends on the data
            spheres[i] = spheres[below];
            spheres[below] = sphere;
            below += sphere.center[axis] < middle;
        }
    return below;
}

// Splits at the median of a few samples, across the axis where those are widest.
static size_t split(const Bvh *bvh, BoundingSphere *spheres, size_t count) {
    enum { SAMPLES = 7 };
    Box box = BOX_EMPTY;
    double values[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++)
        box_include(&box, spheres[count * (2 * i + 1) / SAMPLES / 2].center, 0);
    int axis = 0;
    for (int i = 1; i < 3; i++)
        axis = box.max[i] - box.min[i] > box.max[axis] - box.min[axis] ? i : axis;
    for (size_t i = 0; i < SAMPLES; i++) {
        double value = spheres[count * (2 * i + 1) / SAMPLES / 2].center[axis];
        size_t j = i;
        for (; j && values[j - 1] > value; j--)
            values[j] = values[j - 1];
        values[j] = value;
    }
    size_t below = partition(bvh, spheres, count, axis, values[SAMPLES / 2]);
    if (!below)
        below = partition(bvh, spheres, count, axis, nextafter(values[SAMPLES / 2], INFINITY));
    // A lopsided split would make the BVH deep; any split is correct.
    return CLAMP(below, count / 16 + 1, count - count / 16 - 1);
}

static bool grow(Bvh *bvh, size_t first, size_t count) {
    size_t at = bvh->nodes.count;
    BvhNode node = {BOX_EMPTY, (uint32_t)first, (uint32_t)count, 0};
    BoundingSphere *spheres = bvh->spheres.items + first;
    if (is_cancelled(bvh->cancelled) || !DYN_ARRAY_PUSH(&bvh->nodes, node))
        return false;
    if (count <= LEAF) {
        // The factor covers rounding, for spheres that just touch.
        for (size_t i = 0; i < count; i++)
            box_include(&node.box, spheres[i].center, spheres[i].radius * (1 + 1e-12));
    } else {
        size_t below = split(bvh, spheres, count);
        if (!grow(bvh, first, below))
            return false;
        node.second = (uint32_t)bvh->nodes.count;
        if (!grow(bvh, first + below, count - below))
            return false;
        node.box = bvh->nodes.items[at + 1].box;
        box_join(&node.box, &bvh->nodes.items[node.second].box);
    }
    bvh->nodes.items[at] = node;
    return true;
}

// Takes a run of screen-space colliders to where a 2D view of the world shows them.
static void move_to_world(const View *view, Collider *colliders, size_t count) {
    const double pixel = view->unit / view->focal;
    for (Collider *collider = colliders; collider < colliders + count; collider++) {
        view_to_world(view, collider->center[0], collider->center[1], 0, collider->center);
        collider->half[0] *= pixel;
        collider->half[1] *= pixel;
        collider->radius *= pixel;
    }
}

// It may leave out rows that are far from `other`, which may be NULL.
static bool bvh_build(Bvh *bvh, const Collision *collision, Object object, const Bvh *other) {
    size_t count = object.sprites->count;
    double right[3], up[3];
    const Space space = object.sprites->style.space;
    const Sprites *a = collision->a.sprites, *b = collision->b.sprites;
    const View *world = &collision->views[SPACE_WORLD];
    bool to_world =
        collision->flat && space == SPACE_SCREEN && b && a->style.space != b->style.space;
    double pixel = space == SPACE_SCREEN ? 1 : collision->flat ? world->unit / world->focal : 0;
    View view = collision->views[space];
    AnimatedObject now;
    animated_place(&now, object, collision->time, collision->views);
    bvh->cancelled = collision->cancelled;
    if (collision->rectangles) { // as a 2D view would draw them
        bvh->rectangles = mem_alloc(count * sizeof(Rectangle));
        view_init(
            &view,
            &(Camera){.rect = {0, 0, 1, 1}, .has_rect = true, .flip_y = collision->flip_y[space]},
            1, 1);
    }
    view_quad_axes(&view, &now, right, up);
    double y_sign = to_world && !world->flip_y ? -1 : 1;
    const double lying[2][3] = {{right[0], right[1] * y_sign}, {up[0], up[1] * y_sign}};
    bvh->masks = collision->masks ? mem_alloc(count * sizeof(CollisionMask)) : NULL;
    bvh->texture = now.texture;
    bvh->downward = lying[0][0] * lying[1][1] > lying[0][1] * lying[1][0] ? -1 : 1;
    if ((collision->rectangles && !bvh->rectangles) || (collision->masks && !bvh->masks) ||
        !DYN_ARRAY_RESERVE(&bvh->spheres, 1))
        return false;
    const bool sifts = other && other->spheres.count < count / FAR_MORE_ROWS;
    RowWalk walk = row_walk(object.sprites);
    if (sifts && !to_world) {
        const Approach approach = approach_of(other, &now, 0, blocks_for(count), pixel);
        row_walk_narrow(&walk, object.sprites, box_is_near, &approach);
    }
    bool ok = true;
    while (ok && !is_cancelled(bvh->cancelled) && row_walk_next(&walk)) {
        const size_t row = walk.row;
        if (other && !to_world && walk.enters_block &&
            !block_is_near(other, &now, row / BLOCK_ROWS, pixel)) {
            row_walk_leave_block(&walk);
            continue;
        }
        ok = DYN_ARRAY_RESERVE(&bvh->spheres, sifts ? bvh->spheres.count + RUN_ROWS : count);
        Collider colliders[RUN_ROWS];
        animated_colliders(&now, right, up, pixel, row, walk.count, colliders);
        if (bvh->masks)
            animated_masks(&now, row, walk.count, bvh->masks + row);
        if (to_world)
            move_to_world(world, colliders, walk.count);
        for (size_t i = 0; ok && i < walk.count; i++)
            if (colliders[i].live && (!sifts || collider_is_near(other, &colliders[i])))
                add_collider(bvh, &colliders[i], row + i, lying[0], lying[1]);
    }
    row_walk_finish(&walk);
    return ok && DYN_ARRAY_RESERVE(&bvh->nodes, bvh->spheres.count * 3 / LEAF) &&
           grow(bvh, 0, bvh->spheres.count);
}

// Whether one of a's own axes separates the two.
static bool separated(const Rectangle *a, const Rectangle *b, double dx, double dy) {
    double c = fabs(a->cosine * b->cosine + a->sine * b->sine);
    double s = fabs(a->cosine * b->sine - a->sine * b->cosine);
    return fabs(dx * a->cosine + dy * a->sine) > a->half[0] + b->half[0] * c + b->half[1] * s ||
           fabs(dy * a->cosine - dx * a->sine) > a->half[1] + b->half[0] * s + b->half[1] * c;
}

static PlacedMask placed_mask(const Bvh *bvh, const BoundingSphere *sphere) {
    const Rectangle *own = &bvh->rectangles[sphere->index];
    const double down = own->half[1] * bvh->downward;
    return (PlacedMask){&bvh->masks[sphere->index],
                        bvh->texture,
                        {sphere->center[0], sphere->center[1]},
                        {own->cosine * own->half[0], own->sine * own->half[0]},
                        {-own->sine * down, own->cosine * down}};
}

static void add_pair(Traversal *traversal, const BoundingSphere *a, const BoundingSphere *b) {
    Collision *collision = traversal->collision;
    uint32_t i = a->index, j = b->index;
    if (collision->rectangles) {
        const Rectangle *first = &traversal->a->rectangles[i],
                        *second = &traversal->b->rectangles[j];
        double dx = b->center[0] - a->center[0], dy = b->center[1] - a->center[1];
        if (separated(first, second, dx, dy) || separated(second, first, dx, dy))
            return;
    }
    if (collision->masks && !masks_meet(placed_mask(traversal->a, a), placed_mask(traversal->b, b),
                                        collision->cancelled))
        return;
    collision->truncated = collision->pairs.count == collision->limit;
    traversal->failed |=
        !collision->truncated &&
        !DYN_ARRAY_PUSH(&collision->pairs, traversal->a == traversal->b
                                               ? (SortItem){0, {MIN(i, j), MAX(i, j)}}
                                               : (SortItem){0, {i, j}});
    traversal->stopped = collision->truncated || traversal->failed;
}

// Lists the balls of a leaf that reach into a box.
static size_t spheres_near(const Bvh *bvh, const BvhNode *leaf, const Box *box,
                           const BoundingSphere *near[LEAF + 1]) {
    size_t count = 0;
    for (const BoundingSphere *sphere = bvh->spheres.items + leaf->first,
                              *end = sphere + leaf->count;
         sphere < end; sphere++) {
        double gap = -INFINITY;
        for (int i = 0; i < 3; i++)
            gap = MAX(gap, MAX(box->min[i] - sphere->center[i], sphere->center[i] - box->max[i]));
        near[count] = sphere;
        count += gap <= sphere->radius * (1 + 1e-12);
    }
    return count;
}

static void test_leaves(Traversal *traversal, const BvhNode *a, const BvhNode *b) {
    const BoundingSphere *firsts[LEAF + 1], *seconds[LEAF + 1];
    size_t first_count = spheres_near(traversal->a, a, &b->box, firsts);
    size_t second_count = first_count ? spheres_near(traversal->b, b, &a->box, seconds) : 0;
    for (size_t i = 0; i < first_count; i++)
        for (size_t j = 0; j < second_count && (a != b || seconds[j] < firsts[i]); j++) {
            double apart[3], reach = firsts[i]->radius + seconds[j]->radius;
            add3(firsts[i]->center, seconds[j]->center, -1, apart);
            if (dot3(apart, apart) <= reach * reach)
                add_pair(traversal, firsts[i], seconds[j]);
        }
}

static void traverse(Traversal *traversal, const BvhNode *a, const BvhNode *b) {
    if (traversal->stopped || is_cancelled(traversal->a->cancelled) ||
        !boxes_meet(&a->box, &b->box))
        return;
    const BvhNode *a_second = &traversal->a->nodes.items[a->second];
    if (!a->second && !b->second) {
        test_leaves(traversal, a, b);
    } else if (a == b) {
        traverse(traversal, a + 1, a + 1);
        traverse(traversal, a + 1, a_second);
        traverse(traversal, a_second, a_second);
    } else if (a->count >= b->count) {
        traverse(traversal, a + 1, b);
        traverse(traversal, a_second, b);
    } else {
        traverse(traversal, a, b + 1);
        traverse(traversal, a, &traversal->b->nodes.items[b->second]);
    }
}

// Stable, by one of the two indices.
static bool sort_by_index(Collision *collision, SortItem **spare, int side) {
    SortItem *pairs = collision->pairs.items;
    size_t count = collision->pairs.count;
    for (size_t i = 0; i < count; i++) {
        pairs[i].key = ~pairs[i].data[side];
        if (i % STEPS_BETWEEN_CHECKS == 0 && is_cancelled(collision->cancelled))
            return false;
    }
    SortItem *sorted = radix_sort_descending(pairs, *spare, count, collision->cancelled);
    if (sorted == *spare) {
        *spare = pairs;
        collision->pairs.items = sorted;
        collision->pairs.capacity = count;
    }
    return sorted;
}

// By the second index and then the first, which the stable sort makes the major one.
static bool sort_pairs(Collision *collision) {
    size_t count = collision->pairs.count;
    if (count < 2)
        return true;
    SortItem *spare = count <= UINT32_MAX ? mem_alloc(count * sizeof *spare) : NULL;
    bool ok = spare && sort_by_index(collision, &spare, 1) && sort_by_index(collision, &spare, 0);
    mem_release(spare);
    return ok;
}

bool collision_find(Collision *collision) {
    Bvh bvhs[2] = {0};
    Traversal traversal = {collision, &bvhs[0], &bvhs[collision->b.sprites ? 1 : 0], false, false};
    const Object objects[] = {collision->a, collision->b};
    const bool fewer = objects[1].sprites && objects[1].sprites->count < objects[0].sprites->count;
    traversal.failed =
        !bvh_build(&bvhs[fewer], collision, objects[fewer], NULL) ||
        (objects[1].sprites && !bvh_build(&bvhs[!fewer], collision, objects[!fewer], &bvhs[fewer]));
    if (!traversal.failed)
        traverse(&traversal, traversal.a->nodes.items, traversal.b->nodes.items);
    for (int i = 0; i < 2; i++) {
        DYN_ARRAY_FINISH(&bvhs[i].spheres);
        DYN_ARRAY_FINISH(&bvhs[i].nodes);
        mem_release(bvhs[i].rectangles);
        mem_release(bvhs[i].masks);
    }
    return !traversal.failed && !is_cancelled(collision->cancelled) && sort_pairs(collision);
}
