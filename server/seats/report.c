#include "server/seats/report.h"

#include "server/live/timeline.h"
#include "server/methods/row_data.h"
#include "server/overlay/guides.h"
#include "server/viewer/layout.h"

#define APPEND(buffer, ...)                                                                        \
    snprintf((buffer) + strlen(buffer), sizeof(buffer) - strlen(buffer), __VA_ARGS__)

enum { MOST_TIP_DATA = 12 };

void report_title(const Hall *hall, const DrawStats *stats, char *title, size_t size) {
    const Scene *scene = &hall->world->scene;
    const Text *own = scene->stage.backdrop.title;
    snprintf(title, size, "%s - %s sprites, %s drawn, %.0f fps",
             own && own->size ? text_show(*own).text : "spritecast",
             grouped(scene->sprite_count).text, grouped(stats->sprites).text, hall->meter.fps);
}

static void report_figures(const Hall *hall, Overlay *overlay) {
    const Meter *meter = &hall->meter;
    const World *world = hall->world;
    PRINT(overlay->figures, DOT "%.0f fps" DOT "%.1f MB/s" DOT "%zu client%s%s%s", meter->fps,
          meter->bytes_per_second / 1e6, meter->clients, meter->clients == 1 ? "" : "s",
          world->scene.stage.clock.rate == 0 && !world->player ? DOT "clock held" : "",
          world->recorder && !recorder_failure(world->recorder) ? DOT "recording" : "");
}

static void report_hud(const Hall *hall, Overlay *overlay) {
    const World *world = hall->world;
    const Stage *stage = &world->scene.stage;
    const Error *stopped = world->recorder ? recorder_failure(world->recorder) : NULL;
    Timeline timeline = timeline_of(world);
    bool offered = timeline.kind == TIMELINE_IS_OFFERED; // its steps come in any order
    if (stage->steps || offered)
        PRINT(overlay->step, "step %s%s%s" DOT,
              grouped(offered ? (size_t)timeline.step : stage->steps - 1).text,
              stage->step_label ? "  " : "",
              stage->step_label ? text_show(*stage->step_label).text : "");
    overlay->hud = true;
    overlay->sprites = world->scene.sprite_count;
    PRINT(overlay->refusal, "%s", stopped ? stopped->message : hall->meter.refusal.message);
    if (list_empty(&world->scene.nodes) && !world->player)
        PRINT(overlay->address, "%s", net_address(hall->net));
}

static void report_data(const Sprites *sprites, size_t row, Label *tip) {
    for (int i = 0; i < MIN(sprites->data_count, MOST_TIP_DATA); i++)
        APPEND(tip->text, "\n%s", row_datum_line(sprites, i, row).text);
    if (sprites->data_count > MOST_TIP_DATA)
        APPEND(tip->text, "\nand %d more", sprites->data_count - MOST_TIP_DATA);
}

static void report_tip(const Hover *hover, const Frame *frame, Label *tip) {
    const Sprites *sprites = hover->hit.object.sprites;
    const double *at = hover->hit.position;
    // Far from the origin, more digits are needed to tell neighbours apart.
    double ratio = length3(at) / guides_axis_length(frame);
    int digits = ratio > 10 && ratio < 1e12 ? 4 + (int)log10(ratio) : 4;
    tip->x = hover->at.x * frame->width / hover->at.width;
    tip->y = hover->at.y * frame->height / hover->at.height;
    PRINT(tip->text, "%s [%zu]\n%.*g, %.*g, %.*g", text_show(*sprites->id).text, hover->hit.index,
          digits, at[0], digits, at[1], digits, at[2]);
    if (sprites->widths[COLUMN_VALUE]) {
        double number;
        sprites_read(sprites, COLUMN_VALUE, hover->hit.index, 1, &number);
        APPEND(tip->text, "\nvalue %.6g", number);
    }
    report_data(sprites, hover->hit.index, tip);
}

static PanelPlan plan_panel(const Seat *seat, int width, int height, double density) {
    const World *world = seat->hall->world;
    Timeline timeline = timeline_of(world);
    bool hud = world->scene.stage.backdrop.hud;
    return (PanelPlan){.width = width,
                       .height = height,
                       .density = density,
                       .tools = hud && seat->window,
                       .controls = true,
                       .timeline = timeline.kind == TIMELINE_IS_OFFERED ||
                                   (hud && timeline.kind == TIMELINE_IS_RECORDED),
                       .playing = timeline.playing,
                       .share = timeline.share};
}

void report_input_panel(const Seat *seat, const Input *input, Panel *panel) {
    const World *world = seat->hall->world;
    const Seen *seen = &seat->seen;
    PanelPlan plan =
        plan_panel(seat, input->width, input->height,
                   seen->controls ? input->height / seen->points : overlay_density(input->height));
    plan.controls = seen->controls;
    // A client may scrub a recording without having taken a picture.
    plan.timeline &= seen->controls || (world->player && !seen->own_controls);
    panel_lay_out(panel, &plan, &seat->viewer, &world->scene);
}

static void report_status(const Timeline *timeline, PanelPlan *plan) {
    PRINT(plan->status, "%s" DOT, timeline->playing ? "playing" : "paused");
    if (timeline->kind == TIMELINE_IS_RECORDED)
        APPEND(plan->status, "%.2f of %.2f s" DOT "%s steps", timeline->time, timeline->duration,
               grouped((size_t)timeline->steps).text);
    else
        APPEND(plan->status, "step %s" DOT "%s steps", grouped((size_t)timeline->step).text,
               grouped((size_t)timeline->steps).text);
    if (timeline->rate != 0)
        APPEND(plan->status, DOT "%g\u00d7", timeline->rate);
}

static void report_controls(const Seat *seat, const Frame *frame, Overlay *overlay) {
    const World *world = seat->hall->world;
    Timeline timeline = timeline_of(world);
    PanelPlan plan = plan_panel(seat, frame->width, frame->height, overlay->density);
    report_status(&timeline, &plan);
    panel_lay_out(&overlay->panel, &plan, &seat->viewer, &world->scene);
    if (seat->viewer.help)
        overlay->help = HELP_SHOWN |
                        (world->scene.stage.backdrop.navigation ? HELP_NAVIGATION : 0) |
                        (events_heard(world->events, EVENT_SELECT) ? HELP_SELECTION : 0) |
                        (timeline.kind != TIMELINE_IS_ABSENT ? HELP_TIMELINE : 0) |
                        (timeline.rate != 0 ? HELP_SPEED : 0) | (seat->window ? HELP_WINDOW : 0) |
                        (events_heard(world->events, EVENT_KEY) ? HELP_CTRL : 0);
}

static void report_selection(const Viewer *viewer, const Frame *frame, Overlay *overlay) {
    const Input *from = &viewer->press, *to = &viewer->pointer;
    double across = (double)frame->width / to->width, down = (double)frame->height / to->height;
    overlay->selecting = true;
    overlay->selection[0] = fmin(from->x, to->x) * across;
    overlay->selection[1] = fmin(from->y, to->y) * down;
    overlay->selection[2] = fabs(from->x - to->x) * across;
    overlay->selection[3] = fabs(from->y - to->y) * down;
}

Overlay *report_overlay(const Seat *seat, const Frame *frame, Dress dress, double density) {
    World *world = seat->hall->world;
    const Backdrop *backdrop = &world->scene.stage.backdrop;
    bool personal = dress == DRESS_TIP || dress == DRESS_CONTROLS;
    Overlay *overlay = mem_zalloc(sizeof *overlay);
    if (!overlay)
        return NULL;
    overlay->density = density;
    overlay->background = backdrop->background;
    overlay->figure_only = dress == DRESS_FIGURE;
    figure_describe(&overlay->figure, &world->scene, frame);
    if (dress == DRESS_CONTROLS)
        report_controls(seat, frame, overlay);
    if (personal && seat->viewer.gesture == GESTURE_SELECT)
        report_selection(&seat->viewer, frame, overlay);
    if (!backdrop->hud)
        return overlay;
    report_hud(seat->hall, overlay);
    if (personal || !world->player) // a video of a recording has no use for them
        report_figures(seat->hall, overlay);
    if (personal && seat->hover.hit.object.sprites)
        report_tip(&seat->hover, frame, &overlay->tip);
    return overlay;
}
