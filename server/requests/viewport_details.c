#include "server/requests/viewport_details.h"

#include "renderer/primitives/object_bounds.h"
#include "server/live/look_codec.h"
#include "server/methods/camera.h"
#include "server/methods/encoder/encoder.h"
#include "server/methods/style.h"
#include "server/ui/overlay/color_legend.h"

static bool append_call(void *calls, const MsgpackWriter *message) {
    for (size_t i = 0; i <= 2 * message->attachments.count; i++) {
        Text piece = writer_piece(message, i);
        write_raw(calls, piece.data, piece.size);
    }
    return true;
}

// The settings and any camera that a program has set, as messages in one `bin`.
static void write_calls(MsgpackWriter *result, const Scene *scene) {
    const SceneState state = {.settings = scene->settings, .time = scene->time};
    MsgpackWriter calls = {0};
    const CallSink sink = {append_call, &calls};
    const bool ok = encode_settings(&state, sink) &&
                    (!scene->settings.camera_set || encode_camera(&state, sink));
    write_block(result, calls.bytes.items, calls.bytes.count);
    result->failed |= !ok || calls.failed;
    writer_finish(&calls);
}

// For each object, as `list` orders them: the corners of what fitting counts, and a margin in
// pixels. The corners cross if there is nothing.
static void write_bounds(MsgpackWriter *result, const Scene *scene) {
    write_array(result, scene->node_ids.count);
    LIST_EACH(link, &scene->nodes) {
        AnimatedObject now;
        animated_init(&now, node_object(CONTAINER(link, Node, order)), scene->time);
        const Style *style = &now.sprites->style;
        Bounds bounds = {BOX_EMPTY, 0};
        if (style->visible && style->space != SPACE_SCREEN) {
            bounds = animated_exact_bounds(&now);
            bounds_repeat(&bounds, style, &scene->settings.view_settings.setting);
        }
        write_array(result, 3);
        write_numbers(result, bounds.box.min, 3);
        write_numbers(result, bounds.box.max, 3);
        write_number(result, bounds.pixels);
    }
}

// Nil without ticks.
static void write_ticks(MsgpackWriter *result, const Scene *scene, const Camera *camera,
                        const Viewport *viewport) {
    const Margins margins = viewport_margins(viewport, scene, camera);
    if (!scene->settings.view_settings.ticks) {
        write_nil(result);
        return;
    }
    write_map(result, 2);
    write_numbers(write_key(result, "margins"),
                  (double[]){margins.left, margins.top, margins.right, margins.bottom}, 4);
    write_bool(write_key(result, "around_rows"),
               !camera->has_rect && !scene->settings.view_settings.has_box);
}

// The text and the colour of each category that has a swatch.
static void write_swatches(MsgpackWriter *result, const ColorScale *scale, const Sprites *sprites) {
    DrawnCategories drawn = {0};
    drawn_categories_update(&drawn, sprites);
    const size_t count = MIN(drawn.count, MAX_SWATCHES);
    write_map(result, count);
    for (size_t i = 0; i < count; i++) {
        write_text(result, texts_at(scale->categories, drawn.codes[i]));
        write_color(result, scale->colors[drawn.codes[i] % scale->color_count]);
    }
}

void write_legend_details(MsgpackWriter *result, Object object) {
    const Sprites *sprites = object.sprites;
    const ColorScale scale = legend_color_scale(object);
    if (!scale.colors) {
        write_nil(result);
        return;
    }
    const bool values = sprites->style.blend != BLEND_DENSITY || sprites_have_values(sprites);
    write_map(result, 12);
    write_int(write_key(result, "serial"), (int64_t)sprites->serial);
    // Of equal parts of the range. A value takes the nearest colour, so the ends have half a step.
    const int parts = 2 * (LEGEND_COLORS - 1);
    write_array(write_key(result, "colors"), (size_t)parts);
    for (int i = 0; i < parts; i++)
        write_int(result, colormap_color(scale.colors, scale.color_count, (i + 0.5) / parts));
    write_array(write_key(result, "extremes"), scale.extremes ? EXTREME_COUNT : 0);
    for (int i = 0; scale.extremes && i < EXTREME_COUNT; i++)
        write_color(result, scale.extremes[i]);
    write_text(write_key(result, "id"), *sprites->id);
    write_style_key(write_key(result, "colormap"), &sprites->style, STYLE_COLORMAP, NULL);
    write_style_key(write_key(result, "norm"), &sprites->style, STYLE_NORM, NULL);
    write_text(write_key(result, "name"), scale.name ? *scale.name : text_of(""));
    write_numbers(write_key(result, "range"), scale.range, 2);
    write_bool(write_key(result, "values"), values);
    write_bool(write_key(result, "weights"),
               sprites_has(sprites, COLUMN_WEIGHT) || sprites->style.weight != 1);
    write_bool(write_key(result, "times"),
               scale.name && sprites_data_column(sprites, sprites_value_column(sprites))->times);
    if (scale.categories)
        write_swatches(write_key(result, "swatches"), &scale, sprites);
    else
        write_nil(write_key(result, "swatches"));
}

void write_viewport_details(MsgpackWriter *result, const Seat *seat, int width, int height,
                            double scale) {
    Scene *scene = &seat->registry->live->scene;
    const Viewport viewport = viewport_resized(&seat->participant.viewport, width, height);
    const Camera camera = viewport_camera(&viewport, scene);
    write_map(result, 5);
    write_camera(write_key(result, "camera"), &camera);
    write_ticks(write_key(result, "ticks"), scene, &camera,
                &(Viewport){.width = width, .height = height, .scale = scale});
    write_look(write_key(result, "look"), viewport.look);
    write_calls(write_key(result, "calls"), scene);
    write_bounds(write_key(result, "bounds"), scene);
}
