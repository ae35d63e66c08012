// A viewport: how a scene is looked at. A picture is a function of a scene and a viewport, and
// taking one changes neither. (The scene is not const only because it caches bounds.)
#pragma once

#include "server/scene/plot_layout.h"
#include "server/scene/scene.h"
#include "server/viewport/look.h"

// A camera as it is stored, before a picture's size and a followed sprite apply to it.
typedef struct CameraSetting {
    Camera camera;
    bool set, fitted; // as SceneSettings.camera_set and camera_fitted
    double aspect;    // as in SceneSettings
} CameraSetting;

// The moves that users have made of one camera. LOD sampling applies while they go on.
typedef struct CameraMotion {
    uint64_t moves;
    double moved_at;
} CameraMotion;

typedef enum OverlayLevel {
    OVERLAY_LEVEL_NONE,
    OVERLAY_LEVEL_FIGURE,
    OVERLAY_LEVEL_HUD,      // for a client that only takes pictures
    OVERLAY_LEVEL_TOOLTIP,  // for a viewer that draws its own controls
    OVERLAY_LEVEL_CONTROLS, // for any other viewer
} OverlayLevel;

// With only its size set, it shows every object through the scene's camera, with no overlay.
typedef struct Viewport {
    int width, height;
    double scale;       // as Frame.scale, or 0 for 1
    double pixel_ratio; // the overlay's pixels per point; 0 if the picture is on no display of ours
    OverlayLevel overlay;
    bool hides_guides, hides_ticks; // the second takes their margins away too
    double controls_height; // in points, along the bottom; a framed plot keeps clear of them

    bool detached; // it has a camera of its own, and the next three apply
    CameraSetting own;
    bool tracks; // the scene followed a sprite as `own` was set, so it stays where that ends
    CameraMotion motion;
    bool aims; // its camera is moved to look at the next
    double aim[3];
    const Look *look;
    uint64_t version; // rises with each change that only this viewport shows
} Viewport;

// The scene's own viewport.
static inline Viewport viewport_of_scene(const Scene *scene) {
    return (Viewport){.width = scene->width, .height = scene->height};
}

// The same at another size. It borrows from `viewport`.
static inline Viewport viewport_resized(const Viewport *viewport, int width, int height) {
    Viewport resized = *viewport;
    resized.width = width;
    resized.height = height;
    return resized;
}

static inline double viewport_scale(const Viewport *viewport) {
    return viewport->scale > 0 ? viewport->scale : 1;
}

static inline bool viewport_shows_ticks(const Viewport *viewport, const Scene *scene) {
    return scene->settings.view_settings.ticks && !viewport->hides_ticks && !viewport->hides_guides;
}

static inline double viewport_pixel_ratio(const Viewport *viewport) {
    const double scale = viewport_scale(viewport);
    return viewport->pixel_ratio > 0 ? viewport->pixel_ratio
                                     : scale * overlay_pixel_ratio(viewport->height / scale);
}

CameraSetting camera_setting_of(const SceneSettings *settings);
// The camera that a picture of this scene gets.
Camera viewport_camera(const Viewport *viewport, Scene *scene);
Margins viewport_margins(const Viewport *viewport, const Scene *scene, const Camera *camera);
// That camera, moved so that it frames what is not hidden.
CameraSetting viewport_fitted(const Viewport *viewport, Scene *scene);

// As scene_snapshot(), at the viewport's size, with its margins, and without the objects that it
// hides. `camera` is NULL for the viewport's.
Frame *viewport_snapshot(const Viewport *viewport, Scene *scene, const Camera *camera,
                         const double *only, size_t *active_areas);
// Whether it may differ at another scene time.
bool frame_is_animated(const Scene *scene, const Frame *frame);

// Gives it a camera of its own.
void viewport_set_camera(Viewport *viewport, const Scene *scene, const CameraSetting *setting);
// The same with the one that it has now, so that moves of the scene's camera pass it by.
void viewport_detach(Viewport *viewport, const Scene *scene);
// Goes back to the scene's camera.
void viewport_attach(Viewport *viewport);
// As scene_refit(), for a camera of its own. Its next picture is the same either way.
void viewport_refit(Viewport *viewport, Scene *scene);

// Takes over the look.
void viewport_set_look(Viewport *viewport, const Look *look);
// These two are false when memory runs out.
bool viewport_set_changes(Viewport *viewport, const ObjectLook *changes);
bool viewport_hide(Viewport *viewport, Text id, bool hidden);
