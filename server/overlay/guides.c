#include "server/overlay/guides.h"

#include "base/color.h"
#include "server/scene/rows.h"

const uint32_t AXIS_COLORS[3] = {0xff5a5ae8, 0xff6ec85a, 0xfff09650};

enum { GRID_CELLS = 8 }; // on each side of the target

typedef struct Dot {
    double position[3];
    uint32_t color;
} Dot;

typedef struct Pen {
    View view;
    uint32_t background;
    double spacing;        // between dots, in pixels
    double fade_center[3]; // lines fade out at `fade_radius` from here, unless that is 0
    double fade_radius;
    Box taken[4]; // lines leave out what is within `margin` of these boxes' edges
    int taken_count;
    double margin;
    VECTOR(Dot) dots;
    bool failed;
} Pen;

static uint32_t blend(uint32_t from, uint32_t to, double share) {
    double rgba[4] = {0, 0, 0, 1};
    for (int i = 0; i < 3; i++)
        rgba[i] = (color_channel(from, i) * (1 - share) + color_channel(to, i) * share) / 255;
    return color_pack(rgba);
}

// Homogeneous pixels about the view's centre.
static void project(const View *view, const double world[3], double point[3]) {
    view_from_world(view, world, point);
    point[0] *= view->focal;
    point[1] *= view->focal;
    point[2] = view->orthographic ? 1 : point[2];
}

// Narrows a share of the line from a to b to the part that is in view.
static bool clip(const View *view, const double a[3], const double b[3], double part[2]) {
    for (int plane = 0; plane < 5; plane++) {
        double normal[3] = {0, 0, plane < 4 ? view->center[plane % 2] + 2 : 1},
               near = plane < 4 ? 0 : 1e-6;
        if (plane < 4)
            normal[plane % 2] = plane < 2 ? 1 : -1;
        double from = dot3(a, normal) - near, to = dot3(b, normal) - near;
        if (!(from >= 0 || to >= 0))
            return false;
        if (from < 0)
            part[0] = fmax(part[0], from / (from - to));
        else if (to < 0)
            part[1] = fmin(part[1], from / (from - to));
    }
    return part[0] < part[1];
}

static bool is_taken(const Pen *pen, const double point[3]) {
    for (const Box *box = pen->taken; box < pen->taken + pen->taken_count; box++) {
        int within = 0, faces = 0;
        for (int i = 0; i < 3; i++) {
            double depth = fmin(point[i] - box->min[i], box->max[i] - point[i]);
            within += depth > -pen->margin;
            faces += depth < pen->margin;
        }
        if (within == 3 && faces >= 2)
            return true;
    }
    return false;
}

static void draw_line(Pen *pen, const double from[3], const double to[3], uint32_t color) {
    double a[3], b[3], way[3], ends[2][3], part[2] = {0, 1};
    project(&pen->view, from, a);
    project(&pen->view, to, b);
    if (!clip(&pen->view, a, b, part))
        return;
    add3(b, a, -1, way);
    add3(a, way, part[0], ends[0]);
    add3(a, way, part[1], ends[1]);
    double pixels = fmax(fabs(ends[1][0] / ends[1][2] - ends[0][0] / ends[0][2]),
                         fabs(ends[1][1] / ends[1][2] - ends[0][1] / ends[0][2]));
    int steps = pixels < 1e5 ? (int)(pixels / pen->spacing) + 1 : 0;
    add3(to, from, -1, way);
    for (int i = 0; steps && i <= steps; i++) { // evenly on the screen, which perspective is not
        double near = (steps - i) / ends[0][2], far = i / ends[1][2], apart[3];
        Dot dot = {.color = color};
        add3(from, way, (part[0] * near + part[1] * far) / (near + far), dot.position);
        add3(dot.position, pen->fade_center, -1, apart);
        double out = pen->fade_radius > 0 ? length3(apart) / pen->fade_radius : 0;
        if (out > 0)
            dot.color = blend(color, pen->background, out * out);
        pen->failed |= out < 1 && !is_taken(pen, dot.position) && !VECTOR_PUSH(&pen->dots, dot);
    }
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
static double cell_size(const Frame *frame) {
    return round_length(view_height(frame) / 6);
}

double guides_axis_length(const Frame *frame) {
    return 2 * cell_size(frame);
}

// It lies across `up`; in a 2D view, in the picture's plane.
static void draw_grid(Pen *pen, const Frame *frame, const Backdrop *backdrop, uint32_t ink) {
    Camera pose = camera_without_rect(&frame->camera, frame->width, frame->height);
    int normal = frame->camera.has_rect ? 2 : 0;
    for (int i = 1; i < 3 && !frame->camera.has_rect; i++)
        normal = fabs(pose.up[i]) > fabs(pose.up[normal]) ? i : normal;
    double cell = cell_size(frame), middle[3];
    int cells = frame->camera.has_rect ? 2 * GRID_CELLS * MIN(8, frame->width / frame->height + 1)
                                       : GRID_CELLS;
    for (int i = 0; i < 3; i++)
        middle[i] = round(pose.target[i] / cell) * cell;
    if (backdrop->has_box)
        middle[normal] = backdrop->box.min[normal];
    else if (fabs(middle[normal]) < 2 * view_height(frame))
        middle[normal] = 0;
    scale3(pose.target, 1, pen->fade_center);
    pen->fade_center[normal] = middle[normal];
    pen->fade_radius = frame->camera.has_rect ? 0 : (cells - 0.5) * cell;
    for (int turn = 1; turn <= 2; turn++)
        for (int line = -cells; line <= cells; line++) {
            int along = (normal + turn) % 3, across = (normal + 3 - turn) % 3;
            double from[3], to[3];
            scale3(middle, 1, from);
            from[across] += line * cell;
            scale3(from, 1, to);
            from[along] -= cells * cell;
            to[along] += cells * cell;
            draw_line(pen, from, to, blend(pen->background, ink, 0.24));
        }
    pen->fade_radius = 0;
}

static void draw_box(Pen *pen, const Box *box, uint32_t ink) {
    for (int corner = 0; corner < 8; corner++)
        for (int axis = 0; axis < 3; axis++) {
            double from[3], to[3];
            box_corner(box, corner, from);
            box_corner(box, corner | 1 << axis, to);
            if (!(corner >> axis & 1))
                draw_line(pen, from, to, blend(pen->background, ink, 0.55));
        }
}

// Its serial is the lowest, so a sprite at the same depth covers it.
static Sprites *make_sprites(const Pen *pen, double size) {
    Sprites *sprites = sprites_create();
    if (!sprites || !rows_resize(sprites, pen->dots.count)) {
        mem_release(sprites);
        return NULL;
    }
    sprites->style = (Style){.size = {size},
                             .size_count = 1,
                             .size_px = true,
                             // Discs would bead the level lines that such views are full of.
                             .shape = pen->view.orthographic ? SHAPE_SQUARE : SHAPE_DISC,
                             .opacity = 1,
                             .anchor = {0.5, 0.5},
                             .lifetime = INFINITY,
                             .blend = BLEND_OPAQUE,
                             .pick = PICKING_NONE,
                             .visible = true};
    sprites->transform = (Transform){.rotation = {0, 0, 0, 1}, .scale = 1};
    sprites->widths[COLUMN_POSITION] = 3;
    sprites->widths[COLUMN_COLOR] = 1;
    for (size_t block = 0; block < blocks_for(sprites->count); block++) {
        size_t rows = block_rows(sprites->count, block);
        Chunk *positions = sprites->blocks[block].chunks[COLUMN_POSITION] =
            chunk_create(CHUNK_F8, 3, rows);
        Chunk *colors = sprites->blocks[block].chunks[COLUMN_COLOR] =
            chunk_create(CHUNK_COLOR, 1, rows);
        if (!positions || !colors) {
            mem_release(sprites);
            return NULL;
        }
        for (size_t i = 0; i < rows; i++) {
            const Dot *dot = &pen->dots.items[block * BLOCK_ROWS + i];
            scale3(dot->position, 1, (double *)positions->data + 3 * i);
            ((uint32_t *)colors->data)[i] = dot->color;
        }
    }
    sprites_settle(sprites);
    return sprites;
}

bool guides_add(Frame *frame, const Backdrop *backdrop, int supersample, double density) {
    if (!backdrop->axes && !backdrop->grid && !backdrop->has_box)
        return true;
    // A line is one pixel wide, or else made of the smallest discs that keep their shape.
    bool smooth = supersample > 1 || density >= 1.5;
    Pen pen = {.background = frame->setting.background, .spacing = smooth ? 0.5 : 1};
    uint32_t ink = color_is_light(frame->setting.background) ? COLOR_ALPHA : COLOR_WHITE;
    view_init(&pen.view, &frame->camera, frame->width, frame->height);
    // Lines that coincide would fight for depth, so axes win over the box, and that over the grid.
    pen.margin = view_height(frame) / frame->height / 2;
    int axes = backdrop->axes ? 3 : 0;
    for (int axis = 0; axis < axes; axis++)
        pen.taken[axis].max[axis] = guides_axis_length(frame);
    pen.taken[axes] = backdrop->box;
    pen.taken_count = axes + backdrop->has_box;
    if (backdrop->grid)
        draw_grid(&pen, frame, backdrop, ink);
    pen.taken_count = axes;
    if (backdrop->has_box)
        draw_box(&pen, &backdrop->box, ink);
    pen.taken_count = 0;
    for (int axis = 0; axis < axes; axis++)
        draw_line(&pen, pen.taken[axis].min, pen.taken[axis].max, AXIS_COLORS[axis]);
    Sprites *sprites = pen.failed ? NULL : make_sprites(&pen, smooth ? fmax(1.51, density) : 1);
    bool ok = sprites && frame_add(frame, (Object){sprites, NULL});
    mem_release(sprites);
    VECTOR_FINISH(&pen.dots);
    return ok;
}
