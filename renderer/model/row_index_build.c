// A k-d tree of a sample of the rows sorts them all into buckets, in place. Each bucket's positions
// then fit the processor's cache, where they are split at spatial medians down to the leaves.
#include "renderer/model/row_index_build.h"

#include "base/reclaim.h"
#include "renderer/model/row_index_cache.h"

#include <stdlib.h>
#include <string.h>

enum {
    BUCKET_ROWS = 1 << 15,
    MOST_POINTS = 1 << 18, // a bucket of more, as of equal positions, is cut anywhere
    SAMPLES_PER_BUCKET = 16,
    MOST_DEPTH = 40, // below a bucket; from here on, nodes are halved by count
};
// In the index's unit. A block that reaches farther is left out.
#define FARTHEST 1e30

typedef struct Point {
    float at[3];
    uint32_t row;
} Point;

typedef struct Split {
    float at;
    int axis;
} Split;

typedef struct Builder {
    RowIndex *index;
    const Rows *positions;
    const atomic_bool *cancelled;
    int levels;
    Split *splits;  // of the sample's tree, as a heap that starts at 1
    uint32_t *ends; // of the buckets' rows, after a 0
    Point *points;
    DYN_ARRAY(IndexNode) nodes;
} Builder;

static bool is_stopped(const Builder *builder) {
    return *builder->cancelled || row_index_reclaiming();
}

static const char *position_of(const Builder *builder, size_t row) {
    const Chunk *chunk = builder->positions->chunks[row / BLOCK_ROWS];
    return (const char *)chunk->data + row % BLOCK_ROWS * (chunk->type == CHUNK_F4 ? 12 : 24);
}

static inline Point point_of(const RowIndex *index, const Chunk *chunk, size_t row) {
    const double per_unit = 1 / index->unit;
    const size_t first = row % BLOCK_ROWS * 3;
    Point point = {.row = (uint32_t)row};
    for (size_t i = 0; i < 3; i++) {
        const double value = chunk->type == CHUNK_F4
                                 ? ((const UnalignedFloat *)chunk->data)[first + i]
                                 : ((const UnalignedDouble *)chunk->data)[first + i];
        point.at[i] = (float)((value - index->origin[i]) * per_unit);
    }
    return point;
}

static bool point_is_finite(const Point *point) {
    return isfinite(point->at[0] + point->at[1] + point->at[2]);
}

static int compare_doubles(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

// By the median corner and size of the blocks' bounds, which a few strays do not move.
static bool choose_coordinates(RowIndex *index, const Rows *positions) {
    double *values = mem_alloc(index->block_count * sizeof *values), medians[4] = {0};
    for (int part = 0; values && part < 4; part++) {
        size_t count = 0;
        for (size_t block = 0; block < index->block_count; block++) {
            const Chunk *chunk = positions->chunks[block];
            if (!chunk || !(chunk->stats.min[0] <= chunk->stats.max[0]))
                continue;
            double sides[3];
            add3(chunk->stats.max, chunk->stats.min, -1, sides);
            values[count++] = part < 3 ? chunk->stats.min[part] + sides[part] / 2 : length3(sides);
        }
        qsort(values, count, sizeof *values, compare_doubles);
        medians[part] = count && isfinite(values[count / 2]) ? values[count / 2] : 0;
    }
    memcpy(index->origin, medians, sizeof index->origin);
    index->unit = medians[3] > 0 ? CLAMP(medians[3], 1e-250, 1e250) : 1;
    mem_release(values);
    return values;
}

// Returns how many rows they have.
static size_t choose_blocks(RowIndex *index, const Rows *positions) {
    size_t total = 0;
    for (size_t block = 0; block < index->block_count; block++) {
        const Chunk *chunk = positions->chunks[block];
        bool near = chunk;
        for (int i = 0; near && i < 3; i++)
            near = chunk->stats.max[i] - index->origin[i] < FARTHEST * index->unit &&
                   index->origin[i] - chunk->stats.min[i] < FARTHEST * index->unit;
        if (near)
            index->blocks[block] =
                (IndexedBlock){chunk->generation, block_rows(positions->count, block)};
        total += index->blocks[block].rows;
    }
    return total;
}

static IndexNode bound_points(const Point *points, size_t count) {
    IndexNode node = {.min = {INFINITY, INFINITY, INFINITY},
                      .max = {-INFINITY, -INFINITY, -INFINITY}};
    for (const Point *point = points; point < points + count; point++)
        for (int i = 0; i < 3; i++) {
            node.min[i] = MIN(node.min[i], point->at[i]);
            node.max[i] = MAX(node.max[i], point->at[i]);
        }
    return node;
}

static int longest_axis(const IndexNode *box) {
    int axis = 0;
    for (int i = 1; i < 3; i++)
        axis = box->max[i] - box->min[i] > box->max[axis] - box->min[axis] ? i : axis;
    return axis;
}

// Returns how many lie before the split, which then come first.
static size_t partition(Point *points, size_t count, Split split) {
    size_t before = 0;
    for (size_t i = 0; i < count; i++) {
        const bool is_before = points[i].at[split.axis] < split.at;
        const Point point = points[i]; // no branch depends on the data
        points[i] = points[before];
        points[before] = point;
        before += is_before;
    }
    return before;
}

// Splits at the median of a few of the sample.
static void choose_splits(Builder *builder, size_t place, Point *sample, size_t count) {
    enum { FEW = 255 };
    if (place >> builder->levels || !count)
        return;
    const IndexNode box = bound_points(sample, count);
    const int axis = longest_axis(&box);
    const size_t few = MIN(count, FEW);
    double values[FEW];
    for (size_t i = 0; i < few; i++)
        values[i] = sample[i * count / few].at[axis];
    qsort(values, few, sizeof *values, compare_doubles);
    builder->splits[place] = (Split){(float)values[few / 2], axis};
    const size_t before = partition(sample, count, builder->splits[place]);
    choose_splits(builder, 2 * place, sample, before);
    choose_splits(builder, 2 * place + 1, sample + before, count - before);
}

static void split_sample(Builder *builder) {
    const RowIndex *index = builder->index;
    size_t count = 0;
    for (uint64_t i = 0; i < MIN((size_t)SAMPLES_PER_BUCKET << builder->levels, MOST_POINTS); i++) {
        // Multiples of the golden ratio fall evenly, and in step with no lattice.
        const size_t row =
            (size_t)((i * 0x9e3779b97f4a7c15 >> 32) * builder->positions->count >> 32);
        if (!index->blocks[row / BLOCK_ROWS].rows)
            continue;
        builder->points[count] = point_of(index, builder->positions->chunks[row / BLOCK_ROWS], row);
        count += point_is_finite(&builder->points[count]);
    }
    choose_splits(builder, 1, builder->points, count);
}

// Advances `next` of each row's bucket. With `rows`, it first writes the row at that place.
static void distribute_run(const Builder *builder, size_t row, size_t count, uint32_t *next,
                           uint32_t *rows) {
    const Chunk *chunk = builder->positions->chunks[row / BLOCK_ROWS];
    Point points[RUN_ROWS];
    uint32_t places[RUN_ROWS];
    for (size_t i = 0; i < count; i++) {
        points[i] = point_of(builder->index, chunk, row + i);
        places[i] = 1;
    }
    for (int level = 0; level < builder->levels; level++)
        for (size_t i = 0; i < count; i++) {
            const Split split = builder->splits[places[i]];
            places[i] = 2 * places[i] + (points[i].at[split.axis] >= split.at);
        }
    for (size_t i = 0; i < count; i++) {
        if (!point_is_finite(&points[i]))
            continue;
        const uint32_t place = next[places[i] - (1U << builder->levels)]++;
        if (rows)
            rows[place] = points[i].row;
    }
}

static bool distribute(const Builder *builder, uint32_t *next, uint32_t *rows) {
    for (size_t row = 0; row < builder->positions->count; row += RUN_ROWS) {
        if (is_stopped(builder))
            return false;
        if (builder->index->blocks[row / BLOCK_ROWS].rows)
            distribute_run(builder, row, run_length(row, builder->positions->count), next, rows);
    }
    return true;
}

// The buckets are found twice, to count and to place, which needs no memory for each row.
static bool fill_buckets(Builder *builder) {
    uint32_t *ends = builder->ends;
    if (!distribute(builder, ends + 2, NULL))
        return false;
    for (size_t i = 2; i <= (size_t)1 << builder->levels; i++)
        ends[i] += ends[i - 1];
    return distribute(builder, ends + 1, builder->index->rows);
}

// A node is opened before its first child is added, and closed after its second.
static bool open_node(Builder *builder) {
    return DYN_ARRAY_PUSH(&builder->nodes, (IndexNode){0});
}

static void close_node(Builder *builder, size_t place, size_t second, int axis) {
    IndexNode *nodes = builder->nodes.items, *node = &nodes[place];
    *node =
        (IndexNode){.end = nodes[second].end, .second = (uint32_t)second, .axis = (uint32_t)axis};
    for (int i = 0; i < 3; i++) {
        node->min[i] = MIN(node[1].min[i], nodes[second].min[i]);
        node->max[i] = MAX(node[1].max[i], nodes[second].max[i]);
    }
}

static Split middle_of(const IndexNode *cell) {
    const int axis = longest_axis(cell);
    return (Split){cell->min[axis] / 2 + cell->max[axis] / 2, axis};
}

static bool add_leaf(Builder *builder, const Point *points, size_t count, size_t first) {
    IndexNode leaf = bound_points(points, count);
    leaf.end = (uint32_t)(first + count);
    float per_cell[3];
    for (int i = 0; i < 3; i++) {
        const float side = leaf.max[i] - leaf.min[i];
        per_cell[i] = side > (float)INDEX_UNDERFLOW ? CELLS / side : 0;
    }
    for (size_t i = 0; i < count; i++) {
        int cell = 0;
        for (int axis = 0; axis < 3; axis++) {
            const int along = (int)((points[i].at[axis] - leaf.min[axis]) * per_cell[axis]);
            cell |= MIN(along, CELLS - 1) << CELL_BITS * axis;
        }
        builder->index->rows[first + i] = points[i].row;
        builder->index->cells[first + i] = (uint16_t)cell;
    }
    return DYN_ARRAY_PUSH(&builder->nodes, leaf);
}

// `cell` holds the points, whose rows go to the index from `first` on.
static bool add_points(Builder *builder, Point *points, size_t count, size_t first, IndexNode cell,
                       int depth) {
    if (count <= LEAF_ROWS)
        return add_leaf(builder, points, count, first);
    Split split = middle_of(&cell);
    size_t before = partition(points, count, split);
    if (MIN(before, count - before) < count / 4) { // the cell may be much too large
        cell = bound_points(points, count);
        split = middle_of(&cell);
        before = partition(points, count, split);
    }
    if (!before || before == count || depth > MOST_DEPTH)
        before = count / 2;
    IndexNode low = cell, high = cell;
    low.max[split.axis] = high.min[split.axis] = split.at;
    const size_t place = builder->nodes.count;
    if (!open_node(builder) || !add_points(builder, points, before, first, low, depth + 1))
        return false;
    const size_t second = builder->nodes.count;
    if (!add_points(builder, points + before, count - before, first + before, high, depth + 1))
        return false;
    close_node(builder, place, second, split.axis);
    return true;
}

static bool add_rows(Builder *builder, size_t first, size_t count) {
    enum { AHEAD = 16 };
    const uint32_t *rows = builder->index->rows + first;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(position_of(builder, rows[MIN(i + AHEAD, count - 1)]));
        builder->points[i] =
            point_of(builder->index, builder->positions->chunks[rows[i] / BLOCK_ROWS], rows[i]);
    }
    return !is_stopped(builder) && add_points(builder, builder->points, count, first,
                                              bound_points(builder->points, count), 0);
}

// Adds the rows from `first` to `end`, which lie under this place in the sample's tree.
static bool add_buckets(Builder *builder, size_t place, size_t first, size_t end) {
    const int below = builder->levels - (63 - __builtin_clzll(place));
    if (!below && end - first <= MOST_POINTS)
        return add_rows(builder, first, end - first);
    const size_t low = below ? 2 * place : place, high = below ? low + 1 : place;
    const size_t middle =
        below ? builder->ends[(high << (below - 1)) - ((size_t)1 << builder->levels)]
              : first + (end - first) / 2;
    if (middle == first || middle == end)
        return add_buckets(builder, middle == end ? low : high, first, end);
    const size_t node = builder->nodes.count;
    if (!open_node(builder) || !add_buckets(builder, low, first, middle))
        return false;
    const size_t second = builder->nodes.count;
    if (!add_buckets(builder, high, middle, end))
        return false;
    close_node(builder, node, second, below ? builder->splits[place].axis : 0);
    return true;
}

static bool build(Builder *builder) {
    RowIndex *index = builder->index;
    if (!choose_coordinates(index, builder->positions))
        return false;
    const size_t rows = choose_blocks(index, builder->positions);
    while (rows >> builder->levels > BUCKET_ROWS)
        builder->levels++;
    const size_t buckets = (size_t)1 << builder->levels;
    index->rows = mem_alloc(rows * sizeof *index->rows);
    index->cells = mem_alloc(rows * sizeof *index->cells);
    builder->splits = mem_zalloc(buckets * sizeof(Split));
    builder->ends = mem_zalloc((buckets + 2) * sizeof *builder->ends);
    builder->points = mem_alloc(CLAMP(rows, SAMPLES_PER_BUCKET, MOST_POINTS) * sizeof(Point));
    if (!index->rows || !index->cells || !builder->splits || !builder->ends || !builder->points ||
        !DYN_ARRAY_RESERVE(&builder->nodes, rows * 4 / LEAF_ROWS))
        return false;
    split_sample(builder);
    if (!fill_buckets(builder) || !builder->ends[buckets] ||
        !add_buckets(builder, 1, 0, builder->ends[buckets]))
        return false;
    index->nodes = mem_retain(builder->nodes.items);
    return true;
}

void row_index_build(uint64_t serial, const Rows *positions, const atomic_bool *cancelled) {
    const bool before = mem_optional(true);
    Builder builder = {.index = row_index_create(serial, blocks_for(positions->count)),
                       .positions = positions,
                       .cancelled = cancelled};
    const bool ok = builder.index && positions->count <= UINT32_MAX && build(&builder);
    mem_release(positions);
    mem_release(builder.splits);
    mem_release(builder.ends);
    mem_release(builder.points);
    DYN_ARRAY_FINISH(&builder.nodes);
    if (ok)
        row_index_store(builder.index);
    else
        mem_release(builder.index);
    mem_optional(before);
}
