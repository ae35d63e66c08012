#include "server/viewport/camera_controls.h"

#include "base/dynamic_array.h"

static void rotate(double vector[3], const double axis[3], double angle) {
    double rotation[4] = {0, 0, 0, 1};
    quaternion_turn(rotation, axis, angle);
    quaternion_apply(rotation, vector, vector);
}

void camera_orbit(Camera *camera, double across, double down, int height) {
    const double pole = 0.002; // it stops short of looking along `up`
    double back[3], up[3], per_pixel = PI / height;
    View view;
    view_init(&view, camera, 1, 1);
    add3(camera->position, camera->target, -1, back);
    scale3(camera->up, 1, up);
    normalize3(up);
    double from_up = acos(CLAMP(-dot3(view.axes[2], up), -1, 1));
    double wanted = CLAMP(from_up - down * per_pixel * (camera->flip_y ? -1 : 1), pole, PI - pole);
    rotate(back, view.axes[0], wanted - from_up);
    rotate(back, up, -across * per_pixel);
    add3(camera->target, back, 1, camera->position);
}

static void translate(Camera *camera, const double offset[3]) {
    if (camera->has_rect) {
        camera->rect[0] += offset[0];
        camera->rect[1] += offset[1];
    } else {
        add3(camera->position, offset, 1, camera->position);
        add3(camera->target, offset, 1, camera->target);
    }
}

// The world offset of so many pixels, at the target's depth.
static void pixel_offset(const Camera *camera, double across, double down, int width, int height,
                         double offset[3]) {
    View view;
    double back[3];
    view_init(&view, camera, width, height);
    add3(camera->position, camera->target, -1, back);
    double per_pixel = (view.orthographic ? view.unit : length3(back)) / view.focal;
    scale3(view.axes[0], across * per_pixel, offset);
    add3(offset, view.axes[1], down * per_pixel / view.stretch, offset);
}

void camera_pan(Camera *camera, double across, double down, int width, int height) {
    double offset[3];
    pixel_offset(camera, -across, -down, width, height, offset);
    translate(camera, offset);
}

// Beyond these the view would vanish beside its own coordinates, or overflow.
static bool may_zoom(double factor, double size, double distance_from_origin) {
    return factor < 1 ? size * factor >= fmax(1e-30, distance_from_origin * 1e-13)
                      : size * factor <= 1e36;
}

void camera_zoom_axis(Camera *camera, int axis, double factor, double pixel, int width,
                      int height) {
    double *rect = camera->rect;
    if (!camera->stretch) { // what it shows beyond the rect becomes a part of that
        const double shown = camera_without_rect(camera, width, height).height;
        for (int i = 0; i < 2; i++) {
            const double side = i ? shown : shown * width / height;
            rect[i] -= (side - rect[i + 2]) / 2;
            rect[i + 2] = side;
        }
        camera->stretch = true;
    }
    if (!may_zoom(factor, rect[axis + 2], fabs(rect[axis])))
        return;
    const double share = CLAMP(pixel / (axis ? height : width), 0, 1);
    rect[axis] += (axis && !camera->flip_y ? 1 - share : share) * rect[axis + 2] * (1 - factor);
    rect[axis + 2] *= factor;
}

void camera_zoom(Camera *camera, double factor, double x, double y, int width, int height) {
    if (camera->stretch) {
        camera_zoom_axis(camera, 0, factor, x, width, height);
        camera_zoom_axis(camera, 1, factor, y, width, height);
        return;
    }
    double offset[3], back[3];
    Camera pose = camera_without_rect(camera, width, height);
    add3(pose.position, pose.target, -1, back);
    if (!may_zoom(factor, pose.orthographic ? pose.height : length3(back), length3(pose.target)))
        return;
    pixel_offset(camera, x - width / 2.0, y - height / 2.0, width, height, offset);
    scale3(offset, 1 - factor, offset);
    translate(camera, offset);
    for (int i = 0; camera->has_rect && i < 2; i++) {
        camera->rect[i] += camera->rect[i + 2] * (1 - factor) / 2;
        camera->rect[i + 2] *= factor;
    }
    if (camera->has_rect)
        return;
    camera->height *= factor;
    if (!camera->orthographic)
        add3(camera->target, back, factor, camera->position);
}

void camera_center(Camera *camera, const double point[3]) {
    double offset[3];
    add3(point, camera_without_rect(camera, 1, 1).target, -1, offset);
    translate(camera, offset);
}

void camera_look_along(Camera *camera, int axis) {
    double back[3];
    add3(camera->position, camera->target, -1, back);
    double distance = normalize3(back);
    scale3(camera->target, 1, camera->position);
    camera->position[axis] += back[axis] > 1 - 1e-9 ? -distance : distance;
}

int camera_up_axis(const Camera *camera) {
    const double *up = camera->up;
    return fabs(up[2]) > fmax(fabs(up[0]), fabs(up[1])) ? 2 : fabs(up[1]) >= fabs(up[0]);
}

void camera_set_up(Camera *camera, int axis) {
    const int turn = axis + 3 - camera_up_axis(camera);
    double back[3];
    add3(camera->position, camera->target, -1, back);
    for (int i = 0; i < 3; i++) {
        const int to = (i + turn) % 3;
        camera->position[to] = camera->target[to] + back[i];
        camera->up[i] = i == axis;
    }
}
