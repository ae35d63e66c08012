// What the driver can do, and its memory, which is budgeted. The GL objects go with the context.
#pragma once

#include "base/dynamic_array.h"
#include "base/linked_list.h"

#include <glad/gl.h>

// Each asks more of the driver than the one before.
typedef enum Path {
    PATH_BASIC,   // OpenGL 3.3 and no extension
    PATH_COMPUTE, // OpenGL 4.3
    PATH_WIDE,    // and 64-bit atomics
} Path;

// Shaders read it as a buffer texture, or as storage. Zeroed, it is empty.
typedef struct GpuBuffer {
    ListNode link;
    GLuint name, texture;
    size_t size;      // in bytes
    bool for_reading; // by the CPU; set this before it is given a size
} GpuBuffer;

// A texture whose first row is the picture's top. Zeroed, it is empty.
typedef struct GpuImage {
    ListNode link;
    GLuint name;
    GLenum format;
    int width, height;
} GpuImage;

typedef struct Program {
    const char *first, *second; // its files
    unsigned features;
    GLuint name; // 0 if the driver refuses it
} Program;

typedef struct Gpu {
    Path path;
    bool software;
    bool eager;       // it does as suits a large frame on a GPU, whatever the frame and the driver
    bool early_depth; // a vertex can carry an exact depth key, so hidden pixels need no shader
    int largest_side, largest_point;
    size_t most_texels, most_storage; // in one buffer texture; bytes in one storage block
    size_t budget, used;
    ListNode buffers, images;
    const char *trouble; // why the last call that failed did

    VECTOR(Program) programs;
    GLuint program;
    GLuint units, blocks; // that the current program has bound
} Gpu;

// For the current context. It takes the best path that the driver has, up to `most`.
void gpu_init(Gpu *gpu, Path most, bool software);
void gpu_finish(Gpu *gpu);
// Empties every buffer and image.
void gpu_release_all(Gpu *gpu);
// For `return gpu_fail(...)`.
bool gpu_fail(Gpu *gpu, const char *trouble);
// Takes the driver's pending errors, and is false if there were any.
bool gpu_check(Gpu *gpu);

// The next three are false past the budget or the driver's limits. What they allocate is undefined.

// Gives it exactly this many bytes. `format` is that of its texels, or 0 if it has none.
bool buffer_resize(Gpu *gpu, GpuBuffer *buffer, GLenum format, size_t size);
// At least this many, keeping it as it is where that wastes little.
bool buffer_reserve(Gpu *gpu, GpuBuffer *buffer, GLenum format, size_t size);
// Keeps it as it is if it has this format and size.
bool image_reserve(Gpu *gpu, GpuImage *image, GLenum format, int width, int height);

void buffer_write(const GpuBuffer *buffer, size_t offset, size_t size, const void *data);
// Sets the words of its first `size` bytes. Not on the basic path.
void buffer_fill(const GpuBuffer *buffer, size_t size, uint32_t word);
void buffer_release(Gpu *gpu, GpuBuffer *buffer);
void image_release(Gpu *gpu, GpuImage *image);

// Where draws go from now on, with no blending and no depth test. `depth` may be NULL.
void gpu_draw_into(const GpuImage *color, const GpuImage *depth);
// Runs the current program, whose vertex stage is fullscreen.vert, for every pixel.
void gpu_cover(void);
// Runs the current compute program, and lets all that follows see what it wrote. A group finds its
// number with group_number(), and returns at once if that is not below `groups`.
void gpu_dispatch(size_t groups);
