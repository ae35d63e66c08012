#include "server/requests/viewport_details.h"

#include "renderer/model/color_scale.h"
#include "renderer/primitives/object_bounds.h"
#include "server/methods/camera.h"
#include "server/methods/encoder/call_writer.h"
#include "server/methods/encoder/encoder.h"
#include "server/methods/style.h"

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
static void write_swatches(MsgpackWriter *result, const ColorScale *scale,
                           const DrawnCategories *drawn) {
    const size_t count = MIN(drawn->count, MAX_SWATCHES);
    write_map(result, count);
    for (size_t i = 0; i < count; i++) {
        write_text(result, texts_at(scale->categories, drawn->codes[i]));
        write_color(result, scale->colors[drawn->codes[i] % scale->color_count]);
    }
}

// What legend_describe() reads of an object.
static void write_legend(MsgpackWriter *result, const Sprites *sprites, DrawnCategories *drawn) {
    const ColorScale scale = sprites_color_scale(sprites);
    const bool values = sprites_have_values(sprites);
    write_map(result, 9);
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
    if (values && scale.categories) {
        drawn_categories_update(drawn, sprites);
        write_swatches(write_key(result, "swatches"), &scale, drawn);
    } else {
        write_nil(write_key(result, "swatches"));
    }
}

void write_viewport_details(MsgpackWriter *result, const Seat *seat, int width, int height,
                            double scale) {
    Scene *scene = &seat->registry->live->scene;
    const Viewport viewport = viewport_resized(&seat->participant.viewport, width, height);
    const Camera camera = viewport_camera(&viewport, scene);
    const Text *legend = scene->settings.view_settings.legend;
    Node *explained = legend ? scene_find(scene, *legend) : NULL;
    write_map(result, 6);
    write_camera(write_key(result, "camera"), &camera);
    write_ticks(write_key(result, "ticks"), scene, &camera,
                &(Viewport){.width = width, .height = height, .scale = scale});
    write_array(write_key(result, "hidden"), viewport.hidden.count);
    for (size_t i = 0; i < viewport.hidden.count; i++)
        write_text(result, *viewport.hidden.items[i]);
    write_calls(write_key(result, "calls"), scene);
    write_bounds(write_key(result, "bounds"), scene);
    if (explained)
        write_legend(write_key(result, "legend"), node_object(explained).sprites,
                     &seat->registry->drawn_categories);
    else
        write_nil(write_key(result, "legend"));
}
