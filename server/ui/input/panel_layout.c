#include "server/ui/input/panel_layout.h"

#include "server/methods/control_list.h"

// In points.
#define TIMELINE_HEIGHT 28.0
#define TOOL_HEIGHT 24.0
#define PLAY_WIDTH 28.0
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

// A list is gone through twice: to measure it, and then to place the rows that show.
typedef struct ListLayout {
    Panel *panel;
    const PanelOptions *options;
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
    Widget *row = panel_add(rows->panel, (Widget){.kind = kind,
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
    bool open = text_equal(id_copy_text(&rows->options->ui->open_choice), control->id);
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
    const bool unsteered = rows->options->unsteered,
               folded = rows->options->ui->controls_folded || unsteered;
    Widget *heading = add_row(rows, WIDGET_HEADING, (Text){0},
                              text_of(unsteered ? "Controls: no program" : "Controls"));
    if (heading)
        heading->on = !folded;
    Control control;
    for (size_t at = 0;
         !folded && controls_next(rows->options->scene->settings.controls, &at, &control);)
        (control.type == CONTROL_CHOICE ? add_choice : add_control)(rows, &control);
}

static void list_objects(ListLayout *rows) {
    LIST_EACH(link, &rows->options->scene->nodes) {
        Text id = *CONTAINER(link, Node, order)->sprites->id;
        Widget *row = add_row(rows, WIDGET_OBJECT, id, id);
        if (row)
            row->on = !look_hides(rows->options->look, id);
    }
}

// A card of rows between `top` and `bottom`. That of objects stands on the bottom.
static void add_list(Panel *panel, const PanelOptions *options, ListKind list, double x, double top,
                     double bottom) {
    void (*fill)(ListLayout *) = list == LIST_KIND_CONTROLS ? list_controls : list_objects;
    ListLayout start = {.panel = panel,
                        .options = options,
                        .list = list,
                        .x = x,
                        .y = top + GAP,
                        .end = bottom - GAP};
    ListLayout rows = start;
    fill(&rows);
    int count = rows.count, wanted = options->ui->scroll[list];
    if (wanted && rows.placed < count) {
        start.first = MIN(wanted, count - 1);
        rows = start;
        fill(&rows);
    }
    if (!rows.placed)
        return;
    panel->lists[list] = (ScrollRange){start.first, count - rows.placed};
    double height = rows.y + GAP - top;
    top = list == LIST_KIND_OBJECTS ? bottom - height : top;
    panel_add(panel, (Widget){.kind = WIDGET_CARD,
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

static void add_tool(Panel *panel, WidgetKind kind, double x, double y, double width, bool on,
                     const char *label) {
    Widget tool = {.kind = kind, .x = x, .y = y, .width = width, .height = TOOL_HEIGHT, .on = on};
    PRINT(tool.label, "%s", label);
    panel_add(panel, tool);
}

// From the right. Returns where they end on the left.
static double add_tools(Panel *panel, const PanelOptions *options, double y) {
    const UiState *ui = options->ui;
    double x = options->width - MARGIN + GAP;
    for (size_t i = 0; i < COUNT_OF(TOOLS); i++) {
        WidgetKind kind = TOOLS[i].kind;
        if ((kind == WIDGET_FIT || kind == WIDGET_RESTORE) &&
            !options->scene->settings.view_settings.navigation)
            continue;
        const bool on =
            (kind == WIDGET_HELP && ui->help) || (kind == WIDGET_OBJECTS && ui->objects_open);
        x -= TOOLS[i].width + GAP;
        add_tool(panel, kind, x, y, TOOLS[i].width, on, TOOLS[i].label);
    }
    return x;
}

// From the right, in a row of their own.
static void add_roles(Panel *panel, const PanelOptions *options, double y) {
    const double width = 64, x = options->width - MARGIN - width;
    const bool leads = options->role == ROLE_LEADER, follows = options->role == ROLE_FOLLOWER;
    add_tool(panel, WIDGET_LEAD, x, y, width, leads, leads ? "Leading" : "Lead");
    if (!leads)
        add_tool(panel, WIDGET_FOLLOW, x - (width + GAP), y, width, follows, "Follow");
}

// Returns the top of its line of text.
static double add_timeline(Panel *panel, const PanelOptions *options) {
    double top = options->height - TIMELINE_HEIGHT, y = top - GAP - TOOL_HEIGHT;
    panel_add(panel, (Widget){.kind = WIDGET_TIMELINE,
                              .y = top,
                              .width = options->width,
                              .height = TIMELINE_HEIGHT,
                              .fraction = options->fraction});
    add_tool(panel, WIDGET_PLAY, MARGIN, y, PLAY_WIDTH, options->playing, "");
    add_tool(panel, WIDGET_STATUS, MARGIN + PLAY_WIDTH + GAP, y, 0, false, options->status);
    return y;
}

void panel_lay_out(Panel *panel, const PanelOptions *options) {
    const SceneSettings *settings = &options->scene->settings;
    const UiState *ui = options->ui;
    memset(panel, 0, offsetof(Panel, widgets));
    panel->pixel_ratio = options->pixel_ratio;
    double foot = options->timeline ? add_timeline(panel, options) : options->height;
    if (options->tools) {
        bool beside = options->width > 2 * STATUS_WIDTH + 2 * MARGIN;
        foot -= !options->timeline ? MARGIN + TOOL_HEIGHT : beside ? 0 : GAP + TOOL_HEIGHT;
        double left = add_tools(panel, options, foot);
        if (!options->timeline)
            add_tool(panel, WIDGET_PLAY, left - PLAY_WIDTH - GAP, foot, PLAY_WIDTH,
                     options->playing, "");
    }
    if (options->roles) {
        foot -= (foot == options->height ? MARGIN : GAP) + TOOL_HEIGHT;
        add_roles(panel, options, foot);
    }
    panel->bottom = options->height - foot;
    if (options->controls && controls_count(settings->controls))
        add_list(panel, options, LIST_KIND_CONTROLS, MARGIN,
                 settings->view_settings.hud ? fmin(CONTROLS_TOP, foot / 4) : MARGIN,
                 foot - 2 * GAP);
    if (ui->objects_open)
        add_list(panel, options, LIST_KIND_OBJECTS, options->width - MARGIN - LIST_WIDTH, MARGIN,
                 foot - 2 * GAP);
    for (Widget *widget = panel->widgets; widget < panel->widgets + panel->count; widget++)
        widget->pressed = ui->gesture == GESTURE_WIDGET && ui->widget.kind == widget->kind &&
                          ui->widget.x == widget->x && ui->widget.y == widget->y;
}
