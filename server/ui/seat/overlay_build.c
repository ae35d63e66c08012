#include "server/ui/seat/overlay_build.h"

#include "server/live/timeline.h"
#include "server/ui/input/panel_layout.h"
#include "server/ui/inspect/readout.h"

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
    if (live->player && live->player->damage.code && !*overlay->last_error)
        PRINT(overlay->last_error, "Some steps are lost, as %.200s", live->player->damage.message);
    if (list_empty(&scene->nodes) && scene == &live->scene && !live->player)
        PRINT(overlay->address, "%s", net_address(registry->net));
}

// Then all that a tip would tell is on show already.
static bool is_marked(const Seat *seat, const Hit *hit) {
    const int count = seat->inspection.mark_count;
    const Mark *last = count ? &seat->inspection.marks[count - 1] : NULL;
    return last && last->sprites && last->index == hit->index &&
           text_equal(*last->row.id, *hit->object.sprites->id);
}

static void build_tooltip(const Seat *seat, const Frame *frame, Tooltip *tooltip) {
    const Hover *hover = &seat->hover;
    const Hit *hit = &hover->hit;
    Readout readout;
    read_out_row(&readout, hit->object.sprites, hit->index, hit->position);
    tooltip->x = hover->at.x * frame->width / hover->at.width;
    tooltip->y = hover->at.y * frame->height / hover->at.height;
    // The first line is the position, which needs no name.
    PRINT(tooltip->text, "%s [%zu]\n%s", text_show(*hit->object.sprites->id).text, hit->index,
          readout.lines[0].text);
    for (int i = 1; i < readout.count && i <= MAX_TOOLTIP_DATA; i++)
        APPEND(tooltip->text, "\n%s: %s", text_show(readout.lines[i].name).text,
               text_show(readout.lines[i].value).text);
    if (readout.count - 1 > MAX_TOOLTIP_DATA)
        APPEND(tooltip->text, "\nand %d more%s", readout.count - 1 - MAX_TOOLTIP_DATA,
               seat_inspects(seat) ? ": click to list them" : "");
}

static void append_readout(Overlay *overlay, const Readout *readout) {
    for (int i = 0; i < readout->count; i++)
        APPEND(overlay->readout, "  %s: %s\n", text_show(readout->lines[i].name).text,
               text_show(readout->lines[i].value).text);
}

// The columns are those of the last mark.
static void build_readout(const Inspection *inspection, const ViewSettings *view,
                          Overlay *overlay) {
    if (inspection->selected)
        APPEND(overlay->readout, "%s selected\n", grouped(inspection->selected).text);
    if (!inspection->mark_count)
        return;
    const Mark *mark = &inspection->marks[inspection->mark_count - 1];
    APPEND(overlay->readout, "%s%s", inspection->tracks ? "following " : "",
           text_show(*mark->row.id).text);
    if (mark->sprites)
        APPEND(overlay->readout, " [%zu]\n", mark->index);
    else
        APPEND(overlay->readout, ": gone\n");
    Readout readout;
    read_out_measures(&readout, inspection, view);
    append_readout(overlay, &readout);
    read_out_row(&readout, mark->sprites, mark->index, mark->position);
    append_readout(overlay, &readout);
}

static PanelOptions panel_options(const Seat *seat, int width, int height, double pixel_ratio) {
    const LiveScene *live = seat->registry->live;
    Timeline timeline = seat_timeline(seat);
    bool hud = live->scene.settings.view_settings.hud;
    return (PanelOptions){.ui = &seat->ui,
                          .look = seat->participant.viewport.look,
                          .scene = &live->scene,
                          .width = width / pixel_ratio,
                          .height = height / pixel_ratio,
                          .pixel_ratio = pixel_ratio,
                          .tools = hud && seat->window,
                          .controls = true,
                          .unsteered = participant_has_joined(&seat->participant) &&
                                       !seat_registry_has_program(seat->registry),
                          .roles = hud && live->scene.settings.view_settings.navigation &&
                                   participants_has_others(&live->participants, &seat->participant),
                          .role = participant_role(&live->participants, &seat->participant),
                          .timeline = timeline.kind == TIMELINE_IS_FROM_CLIENT ||
                                      (hud && timeline.kind != TIMELINE_IS_ABSENT),
                          .playing = timeline.playing,
                          .fraction = timeline.fraction};
}

void input_panel_build(const Seat *seat, const Input *input, Panel *panel) {
    const PresentedFrame *last = &seat->last;
    bool controls = last->overlay == OVERLAY_LEVEL_CONTROLS;
    PanelOptions options = panel_options(seat, input->width, input->height,
                                         controls ? input->height / last->height_in_points
                                                  : overlay_pixel_ratio(input->height));
    options.controls = controls;
    options.roles &= controls;
    // A client may scrub a recording without having taken a picture.
    options.timeline &=
        controls || (seat->registry->live->player && last->overlay != OVERLAY_LEVEL_TOOLTIP);
    panel_lay_out(panel, &options);
}

double controls_height(const Seat *seat, const Viewport *viewport) {
    if (viewport->overlay != OVERLAY_LEVEL_CONTROLS)
        return 0;
    Panel panel;
    PanelOptions options =
        panel_options(seat, viewport->width, viewport->height, viewport->pixel_ratio);
    options.controls = false; // their list is at the top
    panel_lay_out(&panel, &options);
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
    panel_lay_out(&overlay->panel, &options);
    if (seat->ui.help)
        overlay->help =
            HELP_SHOWN | (live->scene.settings.view_settings.navigation ? HELP_NAVIGATION : 0) |
            (events_have_subscriber(live->events, EVENT_SELECT) ? HELP_SELECTION : 0) |
            (seat_inspects(seat) ? HELP_SELECTION | HELP_MARKS : 0) |
            (timeline.kind != TIMELINE_IS_ABSENT ? HELP_TIMELINE : 0) |
            (timeline.rate != 0 ? HELP_SPEED : 0) | (seat->window ? HELP_WINDOW : 0) |
            (events_have_subscriber(live->events, EVENT_KEY) ? HELP_CTRL : 0) |
            (participants_has_others(&live->participants, &seat->participant) ? HELP_PEOPLE : 0);
}

static void build_highlights(Seat *seat, Scene *scene, const Frame *frame, Highlights *highlights) {
    const UiState *ui = &seat->ui;
    Inspection *inspection = &seat->inspection;
    for (int i = 0; i < (highlights->mark_count = inspection->mark_count); i++)
        scale3(inspection->marks[i].position, inspection->marks[i].sprites ? 1 : NAN,
               highlights->marks[i]);
    highlights->selected = inspection->selected ? inspection_selected(inspection, scene) : NULL;
    highlights->outline_count = ui->gesture == GESTURE_SELECT ? ui->outline_count : 0;
    for (size_t i = 0; i < highlights->outline_count; i++) {
        highlights->outline[i][0] =
            ui->outline[i][0] * (float)frame->width / (float)ui->pointer.width;
        highlights->outline[i][1] =
            ui->outline[i][1] * (float)frame->height / (float)ui->pointer.height;
    }
}

void charts_build(Charts *charts, const Seat *seat, const Scene *scene, const Viewport *viewport,
                  Margins margins) {
    const LiveScene *live = seat->registry->live;
    const Timeline timeline = seat_timeline(seat);
    const bool from_client = timeline.kind == TIMELINE_IS_FROM_CLIENT;
    const ChartOptions options = {.viewport = viewport,
                                  .margins = margins,
                                  .step = from_client ? timeline.step
                                                      : (double)scene->settings.steps - 1,
                                  .timeline_steps = from_client ? timeline.steps : 0,
                                  .series = live->scene.settings.series, // a past scene has none
                                  .recorded = live->player ? live->player->series : NULL};
    charts_init(charts, &scene->settings.view_settings, &options);
}

static void overlay_finish(void *overlay) {
    charts_finish(&((Overlay *)overlay)->charts);
    legends_finish(&((Overlay *)overlay)->figure.legends);
    mem_release(((Overlay *)overlay)->highlights.selected);
}

Overlay *overlay_build(Seat *seat, Scene *scene, const Viewport *viewport, const Frame *frame) {
    LiveScene *live = seat->registry->live;
    const ViewSettings *view_settings = &scene->settings.view_settings;
    bool personal =
        viewport->overlay == OVERLAY_LEVEL_TOOLTIP || viewport->overlay == OVERLAY_LEVEL_CONTROLS;
    Overlay *overlay = mem_object(sizeof *overlay, overlay_finish);
    if (!overlay)
        return NULL;
    overlay->pixel_ratio = viewport->pixel_ratio;
    overlay->figure_only = viewport->overlay <= OVERLAY_LEVEL_FIGURE;
    if (viewport_shows_ticks(viewport, scene))
        plot_axes_describe(&overlay->plot_axes, scene, frame);
    if (viewport->overlay == OVERLAY_LEVEL_NONE)
        return overlay;
    figure_describe(&overlay->figure, scene, viewport, frame, seat->registry->drawn_categories);
    charts_build(&overlay->charts, seat, scene, viewport, frame->margins);
    if (viewport->overlay == OVERLAY_LEVEL_CONTROLS) {
        PRINT(overlay->notice, "%s", seat->notice);
        build_controls(seat, frame, overlay);
        build_readout(&seat->inspection, view_settings, overlay);
    }
    if (personal)
        build_highlights(seat, scene, frame, &overlay->highlights);
    if (!view_settings->hud)
        return overlay;
    build_hud(seat, scene, overlay);
    if ((personal || !live->player) &&
        !seat->registry->hud_stats.omitted) // a video of a recording has no use for them
        build_statistics(seat->registry, overlay);
    if (personal && seat->hover.hit.object.sprites && !is_marked(seat, &seat->hover.hit))
        build_tooltip(seat, frame, &overlay->tooltip);
    return overlay;
}
