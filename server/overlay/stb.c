// The code of the stb headers that the overlay and the demo use.
#ifndef __clang_analyzer__
#define STB_PERLIN_IMPLEMENTATION
#define STB_TRUETYPE_IMPLEMENTATION
#endif
#include <stb_perlin.h>
#include <stb_truetype.h>
