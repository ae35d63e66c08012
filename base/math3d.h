// Vectors, quaternions [x, y, z, w] and boxes in double precision, for world coordinates and for
// what multiplies them. For floats, use cglm.
#pragma once

#include <math.h>
#include <stdbool.h>

#define PI 3.14159265358979323846

static inline double dot3(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline double length3(const double a[3]) {
    double length = sqrt(dot3(a, a));
    return length > 1e-150 && length < 1e150 ? length : hypot(hypot(a[0], a[1]), a[2]);
}

static inline bool is_zero3(const double a[3]) {
    return a[0] == 0 && a[1] == 0 && a[2] == 0;
}

static inline bool is_finite3(const double a[3]) {
    return isfinite(a[0]) && isfinite(a[1]) && isfinite(a[2]);
}

// In all of these `out` may be one of the inputs.

static inline void scale3(const double a[3], double factor, double out[3]) {
    for (int i = 0; i < 3; i++)
        out[i] = a[i] * factor;
}

// a + b * factor
static inline void add3(const double a[3], const double b[3], double factor, double out[3]) {
    for (int i = 0; i < 3; i++)
        out[i] = a[i] + b[i] * factor;
}

static inline void cross3(const double a[3], const double b[3], double out[3]) {
    double product[3] = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                         a[0] * b[1] - a[1] * b[0]};
    scale3(product, 1, out);
}

// Returns the length that `a` had. A zero vector stays as it is.
static inline double normalize3(double a[3]) {
    double length = length3(a);
    for (int i = 0; length > 0 && i < 3; i++)
        a[i] /= length;
    return length;
}

bool quaternion_normalize(double q[4]);
// Turns `q` further, about `axis` by its length times `amount`.
void quaternion_turn(double q[4], const double axis[3], double amount);
void quaternion_slerp(const double from[4], const double to[4], double u, double out[4]);
void quaternion_apply(const double q[4], const double v[3], double out[3]);
// What it makes of X, Y and Z.
void quaternion_axes(const double q[4], double axes[3][3]);

typedef struct Box {
    double min[3], max[3];
} Box;

#define BOX_EMPTY ((Box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline bool box_empty(const Box *box) {
    return !(box->min[0] <= box->max[0]);
}

// Grows the box to hold a cube about a point.
static inline void box_include(Box *box, const double point[3], double radius) {
    for (int i = 0; i < 3; i++) {
        box->min[i] = point[i] - radius < box->min[i] ? point[i] - radius : box->min[i];
        box->max[i] = point[i] + radius > box->max[i] ? point[i] + radius : box->max[i];
    }
}

static inline void box_join(Box *box, const Box *other) {
    if (box_empty(other))
        return;
    box_include(box, other->min, 0);
    box_include(box, other->max, 0);
}

static inline void box_pad(Box *box, double radius) {
    for (int i = 0; i < 3 && !box_empty(box); i++) {
        box->min[i] -= radius;
        box->max[i] += radius;
    }
}

static inline void box_split(const Box *box, double center[3], double half[3]) {
    for (int i = 0; i < 3; i++) {
        center[i] = box->min[i] / 2 + box->max[i] / 2;
        half[i] = box->max[i] / 2 - box->min[i] / 2;
    }
}

// Corner 0 to 7: each bit chooses the greater end of an axis.
static inline void box_corner(const Box *box, int corner, double point[3]) {
    for (int i = 0; i < 3; i++)
        point[i] = corner >> i & 1 ? box->max[i] : box->min[i];
}

// How far a box of these half sides reaches from its centre along `direction`.
static inline double box_extent(const double half[3], const double direction[3]) {
    return half[0] * fabs(direction[0]) + half[1] * fabs(direction[1]) +
           half[2] * fabs(direction[2]);
}
