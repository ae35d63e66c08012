#include "renderer/surface/present.h"

#include "base/dynamic_array.h"
#include "renderer/surface/gl_context.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

// The loader that the back end uses has only the core profile, and may be another driver's.
enum {
    GL_TRIANGLE_STRIP = 0x5,
    GL_SRC_ALPHA = 0x302,
    GL_ONE_MINUS_SRC_ALPHA = 0x303,
    GL_BLEND = 0xbe2,
    GL_UNPACK_ROW_LENGTH = 0xcf2,
    GL_TEXTURE_2D = 0xde1,
    GL_UNSIGNED_BYTE = 0x1401,
    GL_RGBA = 0x1908,
    GL_RENDERER = 0x1f01,
    GL_COLOR_BUFFER_BIT = 0x4000,
};

// clang-format off
#define FUNCTIONS(X) \
    X(const char *, GetString, unsigned) X(void, Finish, void) \
    X(void, Enable, unsigned) X(void, Disable, unsigned) X(void, BlendFunc, unsigned, unsigned) \
    X(void, Viewport, int, int, int, int) X(void, Clear, unsigned) \
    X(void, BindTexture, unsigned, unsigned) X(void, Begin, unsigned) X(void, End, void) \
    X(void, TexCoord2i, int, int) X(void, Vertex2i, int, int) \
    X(void, RasterPos2f, float, float) X(void, PixelZoom, float, float) \
    X(void, PixelStorei, unsigned, int) \
    X(void, DrawPixels, int, int, unsigned, unsigned, const void *)
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares
#define MEMBER(result, name, ...) result (*name)(__VA_ARGS__);
#define LOAD(result, name, ...) && (gl->name = (result (*)(__VA_ARGS__))glfwGetProcAddress("gl" #name))
// clang-format on

struct Presenter {
    FUNCTIONS(MEMBER)
};

// An overlay is mostly clear, so only its tiles that are not are sent.
enum { TILE_WIDTH = 256, TILE_HEIGHT = 32 };

Presenter *presenter_create(void) {
    Presenter *gl = mem_alloc(sizeof *gl);
    if (gl FUNCTIONS(LOAD))
        return gl;
    mem_release(gl);
    return NULL;
}

bool presenter_is_software(const Presenter *presenter) {
    return renderer_is_software(presenter->GetString(GL_RENDERER));
}

static void draw_shared_texture(const Presenter *gl, const SharedTexture *shared_texture) {
    gl->BindTexture(GL_TEXTURE_2D, shared_texture->texture);
    gl->Enable(GL_TEXTURE_2D);
    gl->Begin(GL_TRIANGLE_STRIP);
    for (int corner = 0; corner < 4; corner++) {
        int x = corner & 1, y = corner >> 1;
        gl->TexCoord2i(x, y);
        gl->Vertex2i(2 * x - 1, 1 - 2 * y);
    }
    gl->End();
    gl->Disable(GL_TEXTURE_2D);
    gl->BindTexture(GL_TEXTURE_2D, 0);
}

static const uint32_t *pixel_at(const Image *image, int x, int y) {
    return image->pixels + (size_t)y * (size_t)image->width + (size_t)x;
}

static void draw_part(const Presenter *gl, const Image *image, int left, int top, int width,
                      int height) {
    gl->RasterPos2f(2 * (float)left / (float)image->width - 1,
                    1 - 2 * (float)top / (float)image->height);
    gl->DrawPixels(width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixel_at(image, left, top));
}

static bool has_coverage(const Image *image, int left, int top, int width, int height) {
    uint32_t covered = 0;
    for (int y = top; y < top + height && !covered; y++)
        for (int x = left; x < left + width; x++)
            covered |= *pixel_at(image, x, y);
    return covered;
}

static void draw_overlay(const Presenter *gl, const Image *image) {
    gl->Enable(GL_BLEND);
    gl->BlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    for (int top = 0; top < image->height; top += TILE_HEIGHT)
        for (int left = 0; left < image->width; left += TILE_WIDTH) {
            int width = MIN(TILE_WIDTH, image->width - left);
            int height = MIN(TILE_HEIGHT, image->height - top);
            if (has_coverage(image, left, top, width, height))
                draw_part(gl, image, left, top, width, height);
        }
    gl->Disable(GL_BLEND);
}

void presenter_draw(const Presenter *presenter, const SharedTexture *shared_texture,
                    const Image *image, int width, int height) {
    const Presenter *gl = presenter;
    gl->Viewport(0, 0, width, height);
    if (!image->pixels) {
        gl->Clear(GL_COLOR_BUFFER_BIT);
        return;
    }
    gl->PixelStorei(GL_UNPACK_ROW_LENGTH, image->width);
    gl->PixelZoom((float)width / (float)image->width, -(float)height / (float)image->height);
    if (shared_texture) {
        draw_shared_texture(gl, shared_texture);
        draw_overlay(gl, image);
    } else {
        draw_part(gl, image, 0, 0, image->width, image->height);
    }
}

void presenter_wait(const Presenter *presenter) {
    presenter->Finish();
}
