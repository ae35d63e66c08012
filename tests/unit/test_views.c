// A frame of several views gives, in each target, what a frame of that view alone gives.
// Usage: test-views [gl]
#include "check.h"

#include "renderer/renderer.h"
#include "server/scene/culled_snapshot.h"

enum { ROWS = 40000, ROW_BYTES = 3 * sizeof(float) };
enum { MAIN, SIDE };

// Both cameras see the origin. Only the main one sees y = 6, and only the other sees z = 60.
static const char *const OBJECTS[] = {
    "{'id' 'both' 'sprites' {'position' #40000} 'style' {'size_px' 2 'color' '#4080ff'}}",
    "{'id' 'main' 'sprites' {'position' [[0 6 0]]} 'style' {'shape' 'sphere' 'size' 2}}",
    "{'id' 'side' 'sprites' {'position' #9000} 'style' {'shape' 'sphere' 'size' 1} "
    "'transform' {'position' [0 0 60]}}",
    "{'id' 'crossing' 'sprites' {'position' [[0 0 5] [0 1 5] [5 0 20]] 'opacity' [1 0.5 1]} "
    "'style' {'shape' 'sphere' 'size' 3 'color' '#ff8000'}}",
    "{'id' 'sorted' 'sprites' {'position' [[3 2 0] [3 -2 30]] 'opacity' [1 0.5]} "
    "'style' {'size' 2 'layer' 1}}",
    "{'id' 'glow' 'sprites' {'position' [[-3 0 8]]} 'style' {'size' 3 'blend' 'additive'}}",
    "{'id' 'density' 'sprites' {'position' #99} 'style' {'blend' 'density'}}",
};

static Frame *snapshot(Scene *scene, int view) {
    static const Camera CAMERAS[] = {
        [MAIN] = {.position = {0, 0, 30}, .up = {0, 1, 0}, .fov = 30},
        [SIDE] = {.position = {50, 0, 30},
                  .target = {0, 0, 30},
                  .up = {0, 1, 0},
                  .fov = 30,
                  .height = 8,
                  .orthographic = true},
    };
    static const int SIZES[][2] = {[MAIN] = {96, 80}, [SIDE] = {300, 34}};
    Frame *frame =
        scene_snapshot(scene, &CAMERAS[view], SIZES[view][0], SIZES[view][1], 1, NULL, NULL);
    CHECK(frame);
    return frame;
}

static RenderJob run(Renderer *renderer, Drawing drawing) {
    RenderJob job = {.drawing = drawing};
    CHECK(renderer_run(renderer, &job));
    CHECK(!strcmp(renderer_backend(renderer), job.stats.draw_calls ? "gl" : "cpu"));
    return job;
}

static bool same_plane(const Image *image, const void *a, const void *b) {
    return a && b && !memcmp(a, b, image_area(image) * sizeof(uint32_t));
}

static void check_image(const Image *actual, const Image *expected, Attachments attachments) {
    CHECK(actual->width == expected->width && actual->height == expected->height);
    CHECK(attachments & ATTACH_COLOR ? same_plane(actual, actual->pixels, expected->pixels)
                                     : !actual->pixels);
    CHECK(attachments & ATTACH_DEPTH ? same_plane(actual, actual->depth, expected->depth)
                                     : !actual->depth);
}

static void check_view(Renderer *renderer, size_t view, const Image *expected,
                       Attachments attachments) {
    Image image;
    CHECK(renderer_read_view(renderer, view, &image));
    check_image(&image, expected, attachments);
    image_finish(&image);
}

// The side view is 8 units high and 34 pixels, so z = 60 lies 127 pixels left of its centre.
static void check_sees_far_object(const Image *side) {
    size_t covered = 0;
    for (size_t i = 0; i < image_area(side); i++)
        covered += i % (size_t)side->width < 40 && side->depth[i] > 45 && side->depth[i] < 55;
    CHECK(covered > 50);
}

// `options` gives the main view's supersampling and the limit on rows.
static void test_targets(Renderer *renderer, Scene *scene, Drawing options) {
    Frame *frames[] = {snapshot(scene, MAIN), snapshot(scene, SIDE)};
    options.frame = frames[MAIN];
    options.depth = true;
    RenderJob main_alone = run(renderer, options);
    RenderJob side_alone = run(renderer, (Drawing){.frame = frames[SIDE],
                                                   .supersample = 1,
                                                   .depth = true,
                                                   .most_rows = options.most_rows});
    check_sees_far_object(&side_alone.image);
    CHECK(side_alone.stats.sampled == (options.most_rows > 0));

    const Attachments lists[] = {ATTACH_DEPTH, ATTACH_COLOR, ATTACH_COLOR | ATTACH_DEPTH};
    for (size_t count = 1; count <= COUNT_OF(lists); count++) {
        CHECK(frame_add_view(frames[MAIN], frames[SIDE], lists[count - 1]));
        RenderJob together = run(renderer, options);
        check_image(&together.image, &main_alone.image, ATTACH_COLOR | ATTACH_DEPTH);
        CHECK(together.stats.sprites == main_alone.stats.sprites);
        for (size_t i = 0; i < count; i++)
            check_view(renderer, i, &side_alone.image, lists[i]);
        render_job_release_outputs(&together);
    }
    CHECK(!frame_add_view(frames[MAIN], frames[SIDE], ATTACH_DEPTH));
    render_job_release_outputs(&main_alone);
    render_job_release_outputs(&side_alone);
    mem_release(frames[MAIN]);
    mem_release(frames[SIDE]);
}

static size_t bytes_uploaded(Renderer *renderer, Scene *scene) {
    Frame *frame = snapshot(scene, MAIN), *side = snapshot(scene, SIDE);
    CHECK(frame_add_view(frame, side, ATTACH_DEPTH));
    mem_release(side);
    RenderJob job = run(renderer, (Drawing){.frame = frame, .supersample = 1});
    render_job_release_outputs(&job);
    mem_release(frame);
    return job.stats.upload_bytes;
}

static void test_rows_are_uploaded_once(Renderer *renderer, Scene *scene) {
    bytes_uploaded(renderer, scene); // which fills the cache
    const size_t each_frame = bytes_uploaded(renderer, scene);
    CHECK(each_frame < 256); // the order of a few alpha sprites, on the basic path
    CHECK(!apply(scene, "update", "{'id' 'both' 'sprites' {'position' #40000}}").code);
    CHECK(bytes_uploaded(renderer, scene) == each_frame + (size_t)ROWS * ROW_BYTES);
}

int main(int argc, char **argv) {
    const bool gl = argc > 1 && !strcmp(argv[1], "gl");
    Scene scene;
    scene_init(&scene, 8, 8, 0);
    CHECK(!apply(&scene, "view", "{'occlusion' 0.5}").code);
    for (size_t i = 0; i < COUNT_OF(OBJECTS); i++)
        CHECK(!apply(&scene, "create", OBJECTS[i]).code);
    Error error = {0};
    Renderer *renderer =
        renderer_create(gl ? BACKEND_GL : BACKEND_CPU, 2, &(GlOptions){.gpu = -1}, &error);
    CHECK(renderer);
    if (gl)
        test_rows_are_uploaded_once(renderer, &scene);
    test_targets(renderer, &scene, (Drawing){.supersample = 1});
    test_targets(renderer, &scene, (Drawing){.supersample = 2});
    // The views have different numbers of rows, so this samples 'both' by 2 in one and 4 in the
    // other.
    test_targets(renderer, &scene, (Drawing){.supersample = 1, .most_rows = 22000});
    renderer_destroy(renderer);
    scene_finish(&scene);
    return 0;
}
