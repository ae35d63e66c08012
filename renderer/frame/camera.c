#include "renderer/frame/camera.h"

#include "base/dynamic_array.h"

#include <cglm/box.h>

bool camera_equal(const Camera *a, const Camera *b) {
    bool equal = a->fov == b->fov && a->height == b->height && a->orthographic == b->orthographic &&
                 a->flip_y == b->flip_y && a->has_rect == b->has_rect && a->stretch == b->stretch &&
                 a->rect[3] == b->rect[3];
    for (int i = 0; i < 3; i++)
        equal &= a->position[i] == b->position[i] && a->target[i] == b->target[i] &&
                 a->up[i] == b->up[i] && a->rect[i] == b->rect[i];
    return equal;
}

bool camera_valid(const Camera *camera) {
    const double *rect = camera->rect;
    if (camera->has_rect)
        return rect[2] > 0 && rect[3] > 0 && isfinite(rect[0] + rect[2]) &&
               isfinite(rect[1] + rect[3]) &&
               (!camera->stretch || fabs(log10(rect[2] / rect[3])) <= MOST_STRETCH_DECADES);
    double back[3];
    add3(camera->position, camera->target, -1, back);
    return !is_zero3(back) && isfinite(length3(back)) && camera->height > 0 &&
           isfinite(camera->height);
}

Camera camera_without_rect(const Camera *camera, int width, int height) {
    Camera pose = *camera;
    if (!camera->has_rect)
        return pose;
    const double *rect = camera->rect;
    pose.has_rect = pose.stretch = false;
    pose.orthographic = true;
    pose.height = MAX(camera->stretch ? 0 : rect[3], rect[2] * height / width);
    for (int i = 0; i < 2; i++)
        pose.position[i] = pose.target[i] = rect[i] + rect[i + 2] / 2;
    pose.position[2] = camera->stretch ? rect[2] : rect[3];
    pose.target[2] = pose.up[0] = pose.up[2] = 0;
    pose.up[1] = 1;
    return pose;
}

Camera camera_of_screen(int width, int height) {
    return (Camera){.rect = {0, 0, width, height}, .has_rect = true, .flip_y = true};
}

void view_init(View *view, const Camera *camera, int width, int height) {
    Camera pose = camera_without_rect(camera, width, height);
    double *right = view->axes[0], *down = view->axes[1], *forward = view->axes[2];
    add3(pose.target, pose.position, -1, forward);
    double distance = normalize3(forward);
    if (distance == 0)
        forward[2] = -1;
    normalize3(pose.up);
    cross3(forward, pose.up, right);
    if (normalize3(right) < 1e-9) { // looking along `up`: any other direction serves
        bool along_y = fabs(forward[1]) > 0.9;
        cross3(forward, (double[]){0, !along_y, along_y ? forward[1] : 0}, right);
        normalize3(right);
    }
    cross3(forward, right, down);
    scale3(down, pose.flip_y ? -1 : 1, down);

    double size = pose.orthographic ? pose.height : distance;
    view->unit = size > 0 && isfinite(size) ? ldexp(1, ilogb(size)) : 1;
    view->focal = pose.orthographic ? height * (view->unit / pose.height)
                                    : height / (2 * tan(pose.fov * PI / 360));
    scale3(pose.orthographic ? pose.target : pose.position, 1, view->origin);
    view->stretch = camera->stretch ? pose.height / camera->rect[3] : 1;
    view->eye_depth = pose.orthographic ? distance : 0;
    view->center[0] = width / 2.0;
    view->center[1] = height / 2.0;
    view->orthographic = pose.orthographic;
    view->flip_y = pose.flip_y;
    memset(view->pixel_scale, 0, sizeof view->pixel_scale);
}

void view_direction(const View *view, const double world[3], double direction[3]) {
    double along[3] = {dot3(view->axes[0], world), dot3(view->axes[1], world),
                       dot3(view->axes[2], world)};
    scale3(along, 1, direction);
}

void view_vector(const View *view, const double world[3], double vector[3]) {
    view_direction(view, world, vector);
    scale3(vector, 1 / view->unit, vector);
    vector[1] *= view->stretch;
}

void view_from_world(const View *view, const double world[3], double point[3]) {
    add3(world, view->origin, -1, point);
    view_vector(view, point, point);
}

// From the view's origin, in the world's axes and unit.
static void offset_at(const View *view, double x, double y, double depth, double offset[3]) {
    double spread = (view->orthographic ? 1 : depth) * view->unit / view->focal;
    scale3(view->axes[2], depth * view->unit, offset);
    add3(offset, view->axes[0], (x - view->center[0]) * spread, offset);
    add3(offset, view->axes[1], (y - view->center[1]) * spread / view->stretch, offset);
}

void view_to_world(const View *view, double x, double y, double depth, double world[3]) {
    offset_at(view, x, y, depth, world);
    add3(world, view->origin, 1, world);
}

void view_ray(const View *view, double x, double y, double origin[3], double direction[3]) {
    view_to_world(view, x, y, -view->eye_depth / view->unit, origin);
    if (view->orthographic)
        scale3(view->axes[2], 1, direction);
    else
        offset_at(view, x, y, 1, direction);
    normalize3(direction);
}

void view_quad_axes(const View *view, const AnimatedObject *now, double right[3], double up[3]) {
    const Style *style = &now->sprites->style;
    double upright = view->flip_y ? -1 : 1;
    scale3(view->axes[0], 1, right);
    scale3(view->axes[1], -1, up);
    if (style->billboard == BILLBOARD_NONE) {
        double turn[4], own[3];
        memcpy(turn, style->orientation, sizeof turn);
        quaternion_normalize(turn);
        for (int axis = 0; axis < 2; axis++) {
            double *world = axis ? up : right;
            quaternion_apply(turn, (double[]){!axis, axis * upright, 0}, own);
            scale3(now->axes[0], own[0], world);
            add3(world, now->axes[1], own[1], world);
            add3(world, now->axes[2], own[2], world);
        }
    } else if (style->billboard == BILLBOARD_AXIS) {
        double across[3];
        scale3(style->axis, 1, up);
        normalize3(up);
        cross3(view->axes[2], up, across);
        if (normalize3(across) > 1e-9)
            scale3(across, 1, right);
        scale3(up, upright, up);
    }
}

void view_include_depths(const View *view, const AnimatedObject *now, size_t block, Range *depths) {
    const Box places = block_box(now, block, now->time), box = animated_box_to_world(now, &places);
    if (box_empty(&box))
        return;
    double center[3], half[3];
    box_split(&box, center, half);
    add3(center, view->origin, -1, center);
    const double depth = dot3(center, view->axes[2]), extent = box_extent(half, view->axes[2]);
    *depths = (Range){MIN(depths->min, depth - extent), MAX(depths->max, depth + extent)};
}

// How far side 0 to 3 lies from the view's axis when moved out by `pixels`, in view units. In
// perspective that is at a depth of one unit.
static inline double side_slope(const Frustum *frustum, int side, double pixels) {
    const View *view = frustum->view;
    const double edges[] = {frustum->left, frustum->top, frustum->right, frustum->bottom};
    return ((side < 2 ? 1 : -1) * (view->center[side % 2] - edges[side]) + pixels) / view->focal;
}

// The box about the view's origin, scaled to fit [-1, 1] so that floats hold it wherever it lies.
// It is padded by more than a plane test in floats can round. Returns the scale.
static inline double relative_aabb(const View *view, const Box *box, vec3 aabb[2]) {
    double low[3], high[3], farthest = DBL_MIN;
    add3(box->min, view->origin, -1, low);
    add3(box->max, view->origin, -1, high);
    for (int i = 0; i < 3; i++)
        farthest = MAX(farthest, MAX(-low[i], high[i]));
    const double scale = 1 / farthest, pad = 2e-6;
    for (int i = 0; i < 3; i++) {
        aabb[0][i] = (float)(low[i] * scale - pad);
        aabb[1][i] = (float)(high[i] * scale + pad);
    }
    return scale;
}

static inline bool frustum_holds(const Frustum *frustum, const double world[3]) {
    const View *view = frustum->view;
    double offset[3];
    add3(world, view->origin, -1, offset);
    const double w = view->orthographic ? view->unit : dot3(view->axes[2], offset);
    const double x = dot3(view->axes[0], offset) * view->focal + view->center[0] * w;
    const double y = dot3(view->axes[1], offset) * view->focal + view->center[1] * w;
    return w > 0 && x >= frustum->left * w && x <= frustum->right * w && y >= frustum->top * w &&
           y <= frustum->bottom * w;
}

// The box is padded by sizes, which follow x, and so may reach further along a stretched y. That
// padding is at most half of the box's shortest side.
static bool stretched_frustum_meets(const Frustum *frustum, const Bounds *bounds) {
    const View *view = frustum->view;
    double low[3], high[3], sides[3];
    view_from_world(view, bounds->box.min, low);
    view_from_world(view, bounds->box.max, high);
    add3(bounds->box.max, bounds->box.min, -1, sides);
    const double padding = fmin(fmin(sides[0], sides[1]), sides[2]) / 2 / view->unit;
    for (int side = 0; side < 4; side++) {
        const double sign = side < 2 ? 1 : -1;
        const double farthest = fmax(sign * low[side % 2], sign * high[side % 2]);
        if (farthest + side % 2 * padding < -side_slope(frustum, side, bounds->pixels + 4))
            return false;
    }
    return true;
}

// A NaN, from bounds too large for a double, culls nothing.
bool frustum_meets(const Frustum *frustum, const Bounds *bounds) {
    const View *view = frustum->view;
    if (bounds->box.min[0] > bounds->box.max[0])
        return false;
    if (view->stretch != 1)
        return stretched_frustum_meets(frustum, bounds);
    if (frustum_holds(frustum, bounds->box.min)) // a trivial accept, as for most small objects
        return true;
    vec3 aabb[2];
    const double scale = relative_aabb(view, &bounds->box, aabb);
    vec4 axes[3], planes[6];
    for (int i = 0; i < 3; i++) {
        const double *axis = view->axes[i];
        glm_vec4_copy((vec4){(float)axis[0], (float)axis[1], (float)axis[2], 0}, axes[i]);
    }
    // What a side's inward normal and offset gain for each unit of its slope.
    vec4 outward = {0, 0, 0, (float)(view->unit * scale)};
    glm_vec4_zero(planes[4]); // near
    glm_vec4_zero(planes[5]); // far
    if (!view->orthographic) {
        glm_vec4_copy(axes[2], outward);
        glm_vec4_copy(axes[2], planes[4]);
    }
#pragma GCC unroll 4
    for (int side = 0; side < 4; side++) {
        // The margin is for tiny sprites, which fill a whole pixel however it is supersampled.
        float slope = (float)side_slope(frustum, side, bounds->pixels + 4);
        glm_vec4_scale(axes[side % 2], side < 2 ? 1 : -1, planes[side]);
        glm_vec4_muladds(outward, slope, planes[side]);
    }
    return glm_aabb_frustum(aabb, planes);
}

// The inward normal of side 0 to 3. Returns the plane's offset from the view's origin.
static double side_plane(const Frustum *frustum, int side, double normal[3]) {
    const View *view = frustum->view;
    double slope = side_slope(frustum, side, 0);
    scale3(view->axes[side % 2], side < 2 ? 1 : -1, normal);
    if (view->orthographic)
        return slope * view->unit;
    add3(normal, view->axes[2], slope, normal);
    return 0;
}

// The distance from a point to the stretch of a ray from the origin.
static double ray_distance(const double point[3], double direction[3]) {
    double apart[3];
    normalize3(direction);
    add3(point, direction, -fmax(0, dot3(point, direction)), apart);
    return length3(apart);
}

bool frustum_meets_sphere(const Frustum *frustum, const double center[3], double radius) {
    const View *view = frustum->view;
    double point[3], normals[4][3], inside[4];
    add3(center, view->origin, -1, point);
    point[1] *= view->stretch;
    for (int side = 0; side < 4; side++) {
        double offset = side_plane(frustum, side, normals[side]);
        normalize3(normals[side]);
        inside[side] = dot3(point, normals[side]) + offset;
        if (inside[side] < -radius)
            return false;
    }
    double outside[2] = {fmax(0, -fmin(inside[0], inside[2])),
                         fmax(0, -fmin(inside[1], inside[3]))};
    if (view->orthographic || (outside[0] == 0 && outside[1] == 0))
        return hypot(outside[0], outside[1]) <= radius &&
               (view->orthographic || dot3(point, view->axes[2]) >= -radius);
    // The nearest point of the pyramid lies in a face or on an edge.
    for (int side = 0; side < 4; side++) {
        double foot[3], edge[3];
        add3(point, normals[side], -inside[side], foot);
        if (inside[side] < 0 && dot3(foot, normals[(side + 1) % 4]) >= 0 &&
            dot3(foot, normals[(side + 3) % 4]) >= 0 && dot3(foot, view->axes[2]) >= 0)
            return true;
        offset_at(view, side & 1 ? frustum->right : frustum->left,
                  side & 2 ? frustum->bottom : frustum->top, 1, edge);
        if (ray_distance(point, edge) <= radius)
            return true;
    }
    return false;
}

double view_project(const View *view, const double world[3], double pixel[2]) {
    double point[3];
    view_from_world(view, world, point);
    const double zoom = view->focal / (view->orthographic ? 1 : point[2]);
    for (int i = 0; i < 2; i++)
        pixel[i] = view->center[i] + point[i] * zoom;
    return zoom / view->unit;
}
