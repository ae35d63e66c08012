// The light on all that is shaded: ambient, Lambert's diffuse, and a Blinn-Phong highlight.
#pragma once

#include "renderer/primitives/view_space_formula.h"

#define AMBIENT_LIGHT 0.25F
#define DIRECT_LIGHT 0.8F

// As in ItemLight.
STRUCT(Lighting) {
    Float3 toward, halfway;
    Floats gloss;
    Floats visibility; // the share of the light that no shadow takes
    float fill;
};

// As the light goes round behind things, more of the ambient light comes from the eye, so that
// their dark sides keep their form. The default light has none of this.
FORMULA float fill_light(float toward_z) {
    return CLAMP(0.5F * (toward_z + 0.8F), 0.0F, 0.2F);
}

// This multiplies a colour.
FORMULA Floats light_diffuse(Lighting light, Float3 normal) {
    Floats facing = floats_max(float3_dot(normal, light.toward), ZEROS);
    Floats ambient = floats_of(AMBIENT_LIGHT);
    if (light.fill > 0.0F)
        ambient += light.fill * (floats_max(-normal.z, ZEROS) - 0.25F);
    return ambient + DIRECT_LIGHT * light.visibility * facing;
}

// This is added to its red, green and blue. More gloss makes it brighter and smaller.
FORMULA Floats light_specular(Lighting light, Float3 normal) {
    Floats root = light.gloss + 0.5F, sharpness = root * root * root;
    Floats shine = float3_dot(normal, light.halfway) * sharpness + (1.0F - sharpness);
    shine = floats_min(shine, float3_dot(normal, light.toward) + 0.8F); // none on the dark side
    shine = floats_max(shine, floats_of(0.125F)); // or its power would be a slow subnormal
    for (int i = 0; i < 5; i++)
        shine *= shine;
    // The square keeps highlights out of shadows that are not wholly dark.
    return DIRECT_LIGHT * light.gloss * (light.visibility * light.visibility) * shine;
}
