// The GL device: what the driver can do, and its buffers and textures, which share one budget. The
// GL objects go with the context.
#pragma once

#include "base/dynamic_array.h"
#include "base/linked_list.h"

#include <glad/gl.h>

// Each asks more of the driver than the one before.
typedef enum GlPath {
    PATH_BASIC,   // OpenGL 3.3 and no extension
    PATH_COMPUTE, // OpenGL 4.3
    PATH_WIDE,    // and 64-bit atomics
} GlPath;

// The bits of shader_records.h that choose a shader's variant.
typedef uint64_t Features;

// Shaders read it as a buffer texture, or as storage. Zeroed, it is empty.
typedef struct GlBuffer {
    ListNode link;
    GLuint name, texture;
    size_t size;      // in bytes
    bool for_reading; // by the CPU; set this before it is given a size
} GlBuffer;

// A texture whose first row is the picture's top. Zeroed, it is empty.
typedef struct GlTexture {
    ListNode link;
    GLuint name;
    GLenum format;
    int width, height;
} GlTexture;

typedef struct Program {
    // Its vertex and fragment stages in shaders/, or a compute stage and NULL. The names must last.
    const char *first, *second;
    Features features;
    int page_count; // of the column cache, if it reads that
    GLuint name;    // 0 if the driver refuses it
} Program;

typedef struct GlDevice {
    GlPath path;
    bool software;
    bool eager;       // it does as suits a large frame on a GPU, whatever the frame and the driver
    bool early_depth; // a vertex can carry an exact depth key, so hidden pixels need no shader
    int max_texture_size, max_point_size;
    size_t max_texels, max_storage; // in one buffer texture; bytes in one storage block
    int texture_units;              // that any one shader stage can sample
    size_t budget, used;
    ListNode buffers, textures;
    const char *failure; // why the last call that failed did

    DYN_ARRAY(Program) programs;
    GLuint program;
    GLuint units, blocks; // that the current program has bound
} GlDevice;

// For the current context. It takes the best path that the driver has, up to `most`.
void device_init(GlDevice *device, GlPath most, bool software);
void device_finish(GlDevice *device);
// Empties every buffer and texture.
void device_release_all(GlDevice *device);
// For `return device_fail(...)`.
bool device_fail(GlDevice *device, const char *failure);
// Takes the driver's pending errors, and is false if there were any.
bool device_check(GlDevice *device);

// The next three are false past the budget or the driver's limits. What they allocate is undefined.

// Gives it exactly this many bytes. `format` is that of its texels, or 0 if it has none.
bool buffer_resize(GlDevice *device, GlBuffer *buffer, GLenum format, size_t size);
// At least this many, keeping it as it is where that wastes little. It is for scratch buffers,
// which stay under 2 GiB.
bool buffer_reserve(GlDevice *device, GlBuffer *buffer, GLenum format, size_t size);
// Keeps it as it is if it has this format and size.
bool gl_texture_reserve(GlDevice *device, GlTexture *texture, GLenum format, int width, int height);

void buffer_write(const GlBuffer *buffer, size_t offset, size_t size, const void *data);
// Sets the words of its first `size` bytes. Not on the basic path.
void buffer_fill(const GlBuffer *buffer, size_t size, uint32_t word);
void buffer_release(GlDevice *device, GlBuffer *buffer);
void gl_texture_release(GlDevice *device, GlTexture *texture);

// Where draws go from now on, with no blending and no depth test. `depth` may be NULL, or
// else `color` may be empty.
void bind_framebuffer(const GlTexture *color, const GlTexture *depth);
// Runs the current program, whose vertex stage is fullscreen.vert, for every pixel.
void draw_fullscreen(void);
// Runs the current compute program, and lets all that follows see what it wrote. A group finds its
// number with group_number(), and returns at once if that is not below `groups`.
void dispatch_compute(size_t groups);

static inline bool acts_as_software(const GlDevice *device) {
    return device->software && !device->eager;
}
