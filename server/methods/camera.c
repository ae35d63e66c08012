// `camera` and `clock`.
#include "server/methods/camera.h"

#include "server/methods/row_keys.h"
#include "server/methods/write_row_data.h"
#include "server/scene/camera_fit.h"
#include "server/scene/camera_follow.h"

void write_camera_keys(MsgpackWriter *writer, const Camera *camera, size_t more) {
    write_map(writer, (camera->has_rect ? 2 : 7) + camera->stretch + more);
    if (camera->has_rect) {
        write_numbers(write_key(writer, "rect"), camera->rect, 4);
    } else {
        write_numbers(write_key(writer, "position"), camera->position, 3);
        write_numbers(write_key(writer, "target"), camera->target, 3);
        write_numbers(write_key(writer, "up"), camera->up, 3);
        write_number(write_key(writer, "fov"), camera->fov);
        write_string(write_key(writer, "projection"),
                     camera->orthographic ? "orthographic" : "perspective");
        write_number(write_key(writer, "height"), camera->height);
    }
    if (camera->stretch)
        write_bool(write_key(writer, "stretch"), true);
    write_bool(write_key(writer, "flip_y"), camera->flip_y);
}

void write_camera(MsgpackWriter *writer, const Camera *camera) {
    write_camera_keys(writer, camera, 0);
}

void write_settings_view(MsgpackWriter *writer, const SceneSettings *settings, bool as_stored) {
    write_camera_keys(writer, &settings->camera, (size_t)(settings->aspect > 0) + as_stored);
    if (settings->aspect > 0)
        write_number(write_key(writer, "aspect"), settings->aspect);
    if (!as_stored)
        return;
    write_map(write_key(writer, "history"), 2);
    write_bool(write_key(writer, "automatic"), !settings->camera_set && !settings->camera.has_rect);
    write_bool(write_key(writer, "fitted"), settings->camera_fitted);
}

static void write_result(MsgpackWriter *writer, const Camera *camera, const Scene *scene) {
    const SceneSettings *settings = &scene->settings;
    bool follows = follow_is_live(scene);
    write_camera_keys(writer, camera, follows);
    if (!follows)
        return;
    const DataColumn *keys = key_column_of(scene_find(scene, *settings->followed)->sprites);
    write_map(write_key(writer, "follow"), keys ? 3 : 2);
    write_text(write_key(writer, "id"), *settings->followed);
    write_int(write_key(writer, "index"), (int64_t)settings->followed_row);
    if (keys)
        write_data_value(write_key(writer, "key"), keys, settings->followed_row);
}

static void take(double *values, const Arg *arg) {
    if (arg_sent(arg))
        memcpy(values, arg->number, (size_t)arg->count * sizeof *values);
}

// It has a z even if two numbers were sent.
static void take_vector(double vector[3], const Arg *arg) {
    if (arg_sent(arg))
        scale3(arg->number, 1, vector);
}

static bool set_pose(Camera *camera, const Arg *args, Error *error) {
    take_vector(camera->position, &args[CAMERA_POSITION]);
    take_vector(camera->target, &args[CAMERA_TARGET]);
    take_vector(camera->up, &args[CAMERA_UP]);
    take(&camera->fov, &args[CAMERA_FOV]);
    take(&camera->height, &args[CAMERA_HEIGHT]);
    // A position begins a 3D view, which takes neither of these from the 2D one before it.
    bool placed = arg_sent(&args[CAMERA_POSITION]);
    if (arg_sent(&args[CAMERA_PROJECTION]) || (placed && camera->rect_projection)) {
        camera->orthographic = arg_int(&args[CAMERA_PROJECTION]) == PROJECTION_ORTHOGRAPHIC;
        camera->rect_projection = false;
    }
    if (placed && camera->rect_flip_y)
        camera->flip_y = camera->rect_flip_y = false;
    double back[3];
    add3(camera->position, camera->target, -1, back);
    if (is_zero3(back) || !isfinite(length3(back)))
        return INVALID(error, "position: expected a point at some distance from the target");
    if (!camera_valid(camera))
        return INVALID(error, "height: it is needed, as the last rect gives no finite one");
    return camera->fov < 180 ||
           INVALID(error, "fov: expected degrees below 180, got %g", camera->fov);
}

static bool set_rect(Camera *camera, const double rect[4], Error *error) {
    memcpy(camera->rect, rect, sizeof camera->rect);
    camera->has_rect = camera->flip_y = camera->rect_projection = camera->rect_flip_y = true;
    camera->stretch = false;
    return camera_valid(camera) ||
           INVALID(error,
                   "rect: expected finite edges, and a width and a height above 0, got %g and %g",
                   camera->rect[2], camera->rect[3]);
}

// After any `rect`. With `fit`, it may begin a 2D view.
static bool set_stretch(Camera *camera, const Arg *args, Error *error) {
    const bool stretch = arg_int(&args[CAMERA_STRETCH]), had_rect = camera->has_rect;
    if (stretch && !had_rect && !arg_int(&args[CAMERA_FIT]))
        return INVALID(error, "stretch: it needs a 2D view, so send rect or fit with it");
    if (stretch && !had_rect)
        set_rect(camera, (double[]){0, 0, 1, 1}, error);
    if (stretch && (!had_rect || arg_given(&args[CAMERA_RECT])))
        camera->flip_y = false;
    camera->stretch = stretch;
    return camera_valid(camera) ||
           INVALID(error, "stretch: the rect's sides are %g and %g, but may differ by at most 1e%d",
                   camera->rect[2], camera->rect[3], MOST_STRETCH_DECADES);
}

// Without a `key`, the row need not exist.
static bool find_followed_row(const Scene *scene, const Arg *keys, size_t *row, Error *error) {
    double index = keys[FOLLOW_INDEX].number[0];
    *row = index < (double)NO_ROW ? (size_t)index : NO_ROW;
    if (!arg_given(&keys[FOLLOW_KEY]))
        return true;
    Node *node = find_node(scene, "follow.id", keys[FOLLOW_ID].text, error);
    return node && key_to_row(node, keys[FOLLOW_KEY].value, "follow.key", row, error);
}

static bool follow(const Scene *scene, const Arg *keys, Camera *camera, Error *error) {
    const Node *node = find_node(scene, "follow.id", keys[FOLLOW_ID].text, error);
    size_t row;
    if (!node || !find_followed_row(scene, keys, &row, error))
        return false;
    if (row >= node->sprites->count)
        return INVALID(error, "follow.index: %.15g is out of range; the object has %zu rows",
                       keys[FOLLOW_INDEX].number[0], node->sprites->count);
    camera_follow(camera, node->sprites, row, scene->time);
    return true;
}

// All but `follow` and `history`.
static bool set_view(Scene *scene, const Arg *args, int width, int height, Camera *camera,
                     Error *error) {
    const Arg *rect = &args[CAMERA_RECT], *flip_y = &args[CAMERA_FLIP_Y];
    bool fit = arg_int(&args[CAMERA_FIT]), posed = rect->state == ARG_NIL && camera->has_rect;
    for (int key = 0; key < CAMERA_POSE_COUNT; key++)
        posed |= arg_sent(&args[key]);
    if (arg_given(rect) && (posed || fit))
        return INVALID(error, "rect: it goes only with flip_y and stretch, not with %s",
                       fit ? "fit" : "position, target, up, fov, projection or height");
    if (posed && arg_int(&args[CAMERA_STRETCH]))
        return INVALID(error, "stretch: it needs a 2D view, but the call makes a 3D one");
    if (posed)
        *camera = camera_without_rect(camera, width, height);
    if ((posed && !set_pose(camera, args, error)) ||
        (arg_given(rect) && !set_rect(camera, rect->number, error)) ||
        (arg_sent(&args[CAMERA_STRETCH]) && !set_stretch(camera, args, error)))
        return false;
    if (arg_sent(flip_y)) {
        camera->flip_y = arg_given(flip_y) ? arg_int(flip_y) : camera->has_rect && !camera->stretch;
        camera->rect_flip_y = camera->has_rect;
    }
    if (fit)
        scene_fit(scene, camera, width, height);
    return true;
}

bool camera_from_args(Scene *scene, const Arg *args, int width, int height, Camera *camera,
                      Error *error) {
    return set_view(scene, args, width, height, camera, error) &&
           (!arg_given(&args[CAMERA_FOLLOW]) ||
            follow(scene, args[CAMERA_FOLLOW].keys, camera, error));
}

static bool set_followed(Scene *scene, const Arg *follow, Error *error) {
    size_t row;
    if (!find_followed_row(scene, follow->keys, &row, error))
        return false;
    const Text *id = arg_given(follow) ? text_copy(follow->keys[FOLLOW_ID].text) : NULL;
    if (arg_given(follow) && !id)
        return NO_MEMORY(error);
    follow_set(&scene->settings, id, row);
    return true;
}

// Once the camera is stored.
static void set_aspect(Scene *scene, const Arg *args) {
    SceneSettings *settings = &scene->settings;
    settings->aspect = arg_int(&args[CAMERA_FIT])
                           ? fitted_aspect(scene, &settings->camera, scene->width, scene->height)
                           : args[CAMERA_ASPECT].number[0];
}

// With `history`, the keys are stored as they are: no fit comes first, and nothing is aimed.
static bool restore_camera(Scene *scene, const Arg *args, MsgpackWriter *result, Error *error) {
    SceneSettings *settings = &scene->settings;
    const Arg *history = args[CAMERA_HISTORY].keys;
    Camera camera = settings->camera;
    if (!set_view(scene, args, scene->width, scene->height, &camera, error))
        return false;
    if (camera.has_rect && arg_int(&history[CAMERA_AUTOMATIC]))
        return INVALID(error, "history.automatic: it needs a 3D camera, not a rect");
    if (arg_sent(&args[CAMERA_FOLLOW]) && !set_followed(scene, &args[CAMERA_FOLLOW], error))
        return false;
    // A row that is added later is not the sprite that was followed.
    const Node *followed = settings->followed ? scene_find(scene, *settings->followed) : NULL;
    if (followed && settings->followed_row >= followed->sprites->count)
        settings->followed_row = NO_ROW;
    if (arg_given(&history[CAMERA_FROM_RECT])) {
        camera.rect_projection = arg_int(&history[CAMERA_FROM_RECT]) >> FROM_RECT_PROJECTION & 1;
        camera.rect_flip_y = arg_int(&history[CAMERA_FROM_RECT]) >> FROM_RECT_FLIP_Y & 1;
    }
    settings->camera = camera;
    settings->camera_set = !arg_int(&history[CAMERA_AUTOMATIC]);
    settings->camera_fitted = arg_int(&history[CAMERA_FITTED]);
    set_aspect(scene, args);
    if (result) {
        scene_follow(scene, &camera);
        write_result(result, &camera, scene);
    }
    return true;
}

CHANGE(change_camera) {
    if (arg_given(&args[CAMERA_HISTORY]))
        return restore_camera(scene, args, result, error);
    SceneSettings *settings = &scene->settings;
    Camera camera = settings->camera;
    // What is not sent stays as it would be seen, even if nothing has been drawn since the last
    // change.
    if (!settings->camera_set)
        scene_keep_in_view(scene, &camera, settings->camera_fitted, scene->width, scene->height);
    scene_follow(scene, &camera);
    if (!camera_from_args(scene, args, scene->width, scene->height, &camera, error) ||
        (arg_sent(&args[CAMERA_FOLLOW]) && !set_followed(scene, &args[CAMERA_FOLLOW], error)))
        return false;
    if (camera_call_sets(args)) {
        follow_end_if_expired(scene);
        scene_follow(scene, &camera);
        settings->camera = camera;
        settings->camera_set = true;
        set_aspect(scene, args);
    }
    if (result)
        write_result(result, &camera, scene);
    return true;
}

bool camera_call_sets(const Arg *args) {
    for (int key = 0; key < METHOD_CAMERA_KEY_COUNT; key++)
        if (key != CAMERA_FIT && arg_sent(&args[key]))
            return true;
    return arg_int(&args[CAMERA_FIT]);
}

CHANGE(change_clock) {
    (void)error;
    double time = scene->time, rate = scene->settings.clock.rate;
    take(&time, &args[CLOCK_TIME]);
    take(&rate, &args[CLOCK_RATE]);
    if (arg_sent(&args[CLOCK_TIME]) || arg_sent(&args[CLOCK_RATE]))
        scene_set_clock(scene, time, rate);
    if (arg_given(&args[CLOCK_LEAST_STEP]))
        scene->settings.least_step = (uint64_t)args[CLOCK_LEAST_STEP].number[0];
    if (scene->on_clock)
        scene->on_clock(scene->context);
    if (result) {
        write_map(result, 2);
        write_number(write_key(result, "time"), time);
        write_number(write_key(result, "rate"), rate);
    }
    return true;
}
