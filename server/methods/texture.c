// `texture`.
#include "server/methods/handlers.h"

#include "protocol/limits.h"
#include "renderer/image/image.h"

static void read_values(const void *array, size_t first, size_t count, double *numbers) {
    array_read(array, first, count, numbers);
}

static bool read_array(const Arg *args, Sheet *sheet, Error *error) {
    const bool values = arg_given(&args[TEXTURE_VALUES]);
    const Array *array = &args[values ? TEXTURE_VALUES : TEXTURE_PIXELS].array;
    const size_t *shape = array->shape;
    if (values && (array->dimensions != 2 || !shape[0]))
        return INVALID(error, "values: expected a shape of [height, width], got %s",
                       shape[0] ? "one dimension" : "no rows");
    if (shape[0] > LIMIT_SIDE || shape[1] > LIMIT_SIDE || shape[0] * shape[1] > LIMIT_PIXELS)
        return FAIL(error, ERROR_LIMIT_EXCEEDED,
                    "%s: %zu x %zu, but the limit is %d a side and %d in all",
                    values ? "values" : "pixels", shape[1], shape[0], LIMIT_SIDE, LIMIT_PIXELS);
    *sheet = (Sheet){.pixels = array->data,
                     .read_values = read_values,
                     .values = values ? array : NULL,
                     .width = (int)shape[1],
                     .height = (int)shape[0],
                     .channels = (int)shape[2]};
    return true;
}

static bool cut_sheet(const Arg *args, Sheet *sheet, Error *error) {
    sheet->columns = arg_int(&args[TEXTURE_COLUMNS]);
    sheet->rows = arg_int(&args[TEXTURE_ROWS]);
    sheet->nearest = arg_int(&args[TEXTURE_FILTER]) == SAMPLING_NEAREST;
    int cells = sheet->columns * sheet->rows;
    sheet->count = arg_given(&args[TEXTURE_COUNT]) ? arg_int(&args[TEXTURE_COUNT]) : cells;
    if (sheet->count > LIMIT_FRAMES)
        return FAIL(error, ERROR_LIMIT_EXCEEDED, "columns and rows: %d frames, but the limit is %d",
                    sheet->count, LIMIT_FRAMES);
    if (sheet->width % sheet->columns)
        return INVALID(error, "columns: %d do not divide the width of %d pixels", sheet->columns,
                       sheet->width);
    if (sheet->height % sheet->rows)
        return INVALID(error, "rows: %d do not divide the height of %d pixels", sheet->rows,
                       sheet->height);
    return sheet->count <= cells ||
           INVALID(error, "count: %d frames, but the sheet has %d cells", sheet->count, cells);
}

bool prepare_texture(Arg *args, const Source *source, Error *error) {
    bool file = arg_given(&args[TEXTURE_IMAGE]);
    int given = file + arg_given(&args[TEXTURE_PIXELS]) + arg_given(&args[TEXTURE_VALUES]);
    if (given != 1)
        return INVALID(error, "expected image or pixels or values, got %s",
                       given ? "more than one" : "none");
    Image image = {0};
    Sheet sheet = {0};
    bool ok = file ? image_decode(&image, args[TEXTURE_IMAGE].text, LIMIT_SIDE, LIMIT_PIXELS, error)
                   : read_array(args, &sheet, error);
    if (file)
        sheet = (Sheet){.pixels = (const uint8_t *)image.pixels,
                        .width = image.width,
                        .height = image.height,
                        .channels = 4};
    ok = ok && cut_sheet(args, &sheet, error) &&
         prepare_block(&args[TEXTURE_ID], texture_create(&sheet), source, error);
    image_finish(&image);
    return ok;
}

CHANGE(change_texture) {
    (void)result;
    return scene_set_asset(scene, ASSET_TEXTURE, args[TEXTURE_ID].text,
                           args[TEXTURE_ID].prepared) ||
           NO_MEMORY(error);
}
