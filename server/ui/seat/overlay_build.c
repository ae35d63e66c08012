#include "server/ui/seat/overlay_build.h"

#include "server/live/timeline.h"
#include "server/methods/write_row_data.h"
#include "server/ui/input/panel_layout.h"
#include "server/ui/overlay/axes_and_grid.h"

#define APPEND(buffer, ...)                                                                        \
    snprintf((buffer) + strlen(buffer), sizeof(buffer) - strlen(buffer), __VA_ARGS__)

enum { MAX_TOOLTIP_DATA = 12 };

void title_build(const SeatRegistry *registry, const DrawStats *stats, char *title, size_t size) {
    const Scene *scene = &registry->live->scene;
    const Text *own = scene->settings.view_settings.title;
    snprintf(title, size, "%s - %s sprites, %s drawn, %.0f fps",
             own && own->size ? text_show(*own).text : "spritecast",
             grouped(scene->sprite_count).text, grouped(stats->sprites).text,
             registry->hud_stats.fps);
}

static void build_statistics(const SeatRegistry *registry, Overlay *overlay) {
    const HudStats *hud_stats = &registry->hud_stats;
    const LiveScene *live = registry->live;
    PRINT(overlay->statistics, DOT "%.0f fps" DOT "%.1f MB/s" DOT "%zu client%s%s%s",
          hud_stats->fps, hud_stats->bytes_per_second / 1e6, hud_stats->clients,
          hud_stats->clients == 1 ? "" : "s",
          live->scene.settings.clock.rate == 0 && !live->player ? DOT "clock held" : "",
          live->recorder && !recorder_failure(live->recorder) ? DOT "recording" : "");
}

static void build_hud(const Seat *seat, const Scene *scene, Overlay *overlay) {
    const SeatRegistry *registry = seat->registry;
    const LiveScene *live = registry->live;
    const SceneSettings *settings = &scene->settings;
    const Error *stopped = live->recorder ? recorder_failure(live->recorder) : NULL;
    Timeline timeline = seat_timeline(seat);
    bool from_client = timeline.kind == TIMELINE_IS_FROM_CLIENT; // its steps come in any order
    if (settings->steps || from_client)
        PRINT(overlay->step, "step %s%s%s" DOT,
              grouped(from_client ? (size_t)timeline.step : settings->steps - 1).text,
              settings->step_label ? "  " : "",
              settings->step_label ? text_show(*settings->step_label).text : "");
    overlay->hud = true;
    overlay->sprites = scene->sprite_count;
    PRINT(overlay->last_error, "%s%.208s",
          registry->hud_stats.stale_clients ? "Stale: the picture lacks a program's changes. " : "",
          stopped ? stopped->message : registry->hud_stats.last_error.message);
    if (list_empty(&scene->nodes) && scene == &live->scene && !live->player)
        PRINT(overlay->address, "%s", net_address(registry->net));
}

static void build_data(const Sprites *sprites, size_t row, Tooltip *tooltip) {
    for (int i = 0; i < MIN(sprites->data_count, MAX_TOOLTIP_DATA); i++)
        APPEND(tooltip->text, "\n%s", row_data_line(sprites, i, row).text);
    if (sprites->data_count > MAX_TOOLTIP_DATA)
        APPEND(tooltip->text, "\nand %d more", sprites->data_count - MAX_TOOLTIP_DATA);
}

static void build_tooltip(const Hover *hover, const Frame *frame, Tooltip *tooltip) {
    const Sprites *sprites = hover->hit.object.sprites;
    const double *at = hover->hit.position;
    // Far from the origin, more digits are needed to tell neighbours apart.
    int digits[3];
    for (int i = 0; i < 3; i++) {
        double ratio =
            (frame->camera.stretch ? fabs(at[i]) : length3(at)) / guides_axis_length(frame, i);
        digits[i] = ratio > 10 && ratio < 1e12 ? 4 + (int)log10(ratio) : 4;
    }
    tooltip->x = hover->at.x * frame->width / hover->at.width;
    tooltip->y = hover->at.y * frame->height / hover->at.height;
    PRINT(tooltip->text, "%s [%zu]\n%.*g, %.*g, %.*g", text_show(*sprites->id).text,
          hover->hit.index, digits[0], at[0], digits[1], at[1], digits[2], at[2]);
    if (sprites->widths[COLUMN_VALUE]) {
        double number;
        sprites_read(sprites, COLUMN_VALUE, hover->hit.index, 1, &number);
        APPEND(tooltip->text, "\nvalue %.6g", number);
    }
    build_data(sprites, hover->hit.index, tooltip);
}

static PanelOptions panel_options(const Seat *seat, int width, int height, double pixel_ratio) {
    const LiveScene *live = seat->registry->live;
    Timeline timeline = seat_timeline(seat);
    bool hud = live->scene.settings.view_settings.hud;
    return (PanelOptions){.width = width,
                          .height = height,
                          .pixel_ratio = pixel_ratio,
                          .tools = hud && seat->window,
                          .controls = true,
                          .roles = hud && live->scene.settings.view_settings.navigation &&
                                   participants_has_others(&live->participants, &seat->participant),
                          .role = participant_role(&live->participants, &seat->participant),
                          .timeline = timeline.kind == TIMELINE_IS_FROM_CLIENT ||
                                      (hud && timeline.kind != TIMELINE_IS_ABSENT),
                          .playing = timeline.playing,
                          .fraction = timeline.fraction};
}

void input_panel_build(const Seat *seat, const Input *input, Panel *panel) {
    const LiveScene *live = seat->registry->live;
    const PresentedFrame *last = &seat->last;
    bool controls = last->overlay == OVERLAY_LEVEL_CONTROLS;
    PanelOptions options = panel_options(seat, input->width, input->height,
                                         controls ? input->height / last->height_in_points
                                                  : overlay_pixel_ratio(input->height));
    options.controls = controls;
    options.roles &= controls;
    // A client may scrub a recording without having taken a picture.
    options.timeline &= controls || (live->player && last->overlay != OVERLAY_LEVEL_TOOLTIP);
    panel_lay_out(panel, &options, &seat->ui, &seat->participant.viewport, &live->scene);
}

double controls_height(const Seat *seat, const Viewport *viewport) {
    if (viewport->overlay != OVERLAY_LEVEL_CONTROLS)
        return 0;
    Panel panel;
    PanelOptions options =
        panel_options(seat, viewport->width, viewport->height, viewport->pixel_ratio);
    options.controls = false; // their list is at the top
    panel_lay_out(&panel, &options, &seat->ui, viewport, &seat->registry->live->scene);
    return panel.bottom;
}

static void build_status(const Timeline *timeline, PanelOptions *options) {
    PRINT(options->status, "%s" DOT,
          timeline->present   ? "live"
          : timeline->playing ? "playing"
                              : "paused");
    if (timeline->kind == TIMELINE_IS_RECORDED)
        APPEND(options->status, "%.2f of %.2f s" DOT "%s steps", timeline->time, timeline->duration,
               grouped((size_t)timeline->steps).text);
    else
        APPEND(options->status, "step %s" DOT "%s steps", grouped((size_t)timeline->step).text,
               grouped((size_t)timeline->steps).text);
    if (timeline->rate != 0)
        APPEND(options->status, DOT "%g\u00d7", timeline->rate);
    if (timeline->kind == TIMELINE_IS_HISTORY && !timeline->present)
        APPEND(options->status, DOT "End returns");
}

static void build_controls(const Seat *seat, const Frame *frame, Overlay *overlay) {
    const LiveScene *live = seat->registry->live;
    Timeline timeline = seat_timeline(seat);
    PanelOptions options = panel_options(seat, frame->width, frame->height, overlay->pixel_ratio);
    build_status(&timeline, &options);
    panel_lay_out(&overlay->panel, &options, &seat->ui, &seat->participant.viewport, &live->scene);
    if (seat->ui.help)
        overlay->help =
            HELP_SHOWN | (live->scene.settings.view_settings.navigation ? HELP_NAVIGATION : 0) |
            (events_have_subscriber(live->events, EVENT_SELECT) ? HELP_SELECTION : 0) |
            (timeline.kind != TIMELINE_IS_ABSENT ? HELP_TIMELINE : 0) |
            (timeline.rate != 0 ? HELP_SPEED : 0) | (seat->window ? HELP_WINDOW : 0) |
            (events_have_subscriber(live->events, EVENT_KEY) ? HELP_CTRL : 0) |
            (participants_has_others(&live->participants, &seat->participant) ? HELP_PEOPLE : 0);
}

static void build_selection(const UiState *ui, const Frame *frame, Overlay *overlay) {
    const Input *from = &ui->press, *to = &ui->pointer;
    double across = (double)frame->width / to->width, down = (double)frame->height / to->height;
    overlay->selecting = true;
    overlay->selection[0] = fmin(from->x, to->x) * across;
    overlay->selection[1] = fmin(from->y, to->y) * down;
    overlay->selection[2] = fabs(from->x - to->x) * across;
    overlay->selection[3] = fabs(from->y - to->y) * down;
}

void charts_build(Charts *charts, const Seat *seat, const Scene *scene, const Viewport *viewport,
                  Margins margins) {
    const LiveScene *live = seat->registry->live;
    const Timeline timeline = seat_timeline(seat);
    const bool from_client = timeline.kind == TIMELINE_IS_FROM_CLIENT;
    const ChartOptions options = {.width = viewport->width,
                                  .height = viewport->height,
                                  .pixel_ratio = viewport_pixel_ratio(viewport),
                                  .controls_height = viewport->controls_height,
                                  .margins = margins,
                                  .step = from_client ? timeline.step
                                                      : (double)scene->settings.steps - 1,
                                  .timeline_steps = from_client ? timeline.steps : 0,
                                  .recorded = live->player ? live->player->series : NULL};
    SceneSettings settings = scene->settings;
    settings.series = live->scene.settings.series; // a past scene has none
    charts_init(charts, &settings, &options);
}

static void overlay_finish(void *overlay) {
    charts_finish(&((Overlay *)overlay)->charts);
}

Overlay *overlay_build(const Seat *seat, Scene *scene, const Viewport *viewport,
                       const Frame *frame) {
    LiveScene *live = seat->registry->live;
    const ViewSettings *view_settings = &scene->settings.view_settings;
    bool personal =
        viewport->overlay == OVERLAY_LEVEL_TOOLTIP || viewport->overlay == OVERLAY_LEVEL_CONTROLS;
    Overlay *overlay = mem_object(sizeof *overlay, overlay_finish);
    if (!overlay)
        return NULL;
    overlay->pixel_ratio = viewport->pixel_ratio;
    overlay->background = view_settings->background;
    overlay->figure_only = viewport->overlay <= OVERLAY_LEVEL_FIGURE;
    if (viewport_shows_ticks(viewport, scene))
        plot_axes_describe(&overlay->plot_axes, scene, frame, viewport->pixel_ratio);
    if (viewport->overlay == OVERLAY_LEVEL_NONE)
        return overlay;
    figure_describe(&overlay->figure, scene, frame, seat->registry->drawn_categories);
    charts_build(&overlay->charts, seat, scene, viewport, frame->margins);
    if (viewport->overlay == OVERLAY_LEVEL_CONTROLS)
        build_controls(seat, frame, overlay);
    if (personal && seat->ui.gesture == GESTURE_SELECT)
        build_selection(&seat->ui, frame, overlay);
    if (!view_settings->hud)
        return overlay;
    build_hud(seat, scene, overlay);
    if ((personal || !live->player) &&
        !seat->registry->hud_stats.omitted) // a video of a recording has no use for them
        build_statistics(seat->registry, overlay);
    if (personal && seat->hover.hit.object.sprites)
        build_tooltip(&seat->hover, frame, &overlay->tooltip);
    return overlay;
}
