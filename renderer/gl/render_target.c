#include "renderer/gl/render_target.h"

#include "base/color.h"
#include "renderer/gl/programs.h"

// A software driver's images are this process's memory, which should follow the picture's size.
enum { MOST_SOFTWARE_SAMPLES = 1 << 24 };
// The outputs of billboard.frag after its colour.
enum { OUTPUT_SPRITE_ID = 1, OUTPUT_KEY, OUTPUT_COUNT };

static void clear(const GlTexture *image, const GLfloat value[4]) {
    bind_framebuffer(image, NULL);
    glClearBufferfv(GL_COLOR, 0, value);
}

bool target_texture_reserve(GlDevice *device, GlTexture *image, GLenum format, const Plan *plan,
                            bool wanted) {
    if (image->width != plan->width || image->height != plan->height)
        gl_texture_release(device, image);
    return !wanted || gl_texture_reserve(device, image, format, plan->width, plan->height);
}

void target_release(RenderTarget *target, GlDevice *device) {
    GlTexture *textures[] = {&target->color,         &target->depth,           &target->emission,
                             &target->keys,          &target->sprite_ids,      &target->distance,
                             &target->reduced_color, &target->reduced_distance};
    for (size_t i = 0; i < COUNT_OF(textures); i++)
        gl_texture_release(device, textures[i]);
}

bool target_begin(RenderTarget *target, GlDevice *device, const Plan *plan) {
    size_t samples = (size_t)plan->width * (size_t)plan->height;
    if (device->software && plan->supersample > 1 && samples > MOST_SOFTWARE_SAMPLES)
        return device_fail(device, "it has too many samples for a software driver");
    bool additive = false, crossing = false, sorted = false;
    for (size_t i = 0; i < plan->passes.count; i++) {
        additive |= plan->passes.items[i].kind == PASS_ADDITIVE;
        crossing |= plan->passes.items[i].solids == SOLIDS_CROSSING;
        sorted |= plan->passes.items[i].solids == SOLIDS_SORTED;
    }
    if (plan->depth_only)
        gl_texture_release(device, &target->color);
    if (!target_texture_reserve(device, &target->emission, GL_RGBA32F, plan, additive) ||
        !target_texture_reserve(device, &target->sprite_ids, GL_R32UI, plan, crossing) ||
        !target_texture_reserve(device, &target->keys, GL_R32F, plan, sorted) ||
        !target_texture_reserve(device, &target->distance, GL_R32F, plan, plan->drawing.depth) ||
        !target_texture_reserve(device, &target->depth, GL_DEPTH_COMPONENT32F, plan, true) ||
        !target_texture_reserve(device, &target->color, GL_RGBA8, plan, !plan->depth_only))
        return false;
    uint32_t background = color_premultiply(plan->frame->setting.background);
    GLfloat rgba[4];
    for (int i = 0; i < 4; i++)
        rgba[i] = (float)color_channel(background, i) / 255;
    if (plan->drawing.depth)
        clear(&target->distance, (GLfloat[4]){INFINITY});
    if (!plan->depth_only)
        clear(&target->color, rgba);
    target->layer = NULL;
    return true;
}

void target_begin_pass(RenderTarget *target, const Pass *pass) {
    bool opaque = pass->kind == PASS_OPAQUE, additive = pass->kind == PASS_ADDITIVE;
    if (additive)
        clear(&target->emission, (GLfloat[4]){0});
    bind_framebuffer(additive ? &target->emission : &target->color, &target->depth);
    if (pass_writes_depth(pass) && target->layer != pass->layer) {
        target->layer = pass->layer;
        glDepthMask(GL_TRUE);
        glClear(GL_DEPTH_BUFFER_BIT); // to 1, whose bits are KEY_CLEAR
    }
    glDepthMask(opaque);
    if (!opaque)
        glEnable(GL_BLEND);
    if (target->layer == pass->layer)
        glEnable(GL_DEPTH_TEST);
    glBlendFunc(GL_ONE, additive ? GL_ONE : GL_ONE_MINUS_SRC_ALPHA);
}

// Draws go to this image too from now on, or with NULL no longer do.
static void attach_output(const RenderTarget *target, GLenum output, const GlTexture *image) {
    GLenum buffers[OUTPUT_COUNT] = {target->color.name ? GL_COLOR_ATTACHMENT0 : GL_NONE};
    buffers[output] = image ? GL_COLOR_ATTACHMENT0 + output : GL_NONE;
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0 + output, GL_TEXTURE_2D,
                           image ? image->name : 0, 0);
    glDrawBuffers(image ? (GLsizei)output + 1 : 1, buffers);
}

void target_begin_sorted(RenderTarget *target) {
    attach_output(target, OUTPUT_KEY, &target->keys);
    glClearBufferfv(GL_COLOR, OUTPUT_KEY, (GLfloat[4]){1});
}

bool target_end_sorted(RenderTarget *target, GlDevice *device) {
    attach_output(target, OUTPUT_KEY, NULL);
    if (!program_use_fullscreen(device, "solid_keys.frag"))
        return false;
    program_texture(device, "keys", &target->keys);
    glDrawBuffer(GL_NONE);
    glDepthMask(GL_TRUE);
    draw_fullscreen();
    return true;
}

void target_begin_solids(RenderTarget *target) {
    attach_output(target, OUTPUT_SPRITE_ID, &target->sprite_ids);
    glClearBufferuiv(GL_COLOR, OUTPUT_SPRITE_ID, (GLuint[4]){0});
    glDisable(GL_BLEND);
    glDepthMask(GL_TRUE);
}

void target_end_solids(const RenderTarget *target) {
    attach_output(target, OUTPUT_SPRITE_ID, NULL);
    glEnable(GL_BLEND);
    glDepthMask(GL_FALSE);
}

static bool composite_emission(RenderTarget *target, GlDevice *device) {
    if (!program_use_fullscreen(device, "emission.frag"))
        return false;
    bind_framebuffer(&target->color, NULL);
    glEnable(GL_BLEND);
    program_texture(device, "emission", &target->emission);
    draw_fullscreen();
    return true;
}

static bool linearize_depth(RenderTarget *target, GlDevice *device, const Layer *layer) {
    if (!program_use_fullscreen(device, "linearize_depth.frag"))
        return false;
    bind_framebuffer(&target->distance, NULL);
    program_texture(device, "depth", &target->depth);
    program_int(device, "rank_mask", layer->rank_mask);
    program_float(device, "unit", layer->unit);
    program_float(device, "eye_depth", layer->eye_depth);
    draw_fullscreen();
    return true;
}

bool target_end_pass(RenderTarget *target, GlDevice *device, const Plan *plan, const Pass *pass) {
    if (pass->kind == PASS_ADDITIVE)
        return composite_emission(target, device);
    bool wanted = pass_writes_depth(pass) && plan->drawing.depth;
    return !wanted || linearize_depth(target, device, pass->layer);
}

static bool reduce(GlDevice *device, const Plan *plan, const GlTexture *from, GlTexture *to) {
    if (!gl_texture_reserve(device, to, from->format, plan->frame->width, plan->frame->height) ||
        !program_use_fullscreen(device, "downsample.frag"))
        return false;
    bind_framebuffer(to, NULL);
    program_texture(device, "samples", from);
    program_int(device, "factor", (size_t)plan->supersample);
    program_int(device, "takes_least", from->format == GL_R32F);
    draw_fullscreen();
    return true;
}

bool target_end(RenderTarget *target, GlDevice *device, const Plan *plan) {
    return plan->supersample == 1 ||
           (reduce(device, plan, &target->color, &target->reduced_color) &&
            (!plan->drawing.depth ||
             reduce(device, plan, &target->distance, &target->reduced_distance)));
}
