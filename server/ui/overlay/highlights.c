#include "server/ui/overlay/highlights.h"

// In points.
#define RING 10.0
#define HALO 0xc0000000U
#define SELECTED 0xffe040ffU // unlike the colours of the named colormaps

enum { RING_SIDES = 24, FEW_DOTS = 2000, MOST_DOTS = 200000 };

// In points. False if it is behind the eye, or far out of the picture.
static bool place_of(const Canvas *canvas, const double world[3], double at[2]) {
    const bool in_front = view_project(&canvas->view, world, at) > 0;
    for (int i = 0; i < 2; i++)
        at[i] /= canvas->pixel_ratio;
    return in_front && fabs(at[0]) + fabs(at[1]) < 1e5;
}

static void draw_selected(const Highlights *highlights, Canvas *canvas) {
    const SelectedNow *selected = highlights->selected;
    size_t total = 0;
    for (size_t i = 0; i < selected->count; i++)
        total += selected->objects[i].count;
    const double side = total > FEW_DOTS ? 2 : 5;
    for (const SelectedRows *own = selected->objects; own < selected->objects + selected->count;
         own++) {
        AnimatedObject now;
        animated_init(&now, own->object, selected->time);
        for (size_t i = 0; i < own->count; i += total / MOST_DOTS + 1) {
            double world[3], at[2];
            if (now.sprites->style.space == SPACE_SCREEN ||
                !row_world_position(&now, own->rows[i], world) || !place_of(canvas, world, at))
                continue;
            if (total <= FEW_DOTS)
                canvas_fill(canvas, at[0] - side / 2 - 1, at[1] - side / 2 - 1, side + 2, side + 2,
                            side / 2 + 1, HALO);
            canvas_fill(canvas, at[0] - side / 2, at[1] - side / 2, side, side,
                        total > FEW_DOTS ? 0 : side / 2, SELECTED);
        }
    }
}

// A light line on a dark one shows on any colour.
static void draw_marks(const Highlights *highlights, Canvas *canvas, double width, uint32_t color) {
    double at[MAX_MARKS][2];
    bool shown[MAX_MARKS];
    for (int i = 0; i < highlights->mark_count; i++) {
        if (!(shown[i] = place_of(canvas, highlights->marks[i], at[i])))
            continue;
        for (int side = 0; side < RING_SIDES; side++) {
            const double from = 2 * PI * side / RING_SIDES, to = from + 2.2 * PI / RING_SIDES;
            canvas_line(canvas, at[i][0] + RING * cos(from), at[i][1] + RING * sin(from),
                        at[i][0] + RING * cos(to), at[i][1] + RING * sin(to), width, color);
        }
        if (!i || !shown[i - 1])
            continue;
        const double across = at[i][0] - at[i - 1][0], down = at[i][1] - at[i - 1][1];
        const double gap = RING / hypot(across, down);
        if (gap < 0.5)
            canvas_line(canvas, at[i - 1][0] + gap * across, at[i - 1][1] + gap * down,
                        at[i][0] - gap * across, at[i][1] - gap * down, width, color);
    }
    for (int i = 0; color != HALO && highlights->mark_count > 1 && i < highlights->mark_count; i++)
        if (shown[i])
            canvas_badge(canvas, at[i][0] + RING, at[i][1] - RING - LINE, TEXT,
                         canvas->theme.foreground, (char[]){(char)('1' + i), '\0'});
}

void highlights_draw(const Highlights *highlights, Canvas *canvas) {
    if (highlights->selected)
        draw_selected(highlights, canvas);
    draw_marks(highlights, canvas, 4, HALO);
    draw_marks(highlights, canvas, 1.6, UINT32_MAX);
    for (size_t i = 0; i < highlights->outline_count; i++) {
        const float *from = highlights->outline[i];
        const float *to = highlights->outline[(i + 1) % highlights->outline_count];
        const double ratio = canvas->pixel_ratio;
        canvas_line(canvas, from[0] / ratio, from[1] / ratio, to[0] / ratio, to[1] / ratio, 1.5,
                    ACCENT);
    }
}
