// `series`.
#include "server/methods/encoder/encoder.h"
#include "server/requests/handlers.h"

void request_series(Request *request, const SceneSettings *settings) {
    const Text name = request_args(request)[SERIES_NAME].text;
    const Series *series = series_find(settings->series, name);
    const StringTable *plotted = settings->view_settings.plot;
    if (!series && (!plotted || texts_find(plotted, name) == NO_TEXT)) {
        error_set(request_error(request), ERROR_NOT_FOUND, "name: there is no series \"%s\"",
                  text_show(name).text);
        return;
    }
    write_map(&request->result, 2);
    write_samples(&request->result, series ? series->items : NULL, series ? series->count : 0);
}
