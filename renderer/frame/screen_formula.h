// Where pixels are sampled, and what is too small or too deep to draw.
#pragma once

// Pixels are sampled this far right of and below their centres. That puts a centre that lies on a
// left or top edge inside, and one on a right or bottom edge outside, whatever the rounding.
#define SAMPLE_BIAS (1.0F / 512.0F)
#define SAMPLE_OFFSET (0.5F + SAMPLE_BIAS)
// A sprite whose sides are under this many pixels of the final picture is drawn as one.
#define TINY_SIDE 1.5F
// So is an additive glow under this many samples, as so few would not find its light.
#define TINY_GLOW_SIDE 3.0F
// Depths outside these, in view units, are not drawn. Only perspective has the first.
#define DEPTH_NEAR 1e-20F
#define DEPTH_FAR 1e30F
#define FLOAT_HUGE 3e38F // GLSL has no literal for infinity
#define FLOAT_PI 3.14159265F
// A level is used until this many of its texels, squared, fall in a pixel.
#define LEVEL_RATIO 1.75F
