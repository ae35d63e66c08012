// Each object's sprites go into a tree of boxes, which suits any mix of sizes and any clumping.
// Two trees are then walked together.
#include "server/scene/collision_bvh.h"

#include "server/scene/colliders.h"

enum { LEAF = 24, STEPS_BETWEEN_CHECKS = 1 << 20 };

typedef struct Ball {
    double center[3], radius;
    uint32_t index;
} Ball;

typedef struct Rectangle {
    double half[2], cosine, sine;
} Rectangle;

typedef struct Branch {
    Box box;
    uint32_t first, count;
    uint32_t second; // its second child, or 0 for a leaf; the first child follows it
} Branch;

typedef struct Tree {
    VECTOR(Ball) balls;
    VECTOR(Branch) branches;
    Rectangle *rectangles; // by index
    const atomic_bool *cancelled;
} Tree;

typedef struct Walk {
    Collision *collision;
    const Tree *a, *b;
    bool stopped, failed;
} Walk;

static void add_body(Tree *tree, const Collider *body, size_t index, const double right[3],
                     const double up[3]) {
    Ball ball = {
        {body->center[0], body->center[1], body->center[2]}, body->radius, (uint32_t)index};
    if (tree->rectangles) {
        ball.center[2] = 0;
        ball.radius = hypot(body->half[0], body->half[1]) * (1 + 1e-9);
        double c = cos(body->angle), s = sin(body->angle);
        double x = right[0] * c + up[0] * s, y = right[1] * c + up[1] * s, length = hypot(x, y);
        tree->rectangles[index] = (Rectangle){{body->half[0], body->half[1]},
                                              length > 0 ? x / length : 1,
                                              length > 0 ? y / length : 0};
    }
    tree->balls.items[tree->balls.count++] = ball;
}

static size_t partition(const Tree *tree, Ball *balls, size_t count, int axis, double middle) {
    size_t below = 0;
    for (size_t i = 0; i < count && !is_cancelled(tree->cancelled);)
        for (size_t end = MIN(count, i + STEPS_BETWEEN_CHECKS); i < end; i++) {
            Ball ball = balls[i]; // no branch depends on the data
            balls[i] = balls[below];
            balls[below] = ball;
            below += ball.center[axis] < middle;
        }
    return below;
}

// Splits at the median of a few samples, across the axis where those are widest.
static size_t split(const Tree *tree, Ball *balls, size_t count) {
    enum { SAMPLES = 7 };
    Box box = BOX_EMPTY;
    double values[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++)
        box_include(&box, balls[count * (2 * i + 1) / SAMPLES / 2].center, 0);
    int axis = 0;
    for (int i = 1; i < 3; i++)
        axis = box.max[i] - box.min[i] > box.max[axis] - box.min[axis] ? i : axis;
    for (size_t i = 0; i < SAMPLES; i++) {
        double value = balls[count * (2 * i + 1) / SAMPLES / 2].center[axis];
        size_t j = i;
        for (; j && values[j - 1] > value; j--)
            values[j] = values[j - 1];
        values[j] = value;
    }
    size_t below = partition(tree, balls, count, axis, values[SAMPLES / 2]);
    if (!below)
        below = partition(tree, balls, count, axis, nextafter(values[SAMPLES / 2], INFINITY));
    // A lopsided split would make the tree deep; any split is correct.
    return CLAMP(below, count / 16 + 1, count - count / 16 - 1);
}

static bool grow(Tree *tree, size_t first, size_t count) {
    size_t at = tree->branches.count;
    Branch branch = {BOX_EMPTY, (uint32_t)first, (uint32_t)count, 0};
    Ball *balls = tree->balls.items + first;
    if (is_cancelled(tree->cancelled) || !VECTOR_PUSH(&tree->branches, branch))
        return false;
    if (count <= LEAF) {
        // The factor covers rounding, for spheres that just touch.
        for (size_t i = 0; i < count; i++)
            box_include(&branch.box, balls[i].center, balls[i].radius * (1 + 1e-12));
    } else {
        size_t below = split(tree, balls, count);
        if (!grow(tree, first, below))
            return false;
        branch.second = (uint32_t)tree->branches.count;
        if (!grow(tree, first + below, count - below))
            return false;
        branch.box = tree->branches.items[at + 1].box;
        box_join(&branch.box, &tree->branches.items[branch.second].box);
    }
    tree->branches.items[at] = branch;
    return true;
}

// Takes a run of screen-space bodies to where a 2D view of the world shows them.
static void move_to_world(const View *view, Collider *bodies, size_t count) {
    const double pixel = view->unit / view->focal;
    for (Collider *body = bodies; body < bodies + count; body++) {
        view_to_world(view, body->center[0], body->center[1], 0, body->center);
        body->half[0] *= pixel;
        body->half[1] *= pixel;
        body->radius *= pixel;
    }
}

static bool tree_build(Tree *tree, const Collision *collision, Object object) {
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
    tree->cancelled = collision->cancelled;
    if (collision->rectangles) { // as a 2D view would draw them
        tree->rectangles = mem_alloc(count * sizeof(Rectangle));
        view_init(
            &view,
            &(Camera){.rect = {0, 0, 1, 1}, .has_rect = true, .flip_y = collision->flip_y[space]},
            1, 1);
    }
    view_quad_axes(&view, &now, right, up);
    double y_sign = to_world && !world->flip_y ? -1 : 1;
    const double lying[2][3] = {{right[0], right[1] * y_sign}, {up[0], up[1] * y_sign}};
    if ((collision->rectangles && !tree->rectangles) || !VECTOR_RESERVE(&tree->balls, count + 1) ||
        !VECTOR_RESERVE(&tree->branches, count * 3 / LEAF))
        return false;
    for (size_t row = 0; row < count && !is_cancelled(tree->cancelled); row += RUN_ROWS) {
        Collider bodies[RUN_ROWS];
        animated_colliders(&now, right, up, pixel, row, run_length(row, count), bodies);
        if (to_world)
            move_to_world(world, bodies, run_length(row, count));
        for (size_t i = 0; i < run_length(row, count); i++)
            if (bodies[i].live)
                add_body(tree, &bodies[i], row + i, lying[0], lying[1]);
    }
    return grow(tree, 0, tree->balls.count);
}

// Whether one of a's own axes separates the two.
static bool separated(const Rectangle *a, const Rectangle *b, double dx, double dy) {
    double c = fabs(a->cosine * b->cosine + a->sine * b->sine);
    double s = fabs(a->cosine * b->sine - a->sine * b->cosine);
    return fabs(dx * a->cosine + dy * a->sine) > a->half[0] + b->half[0] * c + b->half[1] * s ||
           fabs(dy * a->cosine - dx * a->sine) > a->half[1] + b->half[0] * s + b->half[1] * c;
}

static void add_pair(Walk *walk, const Ball *a, const Ball *b) {
    Collision *collision = walk->collision;
    uint32_t i = a->index, j = b->index;
    if (collision->rectangles) {
        const Rectangle *first = &walk->a->rectangles[i], *second = &walk->b->rectangles[j];
        double dx = b->center[0] - a->center[0], dy = b->center[1] - a->center[1];
        if (separated(first, second, dx, dy) || separated(second, first, dx, dy))
            return;
    }
    collision->truncated = collision->pairs.count == collision->limit;
    walk->failed |=
        !collision->truncated &&
        !VECTOR_PUSH(&collision->pairs, walk->a == walk->b ? (SortItem){0, {MIN(i, j), MAX(i, j)}}
                                                           : (SortItem){0, {i, j}});
    walk->stopped = collision->truncated || walk->failed;
}

// Lists the balls of a leaf that reach into a box.
static size_t balls_near(const Tree *tree, const Branch *leaf, const Box *box,
                         const Ball *near[LEAF + 1]) {
    size_t count = 0;
    for (const Ball *ball = tree->balls.items + leaf->first, *end = ball + leaf->count; ball < end;
         ball++) {
        double gap = -INFINITY;
        for (int i = 0; i < 3; i++)
            gap = MAX(gap, MAX(box->min[i] - ball->center[i], ball->center[i] - box->max[i]));
        near[count] = ball;
        count += gap <= ball->radius * (1 + 1e-12);
    }
    return count;
}

static void meet_leaves(Walk *walk, const Branch *a, const Branch *b) {
    const Ball *firsts[LEAF + 1], *seconds[LEAF + 1];
    size_t first_count = balls_near(walk->a, a, &b->box, firsts);
    size_t second_count = first_count ? balls_near(walk->b, b, &a->box, seconds) : 0;
    for (size_t i = 0; i < first_count; i++)
        for (size_t j = 0; j < second_count && (a != b || seconds[j] < firsts[i]); j++) {
            double apart[3], reach = firsts[i]->radius + seconds[j]->radius;
            add3(firsts[i]->center, seconds[j]->center, -1, apart);
            if (dot3(apart, apart) <= reach * reach)
                add_pair(walk, firsts[i], seconds[j]);
        }
}

static bool boxes_meet(const Box *a, const Box *b) {
    bool meet = true;
    for (int i = 0; i < 3; i++)
        meet &= (a->min[i] <= b->max[i]) & (b->min[i] <= a->max[i]);
    return meet;
}

static void meet(Walk *walk, const Branch *a, const Branch *b) {
    if (walk->stopped || is_cancelled(walk->a->cancelled) || !boxes_meet(&a->box, &b->box))
        return;
    const Branch *a_second = &walk->a->branches.items[a->second];
    if (!a->second && !b->second) {
        meet_leaves(walk, a, b);
    } else if (a == b) {
        meet(walk, a + 1, a + 1);
        meet(walk, a + 1, a_second);
        meet(walk, a_second, a_second);
    } else if (a->count >= b->count) {
        meet(walk, a + 1, b);
        meet(walk, a_second, b);
    } else {
        meet(walk, a, b + 1);
        meet(walk, a, &walk->b->branches.items[b->second]);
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
    Tree trees[2] = {0};
    Walk walk = {collision, &trees[0], &trees[collision->b.sprites ? 1 : 0], false, false};
    walk.failed = !tree_build(&trees[0], collision, collision->a) ||
                  (collision->b.sprites && !tree_build(&trees[1], collision, collision->b));
    if (!walk.failed)
        meet(&walk, walk.a->branches.items, walk.b->branches.items);
    for (int i = 0; i < 2; i++) {
        VECTOR_FINISH(&trees[i].balls);
        VECTOR_FINISH(&trees[i].branches);
        mem_release(trees[i].rectangles);
    }
    return !walk.failed && !is_cancelled(collision->cancelled) && sort_pairs(collision);
}
