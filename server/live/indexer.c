#include "server/live/indexer.h"

#include "base/platform/clock.h"
#include "base/reclaim.h"
#include "renderer/model/object_stats.h"
#include "renderer/model/row_index_build.h"
#include "renderer/model/row_index_cache.h"
#include "renderer/model/row_tweens.h"

#include <stdlib.h>

#define SCAN_SECONDS 0.1
#define SCAN_SECONDS_PER_OBJECT 1e-5 // so scans take about 1% of the time
// Rows must stay for this long, and so much longer for each, which is a part of a build's time.
#define STILL_SECONDS 0.4
#define STILL_SECONDS_PER_ROW 2e-8
#define MOST_MEMORY 0.7 // of the budget, with a new index

enum {
    REBUILD_SHARE = 32, // it is built again once that would add one in so many of the rows
    GROWTH_SHARE = 8,   // an object that has just gained one in so many is still being sent
    WORTHWHILE_USES = 8,
    MOST_DOUBLINGS = 6,
};

typedef struct LargeObject {
    uint64_t serial;
    uint64_t mark; // chunks of earlier generations have stayed since the time `marked`
    double marked;
    size_t marked_rows;
    uint64_t built; // the mark of the last build, or 0
    int doublings;  // of the time that rows must stay, for builds that did not pay
} LargeObject;

void indexer_prepare(void) {
    const char *forced = getenv("SPRITECAST_INDEX_ROWS");
    if (forced)
        row_index_force(strtoull(forced, NULL, 10));
}

static void set_mark(LargeObject *object, const Sprites *sprites) {
    object->mark = generation_next();
    object->marked = seconds_now();
    object->marked_rows = sprites->count;
}

static bool has_grown(const Sprites *sprites, size_t rows) {
    return sprites->count > rows + rows / GROWTH_SHARE;
}

// The positions of a block, if they are older than the mark.
static Chunk *still_positions(const Sprites *sprites, size_t block, uint64_t mark) {
    Chunk *chunk = sprites->blocks[block].chunks[COLUMN_POSITION];
    return chunk && chunk->generation < mark && !sprites_move(sprites) ? chunk : NULL;
}

static size_t still_rows(const Sprites *sprites, uint64_t mark) {
    size_t rows = 0;
    for (size_t block = 0; block < blocks_for(sprites->count); block++)
        rows += still_positions(sprites, block, mark) ? block_rows(sprites->count, block) : 0;
    return rows;
}

static void build(void *context) {
    Indexer *indexer = context;
    row_index_build(indexer->serial, indexer->positions, &indexer->cancelled);
    indexer->done = true;
}

static void end_build(Indexer *indexer) {
    indexer->cancelled = true;
    thread_join(&indexer->thread);
    indexer->serial = 0;
}

static void start_build(Indexer *indexer, Sprites *sprites, uint64_t mark, size_t rows) {
    const size_t needed = mem_used() + rows * INDEX_ROW_BYTES;
    Rows *positions =
        (double)needed < MOST_MEMORY * (double)mem_limit() ? rows_create(sprites->count, 3) : NULL;
    if (!positions)
        return;
    sprites_update_stats(sprites);
    for (size_t block = 0; block < blocks_for(sprites->count); block++)
        positions->chunks[block] = mem_retain(still_positions(sprites, block, mark));
    indexer->cancelled = indexer->done = false;
    if (row_index_forced()) { // so that a test's next call finds it
        row_index_build(sprites->serial, positions, &indexer->cancelled);
        return;
    }
    indexer->serial = sprites->serial;
    indexer->before = mark;
    indexer->building_rows = rows;
    indexer->positions = positions;
    if (!thread_start(&indexer->thread, build, indexer)) {
        indexer->serial = 0;
        mem_release(positions);
    }
}

// Gives up an index or a build that most rows have left behind. Returns the rows that are indexed.
static size_t drop_outdated(Indexer *indexer, LargeObject *object, const Sprites *sprites) {
    if (indexer->serial == object->serial) {
        if (still_rows(sprites, indexer->before) >= indexer->building_rows / 2)
            return sprites->count;
        end_build(indexer);
    }
    const size_t indexed = row_index_coverage(sprites);
    if (!object->built || (indexed > sprites->count / 4 && !mem_under_pressure()))
        return indexed;
    const RowIndex *index = row_index_find(sprites);
    const bool paid = index && index->uses >= WORTHWHILE_USES;
    mem_release(index);
    row_index_drop(object->serial);
    object->doublings = paid ? 0 : MIN(object->doublings + 1, MOST_DOUBLINGS);
    object->built = 0;
    set_mark(object, sprites);
    return 0;
}

// Returns whether there is nothing to do for it until it changes.
static bool tend(Indexer *indexer, LargeObject *object, Sprites *sprites) {
    const size_t indexed = drop_outdated(indexer, object, sprites);
    const size_t settled = object->built ? MAX(indexed, still_rows(sprites, object->built)) : 0;
    const size_t wanted = MAX(settled + sprites->count / REBUILD_SHARE, sprites->count / 2);
    if (still_rows(sprites, UINT64_MAX) <= wanted)
        return true;
    const double patience =
        ldexp(STILL_SECONDS + STILL_SECONDS_PER_ROW * (double)sprites->count, object->doublings);
    if (row_index_forced())
        set_mark(object, sprites);
    else if (indexer->serial || seconds_now() < object->marked + patience)
        return false;
    const size_t rows = still_rows(sprites, object->mark);
    if (rows > wanted && !has_grown(sprites, object->marked_rows)) {
        if (rows > indexed + indexed / GROWTH_SHARE) // it is not worth the memory of two
            row_index_drop(object->serial);
        object->built = object->mark;
        start_build(indexer, sprites, object->mark, rows);
    }
    set_mark(object, sprites);
    return false;
}

static void forget(Indexer *indexer, const LargeObject *object) {
    if (indexer->serial == object->serial)
        end_build(indexer);
    row_index_drop(object->serial);
}

// The scene's objects and the last scan's are both in the order of their serial numbers.
static void scan(Indexer *indexer, const Scene *scene) {
    LargeObject *known = indexer->objects.items;
    const size_t known_count = indexer->objects.count;
    size_t next = 0;
    memset(&indexer->objects, 0, sizeof indexer->objects);
    indexer->settled = true;
    LIST_EACH(link, &scene->nodes) {
        const Node *node = CONTAINER(link, Node, order);
        if (node->counted < row_index_least_rows() ||
            !DYN_ARRAY_RESERVE(&indexer->objects, indexer->objects.count + 1))
            continue;
        const uint64_t serial = node->sprites->serial;
        while (next < known_count && known[next].serial < serial)
            forget(indexer, &known[next++]);
        LargeObject *object = &indexer->objects.items[indexer->objects.count++];
        const bool is_known = next < known_count && known[next].serial == serial;
        *object = is_known ? known[next++] : (LargeObject){.serial = serial};
        if (!is_known)
            set_mark(object, node->sprites);
        indexer->settled &= tend(indexer, object, node->sprites);
    }
    while (next < known_count)
        forget(indexer, &known[next++]);
    mem_release(known);
}

double indexer_poll(Indexer *indexer, const Scene *scene) {
    const size_t least = row_index_least_rows();
    if (indexer->serial && indexer->done)
        end_build(indexer);
    if ((scene->sprite_count < least && !indexer->objects.count) ||
        (indexer->settled && indexer->version == scene->version))
        return INFINITY;
    const double wait = indexer->next_scan - seconds_now();
    const bool shrunk = scene->sprite_count + least <= indexer->rows;
    if (wait > 0 && !shrunk && !(row_index_forced() && indexer->version != scene->version))
        return wait;
    const bool before = mem_optional(true);
    scan(indexer, scene);
    mem_optional(before);
    const double interval =
        fmax(SCAN_SECONDS, SCAN_SECONDS_PER_OBJECT * (double)scene->node_ids.count);
    indexer->settled &= !indexer->serial;
    indexer->version = scene->version;
    indexer->rows = scene->sprite_count;
    indexer->next_scan = seconds_now() + interval;
    return interval;
}

void indexer_finish(Indexer *indexer) {
    for (size_t i = 0; i < indexer->objects.count; i++)
        forget(indexer, &indexer->objects.items[i]);
    DYN_ARRAY_FINISH(&indexer->objects);
}
