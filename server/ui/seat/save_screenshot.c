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
    SavedScreenshot *saved_screenshot = CONTAINER(job, SavedScreenshot, job);
    Stamp stamp = clock_stamp();
    char name[64], part[72];
    size_t size;
    void *png = encode_png(&saved_screenshot->render.job.image,
                           &saved_screenshot->render.job.cancelled, &size);
    FILE *file = NULL;
    errno = png ? EEXIST : saved_screenshot->render.job.cancelled ? ECANCELED : ENOMEM;
    for (int copy = 0; !file && errno == EEXIST && copy < 100; copy++) {
        snprintf(name, sizeof name, "spritecast-%s%s%.0d.png", stamp.text, copy ? "-" : "", copy);
        snprintf(part, sizeof part, ".%s.part", name);
        file = create_part(part, name);
    }
    bool written = file && fwrite(png, size, 1, file) == 1;
    if (file && !fclose(file) && written && !rename(part, name)) {
        snprintf(saved_screenshot->report, sizeof saved_screenshot->report, "saved %s", name);
    } else {
        snprintf(saved_screenshot->report, sizeof saved_screenshot->report,
                 "cannot save a screenshot here: %s", strerror(errno));
        if (file)
            remove(part);
    }
    mem_release(png);
}

static void saved(Job *job) {
    SavedScreenshot *saved_screenshot = CONTAINER(job, SavedScreenshot, job);
    memcpy(saved_screenshot->notice, saved_screenshot->report, sizeof saved_screenshot->notice);
    log_line("%s", saved_screenshot->notice);
    saved_screenshot->notice_time = seconds_now();
    saved_screenshot->render.seat->viewer.version++;
    saved_screenshot->busy = false;
    job_clear(&saved_screenshot->render.job);
}

static void drawn(RenderRequest *render) {
    SavedScreenshot *saved_screenshot = render->context;
    saved_screenshot->job = (Job){.run = write_saved_screenshot, .done = saved};
    if (render->job.drawn && net_work(render->seat->registry->net, &saved_screenshot->job))
        return;
    snprintf(saved_screenshot->report, sizeof saved_screenshot->report,
             "cannot save a screenshot, as %s",
             render->abandoned ? "the server is stopping" : "memory is short");
    saved(&saved_screenshot->job);
}

void saved_screenshot_take(SavedScreenshot *saved_screenshot, Seat *seat) {
    if (saved_screenshot->busy)
        return;
    saved_screenshot->busy = true;
    saved_screenshot->render = (RenderRequest){
        .seat = seat, .job.drawing.supersample = 2, .done = drawn, .context = saved_screenshot};
    render_request_submit(&saved_screenshot->render);
}

void saved_screenshot_cancel(SavedScreenshot *saved_screenshot) {
    if (saved_screenshot->busy)
        render_request_cancel(&saved_screenshot->render);
}

void saved_screenshot_poll(SavedScreenshot *saved_screenshot) {
    if (*saved_screenshot->notice &&
        seconds_now() - saved_screenshot->notice_time > NOTICE_SECONDS) {
        *saved_screenshot->notice = '\0';
        saved_screenshot->render.seat->registry->hud_stats.version++;
    }
}
