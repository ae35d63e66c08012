// `camera`, `view`, `clock` and `step`.
#include "server/methods/families.h"

#include "base/color.h"
#include "server/scene/fit.h"

void write_camera(Writer *writer, const Camera *camera) {
    write_map(writer, camera->has_rect ? 2 : 7);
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
    write_bool(write_key(writer, "flip_y"), camera->flip_y);
}

static void take(double *values, const Arg *arg) {
    if (arg_sent(arg))
        memcpy(values, arg->number, (size_t)arg->count * sizeof *values);
}

static bool set_pose(Camera *camera, const Arg *args, Error *error) {
    take(camera->position, &args[CAMERA_POSITION]);
    take(camera->target, &args[CAMERA_TARGET]);
    take(camera->up, &args[CAMERA_UP]);
    take(&camera->fov, &args[CAMERA_FOV]);
    take(&camera->height, &args[CAMERA_HEIGHT]);
    if (arg_sent(&args[CAMERA_PROJECTION]))
        camera->orthographic = arg_int(&args[CAMERA_PROJECTION]);
    double back[3];
    add3(camera->position, camera->target, -1, back);
    if (is_zero3(back) || !isfinite(length3(back)))
        return INVALID(error, "position: expected a point at some distance from the target");
    if (!camera_valid(camera))
        return INVALID(error, "height: it is needed, as the last rect gives no finite one");
    if (is_zero3(camera->up))
        return INVALID(error, "up: expected a direction, got [0, 0, 0]");
    return camera->fov < 180 ||
           INVALID(error, "fov: expected degrees below 180, got %g", camera->fov);
}

static bool set_rect(Camera *camera, const Arg *rect, Error *error) {
    take(camera->rect, rect);
    camera->has_rect = camera->flip_y = true;
    return camera_valid(camera) ||
           INVALID(error,
                   "rect: expected finite edges, and a width and a height above 0, got %g and %g",
                   camera->rect[2], camera->rect[3]);
}

CHANGE(change_camera) {
    Camera camera = scene->stage.camera;
    const Arg *rect = &args[CAMERA_RECT];
    bool fit = arg_int(&args[CAMERA_FIT]), posed = rect->state == ARG_NIL && camera.has_rect;
    for (int key = CAMERA_POSITION; key <= CAMERA_HEIGHT; key++)
        posed |= arg_sent(&args[key]);
    if (arg_given(rect) && (posed || fit))
        return INVALID(error, "rect: it goes only with flip_y, not with %s",
                       fit ? "fit" : "position, target, up, fov, projection or height");
    // What is not sent stays as it would be seen, even if nothing has been drawn since the last
    // change.
    if (!scene->stage.camera_set)
        scene_keep_in_view(scene, &camera, scene->stage.camera_fitted, scene->width, scene->height);
    if (posed)
        camera = camera_without_rect(&camera, scene->width, scene->height);
    if ((posed && !set_pose(&camera, args, error)) ||
        (arg_given(rect) && !set_rect(&camera, rect, error)))
        return false;
    if (arg_sent(&args[CAMERA_FLIP_Y]))
        camera.flip_y =
            arg_given(&args[CAMERA_FLIP_Y]) ? arg_int(&args[CAMERA_FLIP_Y]) : camera.has_rect;
    if (fit)
        scene_fit(scene, &camera, scene->width, scene->height);
    if (camera_call_sets(args)) {
        scene->stage.camera = camera;
        scene->stage.camera_set = true;
    }
    if (result)
        write_camera(result, &camera);
    return true;
}

bool camera_call_sets(const Arg *args) {
    for (int key = CAMERA_POSITION; key <= CAMERA_RECT; key++)
        if (arg_sent(&args[key]))
            return true;
    return arg_int(&args[CAMERA_FIT]);
}

static bool copy_text(const Arg *arg, const Text **copy) {
    *copy = arg_given(arg) ? text_copy(arg->text) : NULL;
    return *copy || !arg_given(arg);
}

static void take_text(const Text **field, const Arg *arg, const Text *copy) {
    if (!arg_sent(arg))
        return;
    mem_release(*field);
    *field = copy;
}

CHANGE(change_view) {
    (void)result;
    Backdrop *backdrop = &scene->stage.backdrop;
    const Text *title, *legend;
    if (!copy_text(&args[VIEW_TITLE], &title) || !copy_text(&args[VIEW_LEGEND], &legend)) {
        mem_release(title);
        return NO_MEMORY(error);
    }
    take_text(&backdrop->title, &args[VIEW_TITLE], title);
    take_text(&backdrop->legend, &args[VIEW_LEGEND], legend);
    if (arg_sent(&args[VIEW_BACKGROUND]))
        backdrop->background = color_pack(args[VIEW_BACKGROUND].number);
    bool *switches[] = {[VIEW_HUD] = &backdrop->hud, &backdrop->axes, &backdrop->grid};
    for (int key = VIEW_HUD; key <= VIEW_GRID; key++)
        if (arg_sent(&args[key]))
            *switches[key] = arg_int(&args[key]);
    if (arg_sent(&args[VIEW_BOX])) {
        // The automatic camera frames a first box afresh, though it may already hold all of it.
        scene->stage.camera_fitted &= backdrop->has_box || !arg_given(&args[VIEW_BOX]);
        backdrop->has_box = arg_given(&args[VIEW_BOX]);
        memcpy(&backdrop->box, args[VIEW_BOX].number, sizeof backdrop->box);
    }
    return true;
}

CHANGE(change_clock) {
    (void)error;
    double time = scene->time, rate = scene->stage.clock.rate;
    take(&time, &args[CLOCK_TIME]);
    take(&rate, &args[CLOCK_RATE]);
    scene_set_clock(scene, time, rate);
    if (scene->on_clock)
        scene->on_clock(scene->context);
    if (result) {
        write_map(result, 2);
        write_number(write_key(result, "time"), time);
        write_number(write_key(result, "rate"), rate);
    }
    return true;
}

CHANGE(change_step) {
    const Text *label;
    if (!copy_text(&args[STEP_LABEL], &label))
        return NO_MEMORY(error);
    mem_release(scene->stage.step_label);
    scene->stage.step_label = label;
    if (result) {
        write_map(result, 1);
        write_int(write_key(result, "step"), (int64_t)scene->stage.steps);
    }
    scene->stage.steps++;
    return true;
}
