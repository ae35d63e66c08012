#include "server/seats/photo.h"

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

static void write_photo(Job *job) {
    Photo *photo = CONTAINER(job, Photo, job);
    Stamp stamp = clock_stamp();
    char name[64], part[72];
    size_t size;
    void *png = encode_png(&photo->picture.shot.image, &photo->picture.shot.cancelled, &size);
    FILE *file = NULL;
    errno = png ? EEXIST : photo->picture.shot.cancelled ? ECANCELED : ENOMEM;
    for (int copy = 0; !file && errno == EEXIST && copy < 100; copy++) {
        snprintf(name, sizeof name, "spritecast-%s%s%.0d.png", stamp.text, copy ? "-" : "", copy);
        snprintf(part, sizeof part, ".%s.part", name);
        file = create_part(part, name);
    }
    bool written = file && fwrite(png, size, 1, file) == 1;
    if (file && !fclose(file) && written && !rename(part, name)) {
        snprintf(photo->report, sizeof photo->report, "saved %s", name);
    } else {
        snprintf(photo->report, sizeof photo->report, "cannot save a screenshot here: %s",
                 strerror(errno));
        if (file)
            remove(part);
    }
    mem_release(png);
}

static void saved(Job *job) {
    Photo *photo = CONTAINER(job, Photo, job);
    memcpy(photo->notice, photo->report, sizeof photo->notice);
    log_line("%s", photo->notice);
    photo->notice_time = seconds_now();
    photo->picture.seat->viewer.version++;
    photo->busy = false;
    shot_clear(&photo->picture.shot);
}

static void drawn(Picture *picture) {
    Photo *photo = picture->order.context;
    photo->job = (Job){.run = write_photo, .done = saved};
    if (picture->shot.drawn && net_work(picture->seat->hall->net, &photo->job))
        return;
    snprintf(photo->report, sizeof photo->report, "cannot save a screenshot, as %s",
             picture->abandoned ? "the server is stopping" : "memory is short");
    saved(&photo->job);
}

void photo_take(Photo *photo, Seat *seat) {
    if (photo->busy)
        return;
    photo->busy = true;
    picture_request(&photo->picture, seat,
                    &(PictureOrder){.supersample = 2, .scale = 1, .done = drawn, .context = photo});
}

void photo_cancel(Photo *photo) {
    if (photo->busy)
        picture_cancel(&photo->picture);
}

void photo_poll(Photo *photo) {
    if (*photo->notice && seconds_now() - photo->notice_time > NOTICE_SECONDS) {
        *photo->notice = '\0';
        photo->picture.seat->hall->meter.version++;
    }
}
