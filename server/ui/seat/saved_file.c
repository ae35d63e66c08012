#include "server/ui/seat/saved_file.h"

#include "base/log.h"
#include "base/platform/file.h"
#include "renderer/image/encode.h"
#include "server/ui/inspect/selection_csv.h"

#include <errno.h>

// A file is written under another name, so that a kill leaves no half of one. Holding that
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

// NULL when memory runs out, or it is cancelled.
static void *encode(SavedFile *saved, size_t *size) {
    const RenderJob *job = &saved->render.job;
    if (!saved->selected)
        return encode_png(&job->image, &job->cancelled, size);
    MsgpackWriter text = {0};
    write_csv(&text, saved->selected, &job->cancelled);
    void *bytes = text.failed ? NULL : mem_retain(text.bytes.items);
    *size = text.bytes.count;
    writer_finish(&text);
    return bytes;
}

static void write_file(Job *job) {
    SavedFile *saved = CONTAINER(job, SavedFile, job);
    DateText stamp = clock_date_text();
    char name[64], part[72];
    size_t size;
    void *bytes = encode(saved, &size);
    FILE *file = NULL;
    errno = bytes ? EEXIST : saved->render.job.cancelled ? ECANCELED : ENOMEM;
    for (int copy = 0; !file && errno == EEXIST && copy < 100; copy++) {
        snprintf(name, sizeof name, "spritecast-%s%s%.0d.%s", stamp.text, copy ? "-" : "", copy,
                 saved->selected ? "csv" : "png");
        snprintf(part, sizeof part, ".%s.part", name);
        file = create_part(part, name);
    }
    bool written = file && fwrite(bytes, size, 1, file) == 1;
    if (file && !fclose(file) && written && !rename(part, name)) {
        snprintf(saved->report, sizeof saved->report, "saved %s", name);
    } else {
        snprintf(saved->report, sizeof saved->report, "cannot save a %s here: %s",
                 saved->selected ? "selection" : "screenshot", strerror(errno));
        if (file)
            remove(part);
    }
    mem_release(bytes);
}

static void on_written(Job *job) {
    SavedFile *saved = CONTAINER(job, SavedFile, job);
    log_line("%s", saved->report);
    seat_notify(saved->render.seat, saved->report);
    saved->busy = false;
    render_job_clear(&saved->render.job);
    mem_release(saved->selected);
    saved->selected = NULL;
}

static void begin_writing(RenderRequest *render) {
    SavedFile *saved = render->context;
    saved->job = (Job){.run = write_file, .done = on_written};
    if ((render->job.drawn || saved->selected) &&
        net_work(render->seat->registry->net, &saved->job))
        return;
    snprintf(saved->report, sizeof saved->report, "cannot save a file, as %s",
             render->abandoned ? "the server is stopping" : "memory is short");
    on_written(&saved->job);
}

// False while another is being saved.
static bool begin(SavedFile *saved, Seat *seat) {
    if (saved->busy)
        return false;
    saved->render = (RenderRequest){
        .seat = seat, .job.drawing.supersample = 2, .done = begin_writing, .context = saved};
    return saved->busy = true;
}

void saved_file_begin_picture(SavedFile *saved, Seat *seat) {
    if (begin(saved, seat))
        render_request_submit(&saved->render);
}

void saved_file_begin_csv(SavedFile *saved, Seat *seat) {
    if (!seat->inspection.selected) {
        seat_notify(seat, "nothing is selected: drag with Ctrl first");
    } else if (begin(saved, seat)) {
        saved->selected = inspection_selected(&seat->inspection, seat_scene(seat));
        begin_writing(&saved->render);
    }
}
