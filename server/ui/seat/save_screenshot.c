#include "server/ui/seat/save_screenshot.h"

#include "base/log.h"
#include "base/platform/file.h"
#include "renderer/image/encode.h"

#include <errno.h>

#define NOTICE_SECONDS 4

// The picture is written under another name, so that a kill leaves no half of one. Holding that
// name keeps other servers from this one.
static FILE *create_part(const char *part, const char *name) {
    FILE *file = file_create(part), *taken = file ? file_open(name) : NULL;
    if (!file || (!taken && errno == ENOENT))
        return file;
    if (taken)
        fclose(taken);
    fclose(file);
    remove(part);
    errno = EEXIST;
    return NULL;
}

static void write_saved_screenshot(Job *job) {
    SavedScreenshot *screenshot = CONTAINER(job, SavedScreenshot, job);
    DateText stamp = clock_date_text();
    char name[64], part[72];
    size_t size;
    void *png = encode_png(&screenshot->render.job.image, &screenshot->render.job.cancelled, &size);
    FILE *file = NULL;
    errno = png ? EEXIST : screenshot->render.job.cancelled ? ECANCELED : ENOMEM;
    for (int copy = 0; !file && errno == EEXIST && copy < 100; copy++) {
        snprintf(name, sizeof name, "spritecast-%s%s%.0d.png", stamp.text, copy ? "-" : "", copy);
        snprintf(part, sizeof part, ".%s.part", name);
        file = create_part(part, name);
    }
    bool written = file && fwrite(png, size, 1, file) == 1;
    if (file && !fclose(file) && written && !rename(part, name)) {
        snprintf(screenshot->report, sizeof screenshot->report, "saved %s", name);
    } else {
        snprintf(screenshot->report, sizeof screenshot->report, "cannot save a screenshot here: %s",
                 strerror(errno));
        if (file)
            remove(part);
    }
    mem_release(png);
}

static void saved(Job *job) {
    SavedScreenshot *screenshot = CONTAINER(job, SavedScreenshot, job);
    memcpy(screenshot->notice, screenshot->report, sizeof screenshot->notice);
    log_line("%s", screenshot->notice);
    screenshot->notice_time = seconds_now();
    screenshot->render.seat->ui.version++;
    screenshot->busy = false;
    render_job_clear(&screenshot->render.job);
}

static void drawn(RenderRequest *render) {
    SavedScreenshot *screenshot = render->context;
    screenshot->job = (Job){.run = write_saved_screenshot, .done = saved};
    if (render->job.drawn && net_work(render->seat->registry->net, &screenshot->job))
        return;
    snprintf(screenshot->report, sizeof screenshot->report, "cannot save a screenshot, as %s",
             render->abandoned ? "the server is stopping" : "memory is short");
    saved(&screenshot->job);
}

void saved_screenshot_begin(SavedScreenshot *screenshot, Seat *seat) {
    if (screenshot->busy)
        return;
    screenshot->busy = true;
    screenshot->render = (RenderRequest){
        .seat = seat, .job.drawing.supersample = 2, .done = drawn, .context = screenshot};
    render_request_submit(&screenshot->render);
}

void saved_screenshot_cancel(SavedScreenshot *screenshot) {
    if (screenshot->busy)
        render_request_cancel(&screenshot->render);
}

void saved_screenshot_poll(SavedScreenshot *screenshot) {
    if (*screenshot->notice && seconds_now() - screenshot->notice_time > NOTICE_SECONDS) {
        *screenshot->notice = '\0';
        screenshot->render.seat->registry->hud_stats.version++;
    }
}
