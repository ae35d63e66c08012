// Gathers what the overlay and the window's title say.
#include "server/viewer/viewer.h"

#include "base/log.h"
#include "server/overlay/guides.h"
#include "server/server.h"

#define REFUSAL_SECONDS 15
#define NOTICE_SECONDS 4
#define PRINT(buffer, ...) snprintf(buffer, sizeof(buffer), __VA_ARGS__)

void meter_poll(Server *server) {
    Viewer *viewer = &server->viewer;
    Meter *meter = &viewer->meter, before = *meter;
    double now = seconds_now();
    if (now - meter->since >= 1) {
        uint64_t received = net_bytes_received(server->net);
        meter->fps = round((double)meter->frames / (now - meter->since));
        meter->bytes_per_second = (double)(received - meter->received) / (now - meter->since);
        meter->bytes_per_second = meter->bytes_per_second < 1e3 ? 0 : meter->bytes_per_second;
        meter->clients = server->client_count;
        meter->frames = 0;
        meter->received = received;
        meter->since = now;
    }
    meter->refusal_time = now - server->refusal_time < REFUSAL_SECONDS ? server->refusal_time : 0;
    meter->version +=
        meter->fps != before.fps || meter->bytes_per_second != before.bytes_per_second ||
        meter->clients != before.clients || meter->refusal_time != before.refusal_time;
    if (*viewer->notice && now - viewer->notice_time > NOTICE_SECONDS) {
        *viewer->notice = '\0';
        meter->version++;
    }
}

void viewer_title(const Server *server, const DrawStats *stats, char *title, size_t size) {
    const Text *own = server->scene.stage.backdrop.title;
    snprintf(title, size, "%s - %s sprites, %s drawn, %.0f fps",
             own && own->size ? text_show(*own).text : "spritecast",
             grouped(server->scene.sprite_count).text, grouped(stats->sprites).text,
             server->viewer.meter.fps);
}

static void report_figures(const Server *server, Overlay *overlay) {
    const Meter *meter = &server->viewer.meter;
    PRINT(overlay->figures, DOT "%.0f fps" DOT "%.1f MB/s" DOT "%zu client%s%s%s", meter->fps,
          meter->bytes_per_second / 1e6, server->client_count, server->client_count == 1 ? "" : "s",
          server->scene.stage.clock.rate == 0 && !server->player ? DOT "clock held" : "",
          server->recorder && !recorder_failure(server->recorder) ? DOT "recording" : "");
}

static void report_hud(const Server *server, Overlay *overlay) {
    const Stage *stage = &server->scene.stage;
    const Error *stopped = server->recorder ? recorder_failure(server->recorder) : NULL;
    if (stage->steps)
        PRINT(overlay->step, "step %s%s%s" DOT, grouped(stage->steps - 1).text,
              stage->step_label ? "  " : "",
              stage->step_label ? text_show(*stage->step_label).text : "");
    overlay->hud = true;
    overlay->sprites = server->scene.sprite_count;
    if (stopped || (server->refusal.code && seconds_now() - server->refusal_time < REFUSAL_SECONDS))
        PRINT(overlay->refusal, "%s", stopped ? stopped->message : server->refusal.message);
    if (list_empty(&server->scene.nodes) && !server->player)
        PRINT(overlay->address, "%s", net_address(server->net));
}

static void report_timeline(const Server *server, Overlay *overlay) {
    const Player *player = server->player;
    double speed = player->rate != 0 ? player->rate : server->viewer.resume_rate;
    overlay->timeline.share = player->duration > 0 ? player->moment / player->duration : 1;
    PRINT(overlay->timeline.text, "%s" DOT "%.2f of %.2f s" DOT "%s steps" DOT "%g\u00d7",
          player->rate != 0 ? "playing" : "paused", player->moment, player->duration,
          grouped(player->steps.count).text, speed != 0 ? speed : 1);
}

static void report_tip(const Hover *hover, const Frame *frame, Label *tip) {
    const Sprites *sprites = hover->hit.object.sprites;
    const double *at = hover->hit.position;
    char value[48] = "";
    if (sprites->widths[COLUMN_VALUE]) {
        double number;
        sprites_read(sprites, COLUMN_VALUE, hover->hit.index, 1, &number);
        PRINT(value, "\nvalue %.6g", number);
    }
    // Far from the origin, more digits are needed to tell neighbours apart.
    double ratio = length3(at) / guides_axis_length(frame);
    int digits = ratio > 10 && ratio < 1e12 ? 4 + (int)log10(ratio) : 4;
    tip->x = hover->at.x * frame->width / hover->at.width;
    tip->y = hover->at.y * frame->height / hover->at.height;
    PRINT(tip->text, "%s [%zu]\n%.*g, %.*g, %.*g%s", text_show(*sprites->id).text, hover->hit.index,
          digits, at[0], digits, at[1], digits, at[2], value);
}

Overlay *viewer_overlay(Server *server, const Shot *shot, double density) {
    const Frame *frame = shot->frame;
    const Backdrop *backdrop = &server->scene.stage.backdrop;
    const Viewer *viewer = &server->viewer;
    Overlay *overlay = mem_zalloc(sizeof *overlay);
    if (!overlay)
        return NULL;
    overlay->density = density;
    overlay->background = backdrop->background;
    overlay->help = viewer->help && shot->interactive;
    overlay->keys_need_ctrl = server->events >> EVENT_KEY & 1;
    PRINT(overlay->notice, "%s", viewer->notice);
    figure_describe(&overlay->figure, &server->scene, frame);
    if (!backdrop->hud)
        return overlay;
    report_hud(server, overlay);
    if (shot->interactive || !server->player) // a video of a recording has no use for them
        report_figures(server, overlay);
    if (server->player && shot->interactive)
        report_timeline(server, overlay);
    if (viewer->hover.hit.object.sprites && shot->interactive)
        report_tip(&viewer->hover, frame, &overlay->tip);
    return overlay;
}
