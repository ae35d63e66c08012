// The camera as clients set it, and the view that it gives in a frame of some size.
#pragma once

#include "renderer/model/bounds.h"

enum { MOST_STRETCH_DECADES = 60 }; // between the sides of a stretched rect

typedef struct Camera {
    double position[3], target[3], up[3];
    double fov, height;
    double rect[4]; // with `has_rect`, this stands for all of the above
    bool orthographic, flip_y, has_rect;
    bool stretch;                      // the rect fills the picture, so y has a scale of its own
    bool rect_projection, rect_flip_y; // that key is still as a `rect` left it
} Camera;

// View space has x to the right of the screen, y down it and z into it. Its origin and unit follow
// the camera, so that what is in view has coordinates that floats can hold.
typedef struct View {
    double origin[3];  // the eye, or an orthographic camera's target
    double axes[3][3]; // x, y and z in the world
    double unit;       // a power of two, so that scaling rounds nothing
    double focal;      // pixels to a unit; in perspective, at a depth of one unit
    double stretch;    // the length along x that looks as long as 1 along y; 1 unless it is 2D
    double eye_depth;  // the origin's distance along the view
    double center[2];  // in pixels
    bool orthographic, flip_y;
    float pixel_scale[4]; // zeros, except in a shadow map: see pixel_scale()
} View;

// A rectangle of pixels, as the space that it sees.
typedef struct Frustum {
    const View *view;
    double left, top, right, bottom;
} Frustum;

bool camera_equal(const Camera *a, const Camera *b);
// Whether a client could have set it. Arithmetic near the ends of the doubles gives ones that are
// not.
bool camera_valid(const Camera *camera);
// The same picture as a position, a target and a height. Of a stretched one, x keeps its scale.
Camera camera_without_rect(const Camera *camera, int width, int height);
// The camera of screen-space sprites.
Camera camera_of_screen(int width, int height);
void view_init(View *view, const Camera *camera, int width, int height);

void view_from_world(const View *view, const double world[3], double point[3]);
// Returns the pixels to a world unit there, which is not above 0 behind the eye.
double view_project(const View *view, const double world[3], double pixel[2]);
// The way between two world points, in view space. `vector` may be `world`.
void view_vector(const View *view, const double world[3], double vector[3]);
// A direction in view space, neither scaled nor stretched.
void view_direction(const View *view, const double world[3], double direction[3]);
// The world point seen at a pixel position, at a depth in view space.
void view_to_world(const View *view, double x, double y, double depth, double world[3]);
// The direction is of unit length.
void view_ray(const View *view, double x, double y, double origin[3], double direction[3]);
// The world directions of the right and the top of an object's unrotated quads.
void view_quad_axes(const View *view, const AnimatedObject *now, double right[3], double up[3]);
// Widens a range of depths, in world units from the view's origin, to a block's positions.
void view_include_depths(const View *view, const AnimatedObject *now, size_t block, Range *depths);

// False only if nothing inside the bounds can show.
bool frustum_meets(const Frustum *frustum, const Bounds *bounds);
// In a stretched view the sphere looks round, and its radius follows x.
bool frustum_meets_sphere(const Frustum *frustum, const double center[3], double radius);
