#include "server/scene/camera_fit.h"

#include "renderer/primitives/object_bounds.h"
#include "server/scene/plot_layout.h"

#define MARGIN 1.05
#define ROOM_TO_GROW 1.15
#define SMALL_PART 0.35

// False, and no change, if they are empty or too large for arithmetic.
static bool bounds_join(Bounds *all, const Bounds *bounds) {
    if (!(length3(bounds->box.min) < 1e300 && length3(bounds->box.max) < 1e300))
        return false;
    box_join(&all->box, &bounds->box);
    all->pixels = MAX(all->pixels, bounds->pixels);
    return true;
}

Bounds scene_extent(Scene *scene) {
    if (scene->extent.version == scene->version &&
        (scene->extent.time == scene->time ||
         (!scene->extent.animated && scene->extent.time < scene->time)))
        return scene->extent.bounds;
    Bounds all = {BOX_EMPTY, 0};
    bool animated = false;
    scene->extent.rows_read = 0;
    LIST_EACH(link, &scene->nodes) {
        Node *node = CONTAINER(link, Node, order);
        if (!node->sprites->style.visible || node->sprites->style.space == SPACE_SCREEN)
            continue;
        AnimatedObject now;
        animated_init(&now, node_object(node), scene->time);
        Bounds bounds = animated_exact_bounds(&now);
        bounds_repeat(&bounds, &now.sprites->style, &scene->settings.view_settings.setting);
        animated |= is_animating(&now);
        scene->extent.rows_read += is_animating(&now) ? now.sprites->count : 0;
        bounds_join(&all, &bounds);
    }
    scene->extent.version = scene->version;
    scene->extent.time = scene->time;
    scene->extent.animated = animated;
    return scene->extent.bounds = all;
}

// What the camera needs so as to see the whole box from a target.
typedef struct CameraFit {
    double distance, height;
} CameraFit;

static CameraFit need_for(const Camera *camera, const Bounds *bounds, const double target[3],
                          int width, int height, double margin) {
    View view;
    view_init(&view, camera, width, height);
    // The share of the view's half height that is left across and down, beside the pixel sizes.
    double room[2] = {MAX(width - 2 * bounds->pixels, width / 8.0) / height / margin,
                      MAX(height - 2 * bounds->pixels, height / 8.0) / height / margin};
    double slope = tan(camera->fov * PI / 360);
    CameraFit need = {0};
    for (int i = 0; i < 8; i++) {
        double corner[3];
        box_corner(&bounds->box, i, corner);
        add3(corner, target, -1, corner);
        view_direction(&view, corner, corner);
        double half = MAX(fabs(corner[0]) / room[0], fabs(corner[1]) / room[1]);
        need.height = MAX(need.height, 2 * half);
        need.distance = MAX(need.distance, MAX(half / slope, fabs(corner[2]) / 4) - corner[2]);
    }
    return need;
}

static void fit_bounds(Camera *camera, Bounds bounds, int width, int height, double margin) {
    double center[3] = {0}, half[3] = {0};
    if (!box_empty(&bounds.box))
        box_split(&bounds.box, center, half);
    if (is_zero3(half)) { // nothing gives a scale
        bounds.box = BOX_EMPTY;
        box_include(&bounds.box, center, MAX(1, length3(center) * 1e-6));
    }
    Camera fitted = camera_without_rect(camera, width, height);
    CameraFit need = need_for(&fitted, &bounds, center, width, height, margin);
    need.distance = MAX(need.distance, length3(center) * 1e-14);
    fitted.height = need.height > 0 ? need.height : need.distance;
    if (camera->has_rect) {
        double across = fitted.height * width / height;
        Camera flat = *camera;
        memcpy(flat.rect,
               (double[]){center[0] - across / 2, center[1] - fitted.height / 2, across,
                          fitted.height},
               sizeof flat.rect);
        *camera = camera_valid(&flat) ? flat : *camera;
        return;
    }
    View view;
    view_init(&view, &fitted, width, height);
    scale3(center, 1, fitted.target);
    add3(center, view.axes[2], -need.distance, fitted.position);
    // Rounding in the direction must not make a second fit differ from the first.
    double moved[3], turned[3], slack = need.distance * 1e-9 + length3(center) * 1e-14;
    add3(fitted.position, camera->position, -1, moved);
    add3(fitted.target, camera->target, -1, turned);
    bool differs =
        length3(moved) > slack || !is_zero3(turned) || fabs(fitted.height - camera->height) > slack;
    if (differs && camera_valid(&fitted))
        *camera = fitted;
}

Bounds scene_fit_bounds(Scene *scene) {
    const ViewSettings *view_settings = &scene->settings.view_settings;
    if (!view_settings->has_box)
        return scene_extent(scene);
    Bounds all = {view_settings->box, 0};
    LIST_EACH(link, &scene->nodes) {
        const Sprites *sprites = CONTAINER(link, Node, order)->sprites;
        Bounds images = {view_settings->box, 0};
        if (sprites->style.visible && sprites->count)
            bounds_repeat(&images, &sprites->style, &view_settings->setting);
        box_join(&all.box, &images.box);
    }
    return all;
}

// Sizes follow x, so they cannot be a part of the box: they come back as `padding`.
static Bounds unpadded_extent(Scene *scene, double *padding) {
    Bounds all = {BOX_EMPTY, 0};
    LIST_EACH(link, &scene->nodes) {
        AnimatedObject now;
        animated_init(&now, node_object(CONTAINER(link, Node, order)), scene->time);
        const Style *style = &now.sprites->style;
        if (!style->visible || style->space == SPACE_SCREEN)
            continue;
        double own;
        Bounds bounds = animated_unpadded_bounds(&now, &own);
        bounds_repeat(&bounds, style, &scene->settings.view_settings.setting);
        if (bounds_join(&all, &bounds))
            *padding = MAX(*padding, own);
    }
    return all;
}

// Each axis is fitted by itself.
static void fit_stretched(Scene *scene, Camera *camera, int width, int height) {
    double padding = 0, center[3] = {0}, half[3] = {0};
    const Bounds bounds = scene->settings.view_settings.has_box ? scene_fit_bounds(scene)
                                                                : unpadded_extent(scene, &padding);
    if (!box_empty(&bounds.box))
        box_split(&bounds.box, center, half);
    half[0] += padding;
    Camera fitted = *camera;
    double pixels = bounds.pixels;
    for (int i = 0; i < 2; i++) {
        const double side = i ? height : width;
        if (half[i] == 0) // nothing gives a scale
            half[i] = center[i] != 0 ? fabs(center[i]) / 20 : 1;
        half[i] = MAX(half[i], fabs(center[i]) * 1e-13);
        half[i] *= MARGIN * side / MAX(side - 2 * pixels, side / 8);
        fitted.rect[i] = center[i] - half[i];
        fitted.rect[i + 2] = 2 * half[i];
        pixels += padding * width / fitted.rect[2];
    }
    *camera = camera_valid(&fitted) ? fitted : *camera;
}

void scene_fit(Scene *scene, Camera *camera, int width, int height) {
    const ViewSettings *view_settings = &scene->settings.view_settings;
    const Margins margins =
        plot_margins(view_settings, camera, width, height, overlay_pixel_ratio(height), 0);
    width = plot_width(margins, width);
    height = plot_height(margins, height);
    if (camera->stretch) {
        fit_stretched(scene, camera, width, height);
        return;
    }
    Bounds bounds = scene_fit_bounds(scene);
    bounds.pixels += camera->has_rect ? 0 : box_label_room(view_settings, width, height);
    fit_bounds(camera, bounds, width, height, MARGIN);
}

bool scene_keep_in_view(Scene *scene, Camera *camera, bool fitted, int width, int height) {
    Bounds bounds = scene_extent(scene);
    if (scene->settings.view_settings.has_box)
        box_join(&bounds.box, &scene->settings.view_settings.box);
    if (box_empty(&bounds.box))
        return false;
    bounds.pixels += box_label_room(&scene->settings.view_settings, width, height);
    double center[3], half[3], back[3];
    box_split(&bounds.box, center, half);
    add3(camera->position, camera->target, -1, back);
    bool outgrown =
        need_for(camera, &bounds, camera->target, width, height, 1).distance > length3(back);
    add3(camera->position, center, -1, back);
    double enough = need_for(camera, &bounds, center, width, height, 1).distance;
    bool shrunk = !is_zero3(half) && enough < SMALL_PART * length3(back);
    if (fitted && !outgrown && !shrunk)
        return false;
    Camera before = *camera;
    fit_bounds(camera, bounds, width, height, fitted && !shrunk ? ROOM_TO_GROW : MARGIN);
    add3(camera->position, before.position, -1, back);
    return !fitted || !is_zero3(back);
}

bool scene_refit(Scene *scene) {
    SceneSettings *settings = &scene->settings;
    Camera camera = settings->camera;
    if (settings->camera_set ||
        !scene_keep_in_view(scene, &camera, settings->camera_fitted, scene->width, scene->height))
        return false;
    settings->camera = camera;
    settings->camera_fitted = true;
    return true;
}

void scene_resume_automatic(Scene *scene) {
    SceneSettings *settings = &scene->settings;
    Camera unfitted = settings_default(0).camera;
    settings->camera_set = false;
    settings->camera_fitted = !camera_equal(&settings->camera, &unfitted);
}

double fitted_aspect(Scene *scene, const Camera *camera, int width, int height) {
    Bounds bounds = scene_fit_bounds(scene);
    View view;
    view_init(&view, camera, width, height);
    double half = 0;
    for (int i = 0; i < 8 && !box_empty(&bounds.box); i++) {
        double corner[3];
        box_corner(&bounds.box, i, corner);
        view_from_world(&view, corner, corner);
        half = fmax(half, fabs(corner[0]) * view.focal / (view.orthographic ? 1 : corner[2]));
    }
    bounds.pixels += box_label_room(&scene->settings.view_settings, width, height);
    return fmin(2 * (half * MARGIN + bounds.pixels), width) / height;
}
