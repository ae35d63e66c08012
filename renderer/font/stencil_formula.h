// The sizes at which a stencil holds its glyph, and which of them a picture uses.
#pragma once

// Level 0 has STENCIL_FINEST texels to a line, and every second level has half as many. Level 0 is
// also blurred, so that an edge is a straight ramp STENCIL_RAMP texels wide: steepening that ramp
// gives a sharp outline at any greater size.
#define STENCIL_LEVELS 13
#define STENCIL_FINEST 256.0F
#define STENCIL_RAMP 2.0F
// The coarsest level with at least so many texels to a pixel is used. Interpolating between them
// then blurs about as much as a pixel's own square does.
#define STENCIL_LEAST_TEXELS 1.45F
