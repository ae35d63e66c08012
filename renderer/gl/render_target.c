#include "renderer/gl/render_target.h"

#include "base/color.h"
#include "renderer/gl/programs.h"

// A software driver's images are this process's memory, which should follow the picture's size.
enum { MOST_SOFTWARE_SAMPLES = 1 << 24 };
// The outputs of billboard.frag after its colour.
enum { OUTPUT_OWNER = 1, OUTPUT_KEY, OUTPUT_COUNT };

static void clear(const GpuImage *image, const GLfloat value[4]) {
    gpu_draw_into(image, NULL);
    glClearBufferfv(GL_COLOR, 0, value);
}

static bool has_pass(const Plan *plan, PassKind kind) {
    for (size_t i = 0; i < plan->passes.count; i++)
        if (plan->passes.items[i].kind == kind)
            return true;
    return false;
}

static bool has_solids(const Plan *plan, Solids solids) {
    for (size_t i = 0; i < plan->passes.count; i++)
        if (plan->passes.items[i].solids == solids)
            return true;
    return false;
}

static bool reserve_if(Gpu *gpu, GpuImage *image, GLenum format, const Plan *plan, bool wanted) {
    if (image->width != plan->width || image->height != plan->height)
        image_release(gpu, image);
    return !wanted || image_reserve(gpu, image, format, plan->width, plan->height);
}

bool target_begin(GpuTarget *target, Gpu *gpu, const Plan *plan) {
    size_t samples = (size_t)plan->width * (size_t)plan->height;
    if (gpu->software && plan->supersample > 1 && samples > MOST_SOFTWARE_SAMPLES)
        return gpu_fail(gpu, "it has too many samples for a software driver");
    if (!reserve_if(gpu, &target->light, GL_RGBA32F, plan, has_pass(plan, PASS_ADDITIVE)) ||
        !reserve_if(gpu, &target->owners, GL_R32UI, plan, has_solids(plan, SOLIDS_CROSSING)) ||
        !reserve_if(gpu, &target->keys, GL_R32F, plan, has_solids(plan, SOLIDS_SORTED)) ||
        !reserve_if(gpu, &target->distance, GL_R32F, plan, plan->drawing.depth) ||
        !reserve_if(gpu, &target->depth, GL_DEPTH_COMPONENT32F, plan, true) ||
        !reserve_if(gpu, &target->color, GL_RGBA8, plan, true))
        return false;
    uint32_t background = color_premultiply(plan->frame->setting.background);
    GLfloat rgba[4];
    for (int i = 0; i < 4; i++)
        rgba[i] = (float)color_channel(background, i) / 255;
    if (plan->drawing.depth)
        clear(&target->distance, (GLfloat[4]){INFINITY});
    clear(&target->color, rgba);
    target->layer = NULL;
    return true;
}

void target_begin_pass(GpuTarget *target, const Pass *pass) {
    bool opaque = pass->kind == PASS_OPAQUE, additive = pass->kind == PASS_ADDITIVE;
    if (additive)
        clear(&target->light, (GLfloat[4]){0});
    gpu_draw_into(additive ? &target->light : &target->color, &target->depth);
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
static void attach_output(GLenum output, const GpuImage *image) {
    GLenum buffers[OUTPUT_COUNT] = {GL_COLOR_ATTACHMENT0};
    buffers[output] = image ? GL_COLOR_ATTACHMENT0 + output : GL_NONE;
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0 + output, GL_TEXTURE_2D,
                           image ? image->name : 0, 0);
    glDrawBuffers(image ? (GLsizei)output + 1 : 1, buffers);
}

void target_begin_sorted(GpuTarget *target) {
    attach_output(OUTPUT_KEY, &target->keys);
    glClearBufferfv(GL_COLOR, OUTPUT_KEY, (GLfloat[4]){1});
}

bool target_end_sorted(GpuTarget *target, Gpu *gpu) {
    attach_output(OUTPUT_KEY, NULL);
    if (!program_use(gpu, "fullscreen.vert", "solid_keys.frag", 0))
        return false;
    program_image(gpu, "keys", &target->keys);
    glDrawBuffer(GL_NONE);
    glDepthMask(GL_TRUE);
    gpu_cover();
    glDrawBuffer(GL_COLOR_ATTACHMENT0);
    return true;
}

void target_begin_solids(GpuTarget *target) {
    attach_output(OUTPUT_OWNER, &target->owners);
    glClearBufferuiv(GL_COLOR, OUTPUT_OWNER, (GLuint[4]){0});
    glDisable(GL_BLEND);
    glDepthMask(GL_TRUE);
}

void target_end_solids(void) {
    attach_output(OUTPUT_OWNER, NULL);
    glEnable(GL_BLEND);
    glDepthMask(GL_FALSE);
}

static bool add_light(GpuTarget *target, Gpu *gpu) {
    if (!program_use(gpu, "fullscreen.vert", "emission.frag", 0))
        return false;
    gpu_draw_into(&target->color, NULL);
    glEnable(GL_BLEND);
    program_image(gpu, "light", &target->light);
    gpu_cover();
    return true;
}

static bool keep_distances(GpuTarget *target, Gpu *gpu, const Layer *layer) {
    if (!program_use(gpu, "fullscreen.vert", "linearize_depth.frag", 0))
        return false;
    gpu_draw_into(&target->distance, NULL);
    program_image(gpu, "depth", &target->depth);
    program_int(gpu, "rank_mask", layer->rank_mask);
    program_float(gpu, "unit", layer->screen ? 0 : layer->view->unit);
    program_float(gpu, "eye_depth", layer->screen ? 0 : layer->view->eye_depth);
    gpu_cover();
    return true;
}

bool target_end_pass(GpuTarget *target, Gpu *gpu, const Plan *plan, const Pass *pass) {
    if (pass->kind == PASS_ADDITIVE)
        return add_light(target, gpu);
    bool wanted = pass_writes_depth(pass) && plan->drawing.depth;
    return !wanted || keep_distances(target, gpu, pass->layer);
}

static bool reduce(Gpu *gpu, const Plan *plan, const GpuImage *from, GpuImage *to) {
    if (!image_reserve(gpu, to, from->format, plan->frame->width, plan->frame->height) ||
        !program_use(gpu, "fullscreen.vert", "downsample.frag", 0))
        return false;
    gpu_draw_into(to, NULL);
    program_image(gpu, "samples", from);
    program_int(gpu, "factor", (size_t)plan->supersample);
    program_int(gpu, "takes_least", from->format == GL_R32F);
    gpu_cover();
    return true;
}

bool target_end(GpuTarget *target, Gpu *gpu, const Plan *plan) {
    return plan->supersample == 1 || (reduce(gpu, plan, &target->color, &target->reduced_color) &&
                                      (!plan->drawing.depth || reduce(gpu, plan, &target->distance,
                                                                      &target->reduced_distance)));
}

const GpuImage *target_picture(const GpuTarget *target, const Plan *plan) {
    return plan->supersample == 1 ? &target->color : &target->reduced_color;
}

const GpuImage *target_distances(const GpuTarget *target, const Plan *plan) {
    return plan->supersample == 1 ? &target->distance : &target->reduced_distance;
}
