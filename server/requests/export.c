// `export`.
#include "server/requests/handlers.h"
#include "server/requests/session.h"

static Exporter *begin_export(LiveScene *live, double precision) {
    const Viewport viewport = viewport_of_scene(&live->scene);
    const SceneSettings *settings = &live->scene.settings;
    const Camera camera =
        settings->camera_set ? settings->camera : viewport_camera(&viewport, &live->scene);
    Exporter *exporter = exporter_create(&live->scene, &camera, precision);
    // A recording that is played may have been taken back to before some of them.
    for (double step = history_nearest(&live->history, 0, true);
         exporter && step < (double)settings->steps;
         step = history_nearest(&live->history, step + 1, true)) {
        const SceneState *state = history_state(&live->history, step, &(Error){0});
        if (state && !exporter_add(exporter, state)) {
            mem_release(exporter);
            return NULL;
        }
    }
    return exporter;
}

static void write_piece(Request *request) {
    Exporter *exporter = session_of(request)->exporter;
    size_t size;
    const uint8_t *piece = request_keep(request, exporter_next(exporter, &size));
    if (!piece)
        return;
    MsgpackWriter *result = &request->result;
    write_map(result, 2);
    write_block(write_key(result, "data"), piece, size);
    if (exporter_ended(exporter))
        write_nil(write_key(result, "next"));
    else
        write_int(write_key(result, "next"), (int64_t)exporter_offset(exporter));
}

static void end_export(Session *session) {
    mem_release(session->exporter);
    session->exporter = NULL;
}

static void after_piece(Request *request) {
    Session *session = session_of(request);
    if (request_error(request)->code || exporter_ended(session->exporter))
        end_export(session);
}

void request_export(Request *request) {
    Session *session = session_of(request);
    const Arg *args = request_args(request), *precision = &args[EXPORT_PRECISION];
    const uint64_t offset = (uint64_t)args[EXPORT_OFFSET].number[0];
    if (!offset) {
        end_export(session);
        session->exporter =
            begin_export(request->live, arg_given(precision) ? precision->number[0] : 0);
    }
    if (!offset && !session->exporter)
        error_set_no_memory(request_error(request));
    else if (offset && (!session->exporter || offset != exporter_offset(session->exporter)))
        error_set(request_error(request), ERROR_INVALID_ARGUMENT,
                  "offset: expected 0, or the `next` of this connection's last piece");
    else
        request_work(request, true, write_piece, after_piece);
}
