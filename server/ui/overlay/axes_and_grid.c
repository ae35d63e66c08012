#include "server/ui/overlay/axes_and_grid.h"

#include "base/color.h"
#include "server/scene/row_edit.h"
#include "server/ui/overlay/plot_axes.h"

const uint32_t AXIS_COLORS[3] = {0xff5a5ae8, 0xff6ec85a, 0xfff09650};

enum { GRID_CELLS = 8 }; // on each side of the target

// Lines that coincide would fight for depth, so each kind lies a little behind the one before.
enum { RANK_AXES, RANK_BOX, RANK_GRID };
#define RANK_DEPTH 1e-4 // of the distance, or of an orthographic view's height

typedef struct LineSegment {
    double from[3], direction[3];
    uint32_t color;
} LineSegment;

typedef struct LineBatch {
    View view;
    uint32_t background, foreground;
    double width; // in pixels
    DYN_ARRAY(LineSegment) lines;
    bool failed;
} LineBatch;

static uint32_t blend(uint32_t from, uint32_t to, double fraction) {
    double rgba[4] = {0, 0, 0, 1};
    for (int i = 0; i < 3; i++)
        rgba[i] = (color_channel(from, i) * (1 - fraction) + color_channel(to, i) * fraction) / 255;
    return color_pack(rgba);
}

static void draw_line(LineBatch *batch, const double from[3], const double direction[3],
                      uint32_t color, int rank) {
    const View *view = &batch->view;
    const double push = rank * RANK_DEPTH;
    double away[3];
    LineSegment line = {.color = color};
    if (view->orthographic)
        scale3(view->axes[2], view->unit, away);
    else
        add3(from, view->origin, -1, away);
    add3(from, away, push, line.from);
    scale3(direction, view->orthographic ? 1 : 1 + push, line.direction);
    batch->failed |= !DYN_ARRAY_PUSH(&batch->lines, line);
}

static double view_height(const Frame *frame) {
    Camera pose = camera_without_rect(&frame->camera, frame->width, frame->height);
    double back[3];
    add3(pose.position, pose.target, -1, back);
    return pose.orthographic ? pose.height : 2 * length3(back) * tan(pose.fov * PI / 360);
}

double round_length(double most) {
    double power = pow(10, floor(log10(most)));
    return power * (most >= 5 * power ? 5 : most >= 2 * power ? 2 : 1);
}

// Some six to fifteen span the view.
static double cell_size(const Frame *frame, int axis) {
    if (margins_exist(frame->margins) && axis < 2)
        return plot_tick_step(frame, axis);
    const bool stretched = frame->camera.stretch && axis == 1;
    return round_length((stretched ? frame->camera.rect[3] : view_height(frame)) / 6);
}

double guides_axis_length(const Frame *frame, int axis) {
    return 2 * cell_size(frame, axis);
}

// In pieces, which fade out at `radius` from `center`.
static void draw_fading(LineBatch *batch, const double from[3], const double direction[3],
                        const double center[3], double radius, uint32_t color) {
    enum { PIECES = 6 * GRID_CELLS };
    double piece[3], start[3], apart[3];
    scale3(direction, 1.0 / PIECES, piece);
    for (int i = 0; i < PIECES; i++) {
        add3(from, piece, i, start);
        add3(start, center, -1, apart);
        add3(apart, piece, 0.5, apart);
        double out = length3(apart) / radius;
        if (out < 1)
            draw_line(batch, start, piece, blend(color, batch->background, out * out), RANK_GRID);
    }
}

// It lies across `up`; in a 2D view, in the picture's plane.
static void draw_grid(LineBatch *batch, const Frame *frame, const ViewSettings *view_settings) {
    const bool flat = frame->camera.has_rect;
    const uint32_t color = blend(batch->background, batch->foreground, 0.24);
    Camera pose = camera_without_rect(&frame->camera, frame->width, frame->height);
    int normal = flat ? 2 : 0;
    for (int i = 1; i < 3 && !flat; i++)
        normal = fabs(pose.up[i]) > fabs(pose.up[normal]) ? i : normal;
    double cell[3], middle[3];
    int cells = flat ? 2 * GRID_CELLS * MIN(8, frame->width / frame->height + 1) : GRID_CELLS;
    for (int i = 0; i < 3; i++) {
        cell[i] = cell_size(frame, i);
        middle[i] = round(pose.target[i] / cell[i]) * cell[i];
    }
    if (view_settings->has_box)
        middle[normal] = view_settings->box.min[normal];
    else if (fabs(middle[normal]) < 2 * view_height(frame))
        middle[normal] = 0;
    pose.target[normal] = middle[normal];
    for (int turn = 1; turn <= 2; turn++)
        for (int line = -cells; line <= cells; line++) {
            int along = (normal + turn) % 3, across = (normal + 3 - turn) % 3;
            double from[3], direction[3] = {0};
            scale3(middle, 1, from);
            from[across] += line * cell[across];
            from[along] -= cells * cell[along];
            direction[along] = 2 * cells * cell[along];
            if (flat)
                draw_line(batch, from, direction, color, RANK_GRID);
            else
                draw_fading(batch, from, direction, pose.target, (cells - 0.5) * cell[along],
                            color);
        }
}

// Half a line's width at a point, in the world.
static double half_width_at(const LineBatch *batch, const double world[3]) {
    double point[3];
    view_from_world(&batch->view, world, point);
    double divisor = batch->view.orthographic ? 1 : fmax(point[2], 0);
    return batch->width / 2 * divisor * batch->view.unit / batch->view.focal;
}

// It runs on past both ends, so that the corners are closed.
static void draw_edge(LineBatch *batch, const double corner[3], const double edge[3]) {
    double end[3], along[3], from[3], direction[3];
    add3(corner, edge, 1, end);
    scale3(edge, 1, along);
    along[1] *= batch->view.stretch; // so that it is of unit length as it is seen
    normalize3(along);
    along[1] /= batch->view.stretch;
    add3(corner, along, -half_width_at(batch, corner), from);
    add3(edge, along, half_width_at(batch, corner) + half_width_at(batch, end), direction);
    draw_line(batch, from, direction, blend(batch->background, batch->foreground, 0.55), RANK_BOX);
}

static void draw_cell(LineBatch *batch, const Cell *cell) {
    for (int corner = 0; corner < 8; corner++) {
        double from[3];
        scale3(cell->origin, 1, from);
        for (int axis = 0; axis < 3; axis++)
            add3(from, cell->vectors[axis], corner >> axis & 1, from);
        for (int axis = 0; axis < 3; axis++)
            if (!(corner >> axis & 1))
                draw_edge(batch, from, cell->vectors[axis]);
    }
}

static bool fill_columns(Sprites *sprites, const LineBatch *batch) {
    _Static_assert(2 * (2 * GRID_CELLS + 1) * 6 * GRID_CELLS + 15 < BLOCK_ROWS, "one block");
    Chunk **chunks = sprites->blocks->chunks;
    chunks[COLUMN_POSITION] =
        chunk_create(CHUNK_F8, sprites->widths[COLUMN_POSITION] = 3, sprites->count);
    chunks[COLUMN_DIRECTION] =
        chunk_create(CHUNK_F8, sprites->widths[COLUMN_DIRECTION] = 3, sprites->count);
    chunks[COLUMN_COLOR] =
        chunk_create(CHUNK_COLOR, sprites->widths[COLUMN_COLOR] = 1, sprites->count);
    if (!chunks[COLUMN_POSITION] || !chunks[COLUMN_DIRECTION] || !chunks[COLUMN_COLOR])
        return false;
    for (size_t i = 0; i < sprites->count; i++) {
        const LineSegment *line = &batch->lines.items[i];
        scale3(line->from, 1, (double *)chunks[COLUMN_POSITION]->data + 3 * i);
        scale3(line->direction, 1, (double *)chunks[COLUMN_DIRECTION]->data + 3 * i);
        ((uint32_t *)chunks[COLUMN_COLOR]->data)[i] = line->color;
    }
    return true;
}

// Its serial is the lowest, so a sprite at the same depth covers it.
static bool add_lines(Frame *frame, const LineBatch *batch) {
    Sprites *sprites = sprites_create();
    bool ok = sprites && rows_resize(sprites, batch->lines.count) && fill_columns(sprites, batch);
    if (ok) {
        sprites->style =
            (Style){.size = {batch->width / frame->scale},
                    .size_count = 1,
                    .size_px = true,
                    .shape = SHAPE_LINE,
                    .length = 1,
                    .opacity = 1,
                    .lifetime = INFINITY,
                    // Opaque lines would cast shadows and get outlines.
                    .blend = setting_has_effects(&frame->setting) ? BLEND_ALPHA : BLEND_OPAQUE,
                    .pick = PICKING_NONE,
                    .visible = true};
        sprites->transform = (Transform){.rotation = {0, 0, 0, 1}, .scale = 1};
        sprites_update_stats(sprites);
        ok = frame_add(frame, (Object){sprites, NULL});
    }
    mem_release(sprites);
    return ok;
}

bool guides_add(Frame *frame, const ViewSettings *view_settings, int supersample,
                double pixel_ratio) {
    const uint32_t background = frame->setting.background;
    LineBatch batch = {.background = background,
                       .foreground = color_is_light(background) ? COLOR_ALPHA : COLOR_WHITE};
    // Only a smoothed picture can show a width between whole pixels.
    batch.width = supersample > 1 ? 1.25 * pixel_ratio : fmax(1, round(pixel_ratio));
    frame_view(frame, &batch.view);
    if (view_settings->grid)
        draw_grid(&batch, frame, view_settings);
    if (frame->setting.has_cell)
        draw_cell(&batch, &frame->setting.cell);
    for (int axis = 0; view_settings->axes && axis < 3; axis++) {
        double direction[3] = {0};
        direction[axis] = guides_axis_length(frame, axis);
        draw_line(&batch, (double[3]){0}, direction, AXIS_COLORS[axis], RANK_AXES);
    }
    bool ok = !batch.failed && (!batch.lines.count || add_lines(frame, &batch));
    DYN_ARRAY_FINISH(&batch.lines);
    return ok;
}
