// A function's graph crosses each vertical strip in one span. A round pen widens the spans, and a
// pixel is covered as much as those of its strips cover it, so none is blended twice.
#include "server/ui/overlay/curve.h"

#include "base/allocator.h"
#include "base/color.h"
#include "base/dynamic_array.h"

#include <math.h>
#include <stdlib.h>

#define PEN_RADIUS 0.8                // in points
enum { STRIPS = 3, MOST_REACH = 64 }; // to a pixel; to either side of the pen's centre

// In pixels. It is empty if its ends cross.
typedef struct Span {
    float top, bottom;
} Span;

static const Span NO_SPAN = {INFINITY, -INFINITY};

static void span_add(Span *span, float top, float bottom) {
    span->top = MIN(span->top, top);
    span->bottom = MAX(span->bottom, bottom);
}

// `x` counts strips.
static void trace(Span *spans, const double from[2], const double to[2]) {
    float y = (float)from[1];
    for (int strip = (int)from[0], last = (int)to[0]; strip <= last; strip++) {
        const double share = strip == last ? 1 : (strip + 1 - from[0]) / (to[0] - from[0]);
        const float next = (float)(from[1] + (to[1] - from[1]) * share);
        span_add(&spans[strip], MIN(y, next), MAX(y, next));
        y = next;
    }
}

static void draw_column(Canvas *canvas, int x, const Span spans[STRIPS], uint32_t color) {
    Span all = NO_SPAN;
    for (int i = 0; i < STRIPS; i++)
        span_add(&all, spans[i].top, spans[i].bottom);
    if (all.top > all.bottom)
        return;
    Span whole = spans[0]; // which every strip covers
    for (int i = 1; i < STRIPS; i++)
        whole = (Span){MAX(whole.top, spans[i].top), MIN(whole.bottom, spans[i].bottom)};
    for (int y = (int)floorf(all.top); (float)y < all.bottom; y++) {
        if ((float)y >= whole.top && (float)y + 1 <= whole.bottom) {
            canvas_blend(canvas, x, y, color, 255);
            continue;
        }
        float cover = 0;
        for (int i = 0; i < STRIPS; i++) {
            const float inside = MIN(spans[i].bottom, (float)y + 1) - MAX(spans[i].top, (float)y);
            cover += MAX(inside, 0);
        }
        canvas_blend(canvas, x, y, color, color_byte(cover / STRIPS));
    }
}

void curve_draw(Canvas *canvas, const CurveArea *area, const Series *series, uint32_t color) {
    const double scale = canvas->pixel_ratio, radius = MAX(PEN_RADIUS * scale, 0.5);
    const int reach = (int)MIN(radius * STRIPS, MOST_REACH), margin = reach / STRIPS + 1;
    // The spans have twice the margin, as the pen reads that far from what it reaches.
    const int left = (int)floor(area->x * scale) - 2 * margin;
    const int columns = (int)ceil(area->width * scale) + 2 + 4 * margin;
    Span *spans = mem_alloc((size_t)columns * STRIPS * sizeof *spans);
    if (!spans)
        return;
    for (int i = 0; i < columns * STRIPS; i++)
        spans[i] = NO_SPAN;
    double from[2] = {0, NAN};
    for (size_t i = 0; i < series->count; i++) {
        const double to[2] = {(curve_x(area, series->items[i].step) * scale - left) * STRIPS,
                              curve_y(area, series->items[i].value) * scale};
        if (!isnan(to[1]))
            trace(spans, isnan(from[1]) ? to : from, to);
        memcpy(from, to, sizeof from);
    }
    float pen[MOST_REACH + 1];
    for (int i = 0; i <= reach; i++)
        pen[i] = (float)sqrt(MAX(radius * radius - (double)(i * i) / (STRIPS * STRIPS), 0));
    for (int column = margin; column < columns - margin; column++) {
        Span widened[STRIPS];
        for (int strip = 0; strip < STRIPS; strip++) {
            const Span *centre = &spans[column * STRIPS + strip];
            widened[strip] = NO_SPAN;
            for (int i = -reach; i <= reach; i++)
                span_add(&widened[strip], centre[i].top - pen[abs(i)],
                         centre[i].bottom + pen[abs(i)]);
        }
        draw_column(canvas, left + column, widened, color);
    }
    mem_release(spans);
}
