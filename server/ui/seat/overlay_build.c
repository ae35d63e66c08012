#include "server/ui/seat/overlay_build.h"

#include "server/live/timeline.h"
#include "server/methods/row_data.h"
#include "server/ui/input/panel_layout.h"
#include "server/ui/overlay/guides.h"

#define APPEND(buffer, ...)                                                                        \
    snprintf((buffer) + strlen(buffer), sizeof(buffer) - strlen(buffer), __VA_ARGS__)

enum { MOST_TIP_DATA = 12 };

void title_build(const ViewerRegistry *registry, const DrawStats *stats, char *title, size_t size) {
    const Scene *scene = &registry->live->scene;
    const Text *own = scene->settings.view_settings.title;
    snprintf(title, size, "%s - %s sprites, %s drawn, %.0f fps",
             own && own->size ? text_show(*own).text : "spritecast",
             grouped(scene->sprite_count).text, grouped(stats->sprites).text,
             registry->hud_stats.fps);
}

static void build_figures(const ViewerRegistry *registry, Overlay *overlay) {
    const HudStats *hud_stats = &registry->hud_stats;
    const LiveScene *live = registry->live;
    PRINT(overlay->figures, DOT "%.0f fps" DOT "%.1f MB/s" DOT "%zu client%s%s%s", hud_stats->fps,
          hud_stats->bytes_per_second / 1e6, hud_stats->clients, hud_stats->clients == 1 ? "" : "s",
          live->scene.settings.clock.rate == 0 && !live->player ? DOT "clock held" : "",
          live->recorder && !recorder_failure(live->recorder) ? DOT "recording" : "");
}

static void build_hud(const ViewerRegistry *registry, Overlay *overlay) {
    const LiveScene *live = registry->live;
    const SceneSettings *settings = &live->scene.settings;
    const Error *stopped = live->recorder ? recorder_failure(live->recorder) : NULL;
    Timeline timeline = timeline_of(live);
    bool offered = timeline.kind == TIMELINE_IS_OFFERED; // its steps come in any order
    if (settings->steps || offered)
        PRINT(overlay->step, "step %s%s%s" DOT,
              grouped(offered ? (size_t)timeline.step : settings->steps - 1).text,
              settings->step_label ? "  " : "",
              settings->step_label ? text_show(*settings->step_label).text : "");
    overlay->hud = true;
    overlay->sprites = live->scene.sprite_count;
    PRINT(overlay->refusal, "%s", stopped ? stopped->message : registry->hud_stats.refusal.message);
    if (list_empty(&live->scene.nodes) && !live->player)
        PRINT(overlay->address, "%s", net_address(registry->net));
}

static void build_data(const Sprites *sprites, size_t row, Label *tip) {
    for (int i = 0; i < MIN(sprites->data_count, MOST_TIP_DATA); i++)
        APPEND(tip->text, "\n%s", row_datum_line(sprites, i, row).text);
    if (sprites->data_count > MOST_TIP_DATA)
        APPEND(tip->text, "\nand %d more", sprites->data_count - MOST_TIP_DATA);
}

static void build_tip(const Hover *hover, const Frame *frame, Label *tip) {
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
    build_data(sprites, hover->hit.index, tip);
}

static PanelPlan plan_panel(const Seat *seat, int width, int height, double density) {
    const LiveScene *live = seat->registry->live;
    Timeline timeline = timeline_of(live);
    bool hud = live->scene.settings.view_settings.hud;
    return (PanelPlan){.width = width,
                       .height = height,
                       .density = density,
                       .tools = hud && seat->window,
                       .controls = true,
                       .roles = hud && live->scene.settings.view_settings.navigation &&
                                people_has_company(&live->people, &seat->person),
                       .role = person_role(&live->people, &seat->person),
                       .timeline = timeline.kind == TIMELINE_IS_OFFERED ||
                                   (hud && timeline.kind == TIMELINE_IS_RECORDED),
                       .playing = timeline.playing,
                       .share = timeline.share};
}

void input_panel_build(const Seat *seat, const Input *input, Panel *panel) {
    const LiveScene *live = seat->registry->live;
    const PresentedFrame *last = &seat->last;
    bool controls = last->overlay == OVERLAY_LEVEL_CONTROLS;
    PanelPlan plan = plan_panel(seat, input->width, input->height,
                                controls ? input->height / last->height_in_points
                                         : overlay_density(input->height));
    plan.controls = controls;
    plan.roles &= controls;
    // A client may scrub a recording without having taken a picture.
    plan.timeline &= controls || (live->player && last->overlay != OVERLAY_LEVEL_TIP);
    panel_lay_out(panel, &plan, &seat->viewer, &seat->person.viewport, &live->scene);
}

static void build_status(const Timeline *timeline, PanelPlan *plan) {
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

static void build_controls(const Seat *seat, const Frame *frame, Overlay *overlay) {
    const LiveScene *live = seat->registry->live;
    Timeline timeline = timeline_of(live);
    PanelPlan plan = plan_panel(seat, frame->width, frame->height, overlay->density);
    build_status(&timeline, &plan);
    panel_lay_out(&overlay->panel, &plan, &seat->viewer, &seat->person.viewport, &live->scene);
    if (seat->viewer.help)
        overlay->help = HELP_SHOWN |
                        (live->scene.settings.view_settings.navigation ? HELP_NAVIGATION : 0) |
                        (events_heard(live->events, EVENT_SELECT) ? HELP_SELECTION : 0) |
                        (timeline.kind != TIMELINE_IS_ABSENT ? HELP_TIMELINE : 0) |
                        (timeline.rate != 0 ? HELP_SPEED : 0) | (seat->window ? HELP_WINDOW : 0) |
                        (events_heard(live->events, EVENT_KEY) ? HELP_CTRL : 0) |
                        (people_has_company(&live->people, &seat->person) ? HELP_PEOPLE : 0);
}

static void build_selection(const Viewer *viewer, const Frame *frame, Overlay *overlay) {
    const Input *from = &viewer->press, *to = &viewer->pointer;
    double across = (double)frame->width / to->width, down = (double)frame->height / to->height;
    overlay->selecting = true;
    overlay->selection[0] = fmin(from->x, to->x) * across;
    overlay->selection[1] = fmin(from->y, to->y) * down;
    overlay->selection[2] = fabs(from->x - to->x) * across;
    overlay->selection[3] = fabs(from->y - to->y) * down;
}

Overlay *overlay_build(const Seat *seat, const Viewport *viewport, const Frame *frame) {
    LiveScene *live = seat->registry->live;
    const ViewSettings *view_settings = &live->scene.settings.view_settings;
    bool personal =
        viewport->overlay == OVERLAY_LEVEL_TIP || viewport->overlay == OVERLAY_LEVEL_CONTROLS;
    Overlay *overlay = mem_zalloc(sizeof *overlay);
    if (!overlay)
        return NULL;
    overlay->density = viewport->pixel_ratio;
    overlay->background = view_settings->background;
    overlay->figure_only = viewport->overlay == OVERLAY_LEVEL_FIGURE;
    figure_describe(&overlay->figure, &live->scene, frame);
    if (viewport->overlay == OVERLAY_LEVEL_CONTROLS)
        build_controls(seat, frame, overlay);
    if (personal && seat->viewer.gesture == GESTURE_SELECT)
        build_selection(&seat->viewer, frame, overlay);
    if (!view_settings->hud)
        return overlay;
    build_hud(seat->registry, overlay);
    if (personal || !live->player) // a video of a recording has no use for them
        build_figures(seat->registry, overlay);
    if (personal && seat->hover.hit.object.sprites)
        build_tip(&seat->hover, frame, &overlay->tip);
    return overlay;
}
