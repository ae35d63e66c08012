// Makes each allocation fail in turn. That must fail its own call, change nothing and leak nothing.
#include "check.h"

#include "renderer/image/encode.h"
#include "renderer/pick.h"
#include "renderer/renderer.h"
#include "server/scene/collision_bvh.h"
#include "server/scene/culled_snapshot.h"
#include "server/scene/spatial_query.h"

// Runs `attempt` with its first allocation failing, then its second, until it needs no more.
static long fail_each(bool (*attempt)(Scene *, size_t), Scene *scene, size_t index) {
    uint64_t before = scene_digest(scene), version = scene->version;
    for (long count = 0;; count++) {
        mem_fail_after(count);
        bool ok = attempt(scene, index);
        bool unharmed = mem_fail_after(-1);
        CHECK(ok || !unharmed);
        // An attempt may do without some memory. If it changed nothing, the rest are tried too.
        if (ok && (unharmed || scene->version != version))
            return count;
        CHECK(scene_digest(scene) == before);
    }
}

static bool call(Scene *scene, size_t index) {
    Error error = apply(scene, SAMPLE_CALLS[index][0], SAMPLE_CALLS[index][1]);
    check(!error.code || error.code == ERROR_LIMIT_EXCEEDED, error.message, __FILE__, __LINE__);
    return !error.code;
}

static bool call_in_parts(Scene *scene, size_t unused) {
    static const char *const PARTS[] = {
        "{'id' 'p' 'part' [0 3] 'sprites' {'position' [[0 0] [1 1]] 'text' ['a' 'b']} "
        "'data' {'t' ['y' 'z']} 'links' {'pairs' [[0 3]]}}",
        "{'id' 'p' 'part' [1 3] 'sprites' {'position' [[2 0]] 'text' ['c']} 'data' {'t' ['x']}}",
        "{'id' 'p' 'part' [2 3] 'sprites' {'position' [[2 2]] 'text' ['a']} 'data' {'t' ['x']} "
        "'links' {'pairs' [[1 2]]} 'style' {'color_by' 't'}}",
    };
    (void)unused;
    Multipart multipart = {0};
    Error error = {0};
    for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
        MsgpackWriter writer = {0};
        encode_call(&writer, "create", PARTS[i]);
        // After a failure, the later parts must be refused too.
        bool failed = error.code;
        error = writer.failed
                    ? (Error){ERROR_LIMIT_EXCEEDED, ""}
                    : apply_part(scene, &multipart, writer.bytes.items, writer.bytes.count);
        CHECK(error.code || !failed);
        writer_finish(&writer);
    }
    multipart_finish(&multipart);
    return !error.code;
}

static bool code_images(const Image *image) {
    Image decoded = {0};
    Error error = {0};
    size_t size;
    void *jpeg = encode_jpeg(image, 80, NULL, &size), *png = encode_png(image, NULL, &size);
    bool ok = jpeg && png && image_decode(&decoded, (Text){png, size}, 100, 10000, &error);
    CHECK(!error.code || error.code == ERROR_LIMIT_EXCEEDED);
    CHECK(!ok || !memcmp(decoded.pixels, image->pixels, image_area(image) * 4));
    image_finish(&decoded);
    mem_release(jpeg);
    mem_release(png);
    return ok;
}

static bool draw_and_search(Scene *scene, size_t unused) {
    (void)unused;
    Renderer *renderer = renderer_create(BACKEND_CPU, 2, NULL, &(Error){0});
    Frame *frame =
        scene_snapshot(scene, &scene->settings.camera, scene->width, scene->height, 1, NULL, NULL);
    RenderJob job = {.drawing = {.frame = frame, .supersample = 2, .depth = true}};
    QueryResult query_result = {0};
    Collision collision = {
        .a = node_object(scene_find(scene, text_of("7"))), .rectangles = true, .limit = 99};
    bool ok = renderer && frame && renderer_run(renderer, &job) && code_images(&job.image) &&
              frame_pick(frame, 40, 40, NULL, &(Hit){0}) &&
              frame_query(frame, &(Region){.radius = 99}, 99, &query_result) &&
              collision_find(&collision);
    DYN_ARRAY_FINISH(&query_result.hits);
    DYN_ARRAY_FINISH(&collision.pairs);
    render_job_clear(&job);
    if (renderer)
        renderer_destroy(renderer);
    return ok;
}

static bool copy_by_keyframe(Scene *scene, size_t unused) {
    (void)unused;
    Scene copy;
    FILE *file = tmpfile();
    CHECK(file);
    scene_init(&copy, scene->width, scene->height, 0);
    bool ok = keyframe_to_file(scene, file) && keyframe_from_file(&copy, file);
    scene_tick(&copy, scene->wall);
    CHECK(!ok || scene_digest(&copy) == scene_digest(scene));
    scene_finish(&copy);
    fclose(file);
    return ok;
}

int main(void) {
    Scene scene, plain;
    scene_init(&scene, 80, 80, 0);
    scene_init(&plain, 80, 80, 0);
    for (size_t i = 0; i < SAMPLE_CALL_COUNT; i++) {
        CHECK(fail_each(call, &scene, i) > 0 && call(&plain, i));
        CHECK(scene_digest(&scene) == scene_digest(&plain));
        if (strstr(SAMPLE_CALLS[i][1], "'label' 'one'")) // the scene is at its fullest
            CHECK(fail_each(draw_and_search, &scene, 0) > 20 &&
                  fail_each(copy_by_keyframe, &scene, 0) > 20);
    }
    CHECK(fail_each(call_in_parts, &scene, 0) > 20 && scene.sprite_count == 4);
    scene_finish(&scene);
    scene_finish(&plain);
    CHECK(mem_used() == 0);
    return 0;
}
