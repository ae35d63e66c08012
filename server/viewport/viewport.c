#include "server/viewport/viewport.h"

#include "server/scene/camera_fit.h"
#include "server/scene/camera_follow.h"
#include "server/scene/scene_state.h"

CameraSetting camera_setting_of(const SceneSettings *settings) {
    return (CameraSetting){settings->camera, settings->camera_set, settings->camera_fitted,
                           settings->aspect};
}

static CameraSetting setting_in_use(const Viewport *viewport, const Scene *scene) {
    return viewport->detached ? viewport->own : camera_setting_of(&scene->settings);
}

// Shows as much from side to side as a picture whose width is `aspect` times its height.
static void widen(Camera *camera, double aspect, int width, int height) {
    double factor = aspect * height / width;
    if (factor <= 1 + 1e-9 || camera->has_rect) // a rect is always shown whole
        return;
    Camera wider = *camera;
    wider.height *= factor;
    wider.fov = fmin(atan(tan(camera->fov * PI / 360) * factor) * 360 / PI, 170);
    *camera = camera_valid(&wider) ? wider : *camera;
}

// Aims at the sprite that the scene follows, or at where that was last.
static void aim_at_followed(const Viewport *viewport, const Scene *scene, Camera *camera) {
    if (!viewport->detached || follow_is_live(scene)) {
        scene_follow(scene, camera);
    } else if (viewport->tracks) {
        Camera ended = scene->settings.camera;
        scene_follow(scene, &ended);
        camera_aim(camera, camera_without_rect(&ended, 1, 1).target);
    }
}

Camera viewport_camera(const Viewport *viewport, Scene *scene) {
    CameraSetting setting = setting_in_use(viewport, scene);
    Camera *camera = &setting.camera;
    int width = viewport->width, height = viewport->height;
    if (setting.set) {
        widen(camera, setting.aspect, width, height);
    } else {
        scene_keep_in_view(scene, camera, setting.fitted, scene->width, scene->height);
        if (width * scene->height < height * scene->width) // a narrower picture may need more room
            scene_keep_in_view(scene, camera, true, width, height);
    }
    aim_at_followed(viewport, scene, camera);
    if (viewport->aims)
        camera_aim(camera, viewport->aim);
    return *camera;
}

Margins viewport_margins(const Viewport *viewport, const Scene *scene, const Camera *camera) {
    if (viewport->hides_ticks)
        return (Margins){0};
    return plot_margins(&scene->settings.view_settings, camera, viewport->width, viewport->height,
                        viewport_pixel_ratio(viewport), viewport->controls_height);
}

// Makes an empty scene a copy without the hidden objects. False if it would be no different.
static bool copy_visible(Scene *copy, Scene *scene, const Look *look) {
    const SceneState *state = look && look->entries.count ? scene_state(scene) : NULL;
    const bool copied = state && scene_restore(copy, state);
    mem_release(state);
    for (size_t i = 0; copied && i < look->entries.count; i++) {
        const ObjectLook *changes = &look->entries.items[i]->changes;
        Node *node = changes->hidden ? scene_find(copy, *changes->id) : NULL;
        if (node)
            scene_remove(copy, node);
    }
    return copied;
}

CameraSetting viewport_fitted(const Viewport *viewport, Scene *scene) {
    CameraSetting fit = {.camera = viewport_camera(viewport, scene), .set = true};
    Scene copy;
    scene_init(&copy, scene->width, scene->height, scene->wall);
    Scene *visible = copy_visible(&copy, scene, viewport->look) ? &copy : scene;
    scene_fit(visible, &fit.camera, viewport->width, viewport->height);
    fit.aspect = fitted_aspect(visible, &fit.camera, viewport->width, viewport->height);
    scene_finish(&copy);
    return fit;
}

void viewport_set_camera(Viewport *viewport, const Scene *scene, const CameraSetting *setting) {
    viewport->detached = true;
    viewport->own = *setting;
    viewport->tracks = follow_is_live(scene);
}

void viewport_detach(Viewport *viewport, const Scene *scene) {
    CameraSetting setting = setting_in_use(viewport, scene);
    aim_at_followed(viewport, scene, &setting.camera);
    viewport_set_camera(viewport, scene, &setting);
}

void viewport_attach(Viewport *viewport) {
    viewport->version += viewport->detached;
    viewport->detached = false;
}

void viewport_refit(Viewport *viewport, Scene *scene) {
    CameraSetting *own = &viewport->own;
    if (viewport->detached && !own->set)
        own->fitted |=
            scene_keep_in_view(scene, &own->camera, own->fitted, scene->width, scene->height);
}

void viewport_set_look(Viewport *viewport, const Look *look) {
    mem_release(viewport->look);
    viewport->look = look;
    viewport->version++;
}

bool viewport_set_changes(Viewport *viewport, const ObjectLook *changes) {
    Look *look = look_copy(viewport->look);
    const bool ok = look && look_set(look, changes);
    if (ok)
        viewport_set_look(viewport, look);
    else
        mem_release(look);
    return ok;
}

bool viewport_hide(Viewport *viewport, Text id, bool hidden) {
    const Text *copy = text_copy(id);
    if (!copy)
        return false;
    ObjectLook changes = look_changes(viewport->look, copy);
    changes.hidden = hidden;
    const bool ok = viewport_set_changes(viewport, &changes);
    mem_release(copy);
    return ok;
}
