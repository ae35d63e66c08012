// Plays the recording on standard input, and writes each step's RGBA pixels to standard output. It
// uses the core alone.
#include "renderer/renderer.h"
#include "server/record/player.h"
#include "server/scene/culled_snapshot.h"

static bool write_picture(Renderer *renderer, Scene *scene, Error *error) {
    Frame *frame =
        scene_snapshot(scene, &scene->settings.camera, scene->width, scene->height, 1, NULL, NULL);
    RenderJob job = {.drawing = {.frame = frame, .supersample = 1}};
    bool drawn = frame && renderer_run(renderer, &job);
    if (drawn)
        fwrite(job.image.pixels, sizeof *job.image.pixels, image_area(&job.image), stdout);
    render_job_clear(&job);
    return drawn || NO_MEMORY(error);
}

static bool play(Player *player, Scene *scene, Error *error) {
    if (!player_init(player, stdin, error))
        return false;
    scene->width = (int)player->reader.header.width;
    scene->height = (int)player->reader.header.height;
    if (!player_load(player, scene, error) || error->code)
        return false;
    Renderer *renderer = renderer_create(BACKEND_CPU, 1, NULL, error);
    if (!renderer)
        return false;
    bool ok = true;
    for (size_t step = 0; ok && step < player->steps.count; step++) {
        ok = player_seek_step(player, (double)step, error);
        while (ok && player_seeking(player))
            ok = player_advance(player, 0, error);
        ok = ok && write_picture(renderer, scene, error);
    }
    renderer_destroy(renderer);
    return ok;
}

int main(void) {
    Scene scene;
    Player player;
    Error error = {0};
    scene_init(&scene, 1, 1, 0);
    bool ok = play(&player, &scene, &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    player_finish(&player);
    scene_finish(&scene);
    return !ok;
}
