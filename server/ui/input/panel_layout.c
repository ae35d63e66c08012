#include "server/ui/input/panel_layout.h"

#include "server/methods/control_list.h"

// In points.
#define TIMELINE_HEIGHT 28.0
#define TOOL_HEIGHT 24.0
#define GAP 4.0
#define LIST_WIDTH 200.0
#define ROW_HEIGHT 26.0
#define SLIDER_HEIGHT 40.0
#define CONTROLS_TOP 92.0 // under the HUD
#define STATUS_WIDTH 330.0

enum { MAX_ROWS = 40 }; // of a list at once

static const struct {
    WidgetKind kind;
    const char *label;
    double width;
} TOOLS[] = {
    {WIDGET_HELP, "Help", 44},          {WIDGET_OBJECTS, "Objects", 62}, {WIDGET_SAVE, "Save", 46},
    {WIDGET_RESTORE, "Reset view", 80}, {WIDGET_FIT, "Fit", 34},
};

typedef struct Layout {
    Panel *panel;
    const UiState *ui;
    const Viewport *viewport;
    const Scene *scene;
    double width, height;
    bool unsteered;
} Layout;

static Widget *add(const Layout *layout, Widget widget) {
    const UiState *ui = layout->ui;
    widget.pressed = ui->gesture == GESTURE_WIDGET && ui->widget.kind == widget.kind &&
                     ui->widget.x == widget.x && ui->widget.y == widget.y;
    Widget *added = &layout->panel->widgets[layout->panel->count++];
    *added = widget;
    return added;
}

// A list is gone through twice: to measure it, and then to place the rows that show.
typedef struct ListLayout {
    const Layout *layout;
    ListKind list;
    bool placing;
    int count, first, placed;
    double x, y, end; // `y` is where the next row goes
} ListLayout;

// NULL for a row that does not show.
static Widget *add_row(ListLayout *rows, WidgetKind kind, Text id, Text label) {
    double height = kind == WIDGET_SLIDER ? SLIDER_HEIGHT : ROW_HEIGHT, y = rows->y;
    if (rows->count++ < rows->first)
        return NULL;
    if (y + height > rows->end || rows->placed == MAX_ROWS) {
        rows->end = y;
        return NULL;
    }
    rows->y += height;
    rows->placed++;
    if (!rows->placing)
        return NULL;
    Widget *row = add(rows->layout, (Widget){.kind = kind,
                                             .list = rows->list,
                                             .x = rows->x,
                                             .y = y,
                                             .width = LIST_WIDTH,
                                             .height = height,
                                             .id = id});
    PRINT(row->label, "%s", text_show(label).text);
    return row;
}

static void add_choice(ListLayout *rows, const Control *control) {
    bool open = text_equal(id_copy_text(&rows->layout->ui->open_choice), control->id);
    Widget *row = add_row(rows, WIDGET_CHOICE, control->id, control->label);
    if (row) {
        row->on = open;
        PRINT(row->value, "%s", text_show(control_option(control, (int)control->value)).text);
    }
    Text rest = control->options;
    for (int i = 0; open && i < control->option_count; i++) {
        row = add_row(rows, WIDGET_OPTION, control->id, options_take(&rest));
        if (row) {
            row->on = i == control->value;
            row->number = i;
            row->control_type = CONTROL_CHOICE;
        }
    }
}

static void add_control(ListLayout *rows, const Control *control) {
    static const WidgetKind KINDS[] = {[CONTROL_SLIDER] = WIDGET_SLIDER,
                                       [CONTROL_TOGGLE] = WIDGET_TOGGLE,
                                       [CONTROL_BUTTON] = WIDGET_BUTTON};
    Widget *row = add_row(rows, KINDS[control->type], control->id, control->label);
    if (!row)
        return;
    row->control_type = control->type;
    if (control->type == CONTROL_SLIDER) {
        double span = control->max - control->min;
        row->min = control->min;
        row->max = control->max;
        row->fraction = span > 0 ? (control->value - control->min) / span : 0;
        PRINT(row->value, "%.*g",
              control->step > 0             ? 15
              : fabs(control->value) >= 1e3 ? 7
                                            : 4,
              control->value);
    } else {
        row->on = control->value != 0;
        row->number = !row->on;
    }
}

static void list_controls(ListLayout *rows) {
    const bool unsteered = rows->layout->unsteered,
               folded = rows->layout->ui->controls_folded || unsteered;
    Widget *heading = add_row(rows, WIDGET_HEADING, (Text){0},
                              text_of(unsteered ? "Controls: no program" : "Controls"));
    if (heading)
        heading->on = !folded;
    Control control;
    for (size_t at = 0;
         !folded && controls_next(rows->layout->scene->settings.controls, &at, &control);)
        (control.type == CONTROL_CHOICE ? add_choice : add_control)(rows, &control);
}

static void list_objects(ListLayout *rows) {
    LIST_EACH(link, &rows->layout->scene->nodes) {
        Text id = *CONTAINER(link, Node, order)->sprites->id;
        Widget *row = add_row(rows, WIDGET_OBJECT, id, id);
        if (row)
            row->on = !look_hides(rows->layout->viewport->look, id);
    }
}

// A card of rows between `top` and `bottom`. That of objects stands on the bottom.
static void add_list(const Layout *layout, ListKind list, double x, double top, double bottom) {
    void (*fill)(ListLayout *) = list == LIST_KIND_CONTROLS ? list_controls : list_objects;
    ListLayout start = {
        .layout = layout, .list = list, .x = x, .y = top + GAP, .end = bottom - GAP};
    ListLayout rows = start;
    fill(&rows);
    int count = rows.count, wanted = layout->ui->scroll[list];
    if (wanted && rows.placed < count) {
        start.first = MIN(wanted, count - 1);
        rows = start;
        fill(&rows);
    }
    if (!rows.placed)
        return;
    layout->panel->lists[list] = (ScrollRange){start.first, count - rows.placed};
    double height = rows.y + GAP - top;
    top = list == LIST_KIND_OBJECTS ? bottom - height : top;
    add(layout, (Widget){.kind = WIDGET_CARD,
                         .list = list,
                         .x = x,
                         .y = top,
                         .width = LIST_WIDTH,
                         .height = height,
                         .fraction = (double)start.first / count,
                         .number = (double)rows.placed / count});
    start.placing = true;
    start.y = top + GAP;
    start.end = top + height - GAP / 2;
    fill(&start);
}

// From the right. Returns where they end on the left.
static double add_tools(const Layout *layout, double y) {
    double x = layout->width - MARGIN + GAP;
    for (size_t i = 0; i < COUNT_OF(TOOLS); i++) {
        WidgetKind kind = TOOLS[i].kind;
        if ((kind == WIDGET_FIT || kind == WIDGET_RESTORE) &&
            !layout->scene->settings.view_settings.navigation)
            continue;
        x -= TOOLS[i].width + GAP;
        Widget *tool =
            add(layout, (Widget){.kind = kind,
                                 .x = x,
                                 .y = y,
                                 .width = TOOLS[i].width,
                                 .height = TOOL_HEIGHT,
                                 .on = (kind == WIDGET_HELP && layout->ui->help) ||
                                       (kind == WIDGET_OBJECTS && layout->ui->objects_open)});
        PRINT(tool->label, "%s", TOOLS[i].label);
    }
    return x;
}

// From the right, in a row of their own.
static void add_roles(const Layout *layout, Role role, double y) {
    const double width = 64;
    Widget button = {.kind = WIDGET_LEAD,
                     .x = layout->width - MARGIN - width,
                     .y = y,
                     .width = width,
                     .height = TOOL_HEIGHT,
                     .on = role == ROLE_LEADER};
    PRINT(button.label, "%s", button.on ? "Leading" : "Lead");
    add(layout, button);
    if (role == ROLE_LEADER)
        return;
    button.kind = WIDGET_FOLLOW;
    button.x -= width + GAP;
    button.on = role == ROLE_FOLLOWER;
    PRINT(button.label, "Follow");
    add(layout, button);
}

static void add_play(const Layout *layout, const PanelOptions *options, double x, double y) {
    add(layout, (Widget){.kind = WIDGET_PLAY,
                         .x = x,
                         .y = y,
                         .width = TOOL_HEIGHT + GAP,
                         .height = TOOL_HEIGHT,
                         .on = options->playing});
}

// Returns the top of its line of text.
static double add_timeline(const Layout *layout, const PanelOptions *options) {
    double top = layout->height - TIMELINE_HEIGHT, y = top - GAP - TOOL_HEIGHT;
    add(layout, (Widget){.kind = WIDGET_TIMELINE,
                         .y = top,
                         .width = layout->width,
                         .height = TIMELINE_HEIGHT,
                         .fraction = options->fraction});
    add_play(layout, options, MARGIN, y);
    Widget *status = add(layout, (Widget){.kind = WIDGET_STATUS,
                                          .x = MARGIN + TOOL_HEIGHT + 2 * GAP,
                                          .y = y,
                                          .height = TOOL_HEIGHT});
    PRINT(status->label, "%s", options->status);
    return y;
}

void panel_lay_out(Panel *panel, const PanelOptions *options, const UiState *ui,
                   const Viewport *viewport, const Scene *scene) {
    Layout layout = {panel,
                     ui,
                     viewport,
                     scene,
                     options->width / options->pixel_ratio,
                     options->height / options->pixel_ratio,
                     options->unsteered};
    memset(panel, 0, offsetof(Panel, widgets));
    panel->pixel_ratio = options->pixel_ratio;
    double foot = options->timeline ? add_timeline(&layout, options) : layout.height;
    if (options->tools) {
        bool beside = layout.width > 2 * STATUS_WIDTH + 2 * MARGIN;
        foot -= !options->timeline ? MARGIN + TOOL_HEIGHT : beside ? 0 : GAP + TOOL_HEIGHT;
        double left = add_tools(&layout, foot);
        if (!options->timeline)
            add_play(&layout, options, left - TOOL_HEIGHT - 2 * GAP, foot);
    }
    if (options->roles) {
        foot -= (foot == layout.height ? MARGIN : GAP) + TOOL_HEIGHT;
        add_roles(&layout, options->role, foot);
    }
    panel->bottom = layout.height - foot;
    if (options->controls && controls_count(scene->settings.controls))
        add_list(&layout, LIST_KIND_CONTROLS, MARGIN,
                 scene->settings.view_settings.hud ? fmin(CONTROLS_TOP, foot / 4) : MARGIN,
                 foot - 2 * GAP);
    if (ui->objects_open)
        add_list(&layout, LIST_KIND_OBJECTS, layout.width - MARGIN - LIST_WIDTH, MARGIN,
                 foot - 2 * GAP);
}
