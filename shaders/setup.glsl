// Primitive setup: a sprite's footprint, whatever its kind.
#define SETUP_STAGE
#include "kind.glsl"
#include "endpoints.glsl"

// All but its bounds.
PrimitiveSetup setup_of(Pose pose) {
    ScreenBounds nowhere = ScreenBounds(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, false);
    return PrimitiveSetup(nowhere, vec3(0), pose.color, pose.emission, item.flags);
}

#include <kinds>

// The edges of the pixels whose sample points lie in its bounds: left, top, right and bottom.
vec4 setup_box(PrimitiveSetup setup) {
    PixelBox box = bounds_pixels(batch_proj(), setup.bounds);
    return vec4(box.left, box.top, box.right, box.bottom);
}

// The span must have been read.
PrimitiveSetup setup_element(int element) {
#ifdef WITH_TRIANGLES
    bool triangle = KINDS_DRAWN == 1 || item.part == PART_FACES || item.part == PART_MESH;
    Pose pose = triangle ? pose_triangle(element) : pose_element(element);
#else
    Pose pose = pose_element(element);
#endif
    PrimitiveSetup setup;
#define SET_UP(name, kind) if (is_kind(item.kind_number, kind)) setup = name##_setup(pose);
    EACH_KIND(SET_UP)
    setup.bounds.shows =
        bounds_pixels(batch_proj(), setup.bounds).shows && pose.shows && is_visible(setup.color);
    setup_color = color_join(setup.color);
    setup_flags = setup.flags & FRAGMENT_FLAGS;
    setup_flags |= (item.kind_number << KIND_SHIFT) | (item.rank << RANK_SHIFT);
    setup_z = setup.bounds.middle;
    setup_gloss = SHADING ? item.gloss : 0.0;
#if WITH_SHADOWS
    setup_shadowed = item.flags & uint(FLAG_SHADOWED);
#endif
    setup_emission = setup.emission;
    return setup;
}
