#include "server/viewport/viewport.h"

#include "server/scene/camera_fit.h"
#include "server/scene/camera_follow.h"

void viewport_finish(Viewport *viewport) {
    for (size_t i = 0; i < viewport->hidden.count; i++)
        mem_release(viewport->hidden.items[i]);
    DYN_ARRAY_FINISH(&viewport->hidden);
}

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
    return *camera;
}

Margins viewport_margins(const Viewport *viewport, const Scene *scene, const Camera *camera) {
    if (viewport->hides_ticks)
        return (Margins){0};
    return plot_margins(&scene->settings.view_settings, camera, viewport->width, viewport->height,
                        viewport_pixel_ratio(viewport), viewport->controls_height);
}

CameraSetting viewport_fitted(const Viewport *viewport, Scene *scene) {
    CameraSetting fit = {.camera = viewport_camera(viewport, scene), .set = true};
    scene_fit(scene, &fit.camera, viewport->width, viewport->height);
    fit.aspect = fitted_aspect(scene, &fit.camera, viewport->width, viewport->height);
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

// The count if it is not hidden.
static size_t find_hidden(const Viewport *viewport, Text id) {
    size_t at = 0;
    while (at < viewport->hidden.count && !text_equal(*viewport->hidden.items[at], id))
        at++;
    return at;
}

bool viewport_hides(const Viewport *viewport, Text id) {
    return find_hidden(viewport, id) < viewport->hidden.count;
}

bool viewport_hide(Viewport *viewport, Text id, bool hidden) {
    size_t at = find_hidden(viewport, id);
    if (hidden == (at < viewport->hidden.count))
        return true;
    viewport->version++;
    if (!hidden) {
        mem_release(viewport->hidden.items[at]);
        viewport->hidden.items[at] = viewport->hidden.items[--viewport->hidden.count];
        return true;
    }
    const Text *copy = text_copy(id);
    if (copy && DYN_ARRAY_PUSH(&viewport->hidden, copy))
        return true;
    mem_release(copy);
    return false;
}
