// The scene, its snapshots and its grid.
#include "check.h"

#include "server/scene/culled_snapshot.h"

#define OK(method, arguments) CHECK(!apply(scene, method, arguments).code)

static double x_of(Object object, double time) {
    AnimatedObject now;
    double position[1][3];
    animated_init(&now, object, time);
    animated_positions(&now, 0, 1, position, NULL);
    return position[0][0];
}

static void test_a_snapshot_keeps_its_version_and_shares_untouched_chunks(Scene *scene) {
    OK("create", "{'id' 'a' 'sprites' {'position' #20000}}");
    Frame *frame = scene_snapshot(scene, &scene->settings.camera, 8, 8, 1, NULL, NULL);
    CHECK(frame && frame->objects.count == 1);
    OK("update", "{'id' 'a' 'offset' 0 'sprites' {'position' [[5 0 0]]}}");
    Object old = frame->objects.items[0], new = node_object(scene_find(scene, text_of("a")));
    CHECK(x_of(old, 0) == 0 && x_of(new, 0) == 5);
    CHECK(old.sprites->blocks[0].chunks[COLUMN_POSITION] !=
          new.sprites->blocks[0].chunks[COLUMN_POSITION]);
    CHECK(old.sprites->blocks[1].chunks[COLUMN_POSITION] ==
          new.sprites->blocks[1].chunks[COLUMN_POSITION]);
    mem_release(frame);
}

static void test_a_new_rate_goes_on_from_the_present_value(Scene *scene) {
    OK("clock", "{'time' 1e9 'rate' 0}");
    OK("create", "{'id' 'a' 'sprites' {'position' [[0 0]] 'drift' [[1 0]]} 'style' {'acceleration' "
                 "[2 0 0]}}");
    OK("clock", "{'time' 1000000002}");
    OK("update", "{'id' 'a' 'style' {'acceleration' ~}}");
    Node *node = scene_find(scene, text_of("a"));
    CHECK(x_of(node_object(node), 1e9 + 2) == 6 && x_of(node_object(node), 1e9 + 3) == 11);
    OK("update", "{'id' 'a' 'sprites' {'drift' [[-1 0]]}}");
    CHECK(x_of(node_object(node), 1e9 + 3) == 5 && x_of(node_object(node), 0) == 6);
}

static bool overlaps(void *region, const Bounds *bounds) {
    const Box *box = region;
    for (int i = 0; i < 3; i++)
        if (bounds->box.min[i] > box->max[i] || bounds->box.max[i] < box->min[i])
            return false;
    return true;
}

static Box random_box(unsigned short random[3], double offset, double scale) {
    Box box = BOX_EMPTY;
    double center[3] = {offset + erand48(random) * scale, erand48(random) * scale,
                        -erand48(random) * scale};
    box_include(&box, center, scale * pow(erand48(random), 8) / 20);
    return box;
}

static void check_grid(Octree *octree, double offset, double scale) {
    static OctreeEntry entries[3000];
    unsigned short random[3] = {1, 2, 3};
    for (size_t i = 0; i < 2 * COUNT_OF(entries); i++) // each is placed, then moved
        octree_place(octree, &entries[i % COUNT_OF(entries)],
                     &(Bounds){random_box(random, offset, scale), 0});
    size_t total = 0;
    for (int round = 0; round < 100; round++) {
        Box region = random_box(random, offset, scale);
        size_t expected = 0, visited = 0;
        box_pad(&region, scale / 20);
        for (size_t i = 0; i < COUNT_OF(entries); i++)
            expected += overlaps(&region, &entries[i].bounds);
        OctreeSearch search = {overlaps, .context = &region};
        octree_search(octree, &search);
        for (size_t i = 0; i < search.found.count; i++)
            visited += overlaps(&region, &search.found.items[i]->bounds);
        DYN_ARRAY_FINISH(&search.found);
        CHECK(search.active < octree->node_count / 4);
        CHECK(visited == expected);
        total += expected;
    }
    CHECK(total > 100);
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        octree_remove(octree, &entries[i]);
    CHECK(octree->node_count == 0);
}

static void test_the_grid_finds_what_a_full_search_does_at_any_scale(Scene *scene) {
    check_grid(&scene->octree, 0, 1e-12);
    check_grid(&scene->octree, -1e23, 1e24);
    check_grid(&scene->octree, 5e9, 1);
}

int main(void) {
    void (*const tests[])(Scene *) = {
        test_a_snapshot_keeps_its_version_and_shares_untouched_chunks,
        test_a_new_rate_goes_on_from_the_present_value,
        test_the_grid_finds_what_a_full_search_does_at_any_scale,
    };
    for (size_t i = 0; i < COUNT_OF(tests); i++) {
        Scene scene;
        scene_init(&scene, 8, 8, 0);
        tests[i](&scene);
        scene_finish(&scene);
        CHECK(mem_used() == 0);
    }
    return 0;
}
