// Any run of calls must leave a scene that can be drawn, picked, queried, collided and encoded.
#include "../unit/check.h"

#include "server/scene/camera_fit.h"
#include "server/scene/collision_bvh.h"
#include "server/scene/culled_snapshot.h"
#include "server/scene/spatial_query.h"

static void search(Scene *scene, size_t seed) {
    Region region = {
        .kind = (RegionKind)(seed % 4), .direction = {0, 0, 1}, .radius = 2, .rect = {0, 0, 9, 9}};
    QueryResult query_result = {0};
    for (int space = 0; space < 2; space++)
        view_init(&region.views[space], &scene->settings.camera, scene->width, scene->height);
    Frame *frame = scene_gather(scene, region_meets, &region);
    if (frame && frame_query(frame, &region, 99, &query_result) && frame->objects.count) {
        Collision collision = {
            .a = frame->objects.items[0], .time = scene->time, .rectangles = seed & 4, .limit = 99};
        collision_find(&collision);
        DYN_ARRAY_FINISH(&collision.pairs);
    }
    DYN_ARRAY_FINISH(&query_result.hits);
    mem_release(frame);
}

static void copy_by_keyframe(Scene *scene) {
    bool before = mem_allow_over_budget(true);
    Scene copy;
    FILE *file = tmpfile();
    scene_init(&copy, scene->width, scene->height, 0);
    CHECK(file && keyframe_to_file(scene, file));
    CHECK(keyframe_from_file(&copy, file) && copy.sprite_count == scene->sprite_count);
    scene_finish(&copy);
    fclose(file);
    mem_allow_over_budget(before);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Scene scene;
    mem_set_limit(16 << 20);
    scene_init(&scene, 70, 24, 0);
    size_t at = 0;
    for (Scan scan = {0}; scan_feed(&scan, data + at, size - at, size, &(Error){0}) == SCAN_DONE;
         scan = (Scan){0}) {
        scene_tick(&scene, scene.wall + 0.25);
        apply_bytes(&scene, data + at, (size_t)scan.size);
        at += (size_t)scan.size;
        if (at % 4 == 0)
            scene_digest(&scene);
    }
    if (!scene.settings.camera_set)
        scene_keep_in_view(&scene, &scene.settings.camera, false, scene.width, scene.height);
    scene_digest(&scene);
    search(&scene, size);
    copy_by_keyframe(&scene);
    scene_finish(&scene);
    CHECK(mem_used() == 0);
    return 0;
}
