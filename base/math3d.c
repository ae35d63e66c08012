#include "base/math3d.h"

#include <string.h>

bool quaternion_normalize(double q[4]) {
    double length = hypot(length3(q), q[3]);
    if (!(length > 0) || isinf(length))
        return false;
    for (int i = 0; i < 4; i++)
        q[i] /= length;
    return true;
}

void quaternion_turn(double q[4], const double axis[3], double amount) {
    double turn[3] = {axis[0], axis[1], axis[2]}, cross[3];
    double half = normalize3(turn) * amount / 2;
    if (half == 0 || !isfinite(half))
        return;
    double cosine = cos(half);
    scale3(turn, sin(half), turn);
    cross3(turn, q, cross);
    double w = cosine * q[3] - dot3(turn, q);
    for (int i = 0; i < 3; i++)
        q[i] = cosine * q[i] + q[3] * turn[i] + cross[i];
    q[3] = w;
}

void quaternion_slerp(const double from[4], const double to[4], double u, double out[4]) {
    double cosine = dot3(from, to) + from[3] * to[3], a = 1 - u, b = u;
    if (fabs(cosine) < 1 - 1e-12) {
        double angle = acos(fabs(cosine));
        a = sin(a * angle);
        b = sin(b * angle);
    }
    for (int i = 0; i < 4; i++) // the short way round, ending on the sign of `to`
        out[i] = (cosine < 0 && u > 0 ? -a : a) * from[i] + b * to[i];
    quaternion_normalize(out);
}

void quaternion_apply(const double q[4], const double v[3], double out[3]) {
    double once[3], twice[3];
    cross3(q, v, once);
    cross3(q, once, twice);
    for (int i = 0; i < 3; i++)
        out[i] = v[i] + 2 * (q[3] * once[i] + twice[i]);
}

void quaternion_axes(const double q[4], double axes[3][3]) {
    const double x = q[0], y = q[1], z = q[2], w = q[3];
    const double turned[3][3] = {
        {1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)},
        {2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)},
        {2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)}};
    memcpy(axes, turned, sizeof turned);
}
