#include "server/scene/camera_follow.h"

static const Node *followed_node(const Scene *scene) {
    return scene->settings.followed ? scene_find(scene, *scene->settings.followed) : NULL;
}

static bool is_live(const Sprites *sprites, size_t row, double time) {
    if (row >= sprites->count)
        return false;
    AnimatedObject now;
    double life;
    animated_init(&now, (Object){sprites, NULL}, time);
    animated_lives(&now, row, 1, &life);
    return life > 0;
}

bool camera_aim(Camera *camera, const double point[3]) {
    Camera moved = *camera;
    double back[3];
    add3(camera->position, camera->target, -1, back);
    scale3(point, 1, moved.target);
    add3(moved.target, back, 1, moved.position);
    for (int i = 0; camera->has_rect && i < 2; i++)
        moved.rect[i] = moved.target[i] - camera->rect[i + 2] / 2;
    if (!is_finite3(moved.target) || !camera_valid(&moved))
        return false;
    *camera = moved;
    return true;
}

bool camera_follow(Camera *camera, const Sprites *sprites, size_t row, double time) {
    if (row >= sprites->count)
        return false;
    AnimatedObject now;
    double born, lifetime, place[1][3];
    sprites_read(sprites, COLUMN_BORN, row, 1, &born);
    sprites_read(sprites, COLUMN_LIFETIME, row, 1, &lifetime);
    animated_init(&now, (Object){sprites, NULL}, fmin(time, born + (lifetime < 0 ? 0 : lifetime)));
    animated_positions(&now, row, 1, place, NULL);
    animated_to_world(&now, place[0], place[0]);
    return camera_aim(camera, place[0]);
}

void scene_follow(const Scene *scene, Camera *camera) {
    const Node *node = followed_node(scene);
    if (node)
        camera_follow(camera, node->sprites, scene->settings.followed_row, scene->time);
}

void follow_set(SceneSettings *settings, const Text *id, size_t row) {
    mem_release(settings->followed);
    settings->followed = id;
    settings->followed_row = row;
}

bool follow_is_live(const Scene *scene) {
    const Node *node = followed_node(scene);
    return node && is_live(node->sprites, scene->settings.followed_row, scene->time);
}

void follow_end_if_expired(Scene *scene) {
    // A missing object may be made again, as by a program that clears the scene for each step.
    if (followed_node(scene) && !follow_is_live(scene))
        follow_set(&scene->settings, NULL, 0);
}

static bool is_tracked(const Scene *scene, const Node *node) {
    return scene->tracked.id && scene_find(scene, *scene->tracked.id) == node;
}

TrackedRows followed_rows(const Scene *scene, const Node *node) {
    return (TrackedRows){{followed_node(scene) == node ? scene->settings.followed_row : NO_ROW,
                          is_tracked(scene, node) ? scene->tracked.row : NO_ROW}};
}

void follow_renumber(Scene *scene, const Node *node, TrackedRows tracked) {
    if (followed_node(scene) == node)
        scene->settings.followed_row = tracked.rows[0];
    if (is_tracked(scene, node))
        scene->tracked.row = tracked.rows[1];
}

void follow_update(Scene *scene, const Camera *before) {
    follow_end_if_expired(scene);
    const Node *node = followed_node(scene);
    Camera after = *before;
    if (!node || !camera_follow(&after, node->sprites, scene->settings.followed_row, scene->time))
        scene->settings.camera = *before;
}
