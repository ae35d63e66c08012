#include "server/ui/seat/seat_actions.h"

#include "renderer/primitives/object_bounds.h"
#include "server/live/camera_moves.h"
#include "server/scene/where_builder.h"
#include "server/ui/overlay/overlay_draw.h"
#include "server/viewport/camera_controls.h"

void seat_track(Seat *seat, bool tracks) {
    if (seat->participant.viewport.aims && !tracks) {
        const Camera camera = seat_camera(seat);
        live_move_camera(seat->registry->live, &seat->participant, &camera);
    }
    seat->inspection.tracks = tracks && seat->inspection.mark_count;
    seat->ui.version++;
    seat_refresh(seat);
}

void seat_mark(Seat *seat, const Hit *hit, double time, bool stays) {
    if (hit->object.sprites)
        seat_track(seat, false);
    inspection_mark(&seat->inspection, seat_scene(seat), hit, time, stays);
}

void seat_unmark(Seat *seat) {
    seat_track(seat, false);
    inspection_unmark(&seat->inspection);
    inspection_select(&seat->inspection, NULL, 0);
}

void seat_set_up(Seat *seat, int axis) {
    Camera camera = seat_camera(seat);
    if (camera.has_rect || !seat->registry->live->scene.settings.view_settings.navigation)
        return;
    camera_set_up(&camera, axis < 0 ? (camera_up_axis(&camera) + 1) % 3 : axis);
    live_move_camera(seat->registry->live, &seat->participant, &camera);
}

static const Swatch *swatch_at(const Seat *seat, const Input *input, const Legend **legend) {
    return seat->legends && seat_inspects(seat)
               ? legends_swatch_at(&seat->legends->figure.legends, input->x / input->width,
                                   input->y / input->height, legend)
               : NULL;
}

bool seat_is_on_swatch(const Seat *seat, const Input *input) {
    return swatch_at(seat, input, &(const Legend *){NULL});
}

void seat_toggle_swatch(Seat *seat, const Input *input) {
    const Legend *legend;
    const Swatch *swatch = swatch_at(seat, input, &legend);
    if (!swatch)
        return;
    Viewport *viewport = &seat->participant.viewport;
    ObjectLook changes = look_changes(viewport->look, legend->id);
    changes.where =
        where_toggled(changes.where, *legend->column, texts_at(legend->texts, swatch->code));
    if (changes.where)
        viewport_set_changes(viewport, &changes);
    mem_release(changes.where);
}

bool seat_faces_flat_scene(const Seat *seat) {
    const Camera camera = seat_camera(seat);
    Scene *scene = seat_scene(seat);
    Box all = BOX_EMPTY;
    double back[3], center[3], half[3], padding;
    add3(camera.position, camera.target, -1, back);
    normalize3(back);
    if (!camera.orthographic || fmax(fmax(fabs(back[0]), fabs(back[1])), fabs(back[2])) < 1 - 1e-9)
        return false;
    LIST_EACH(link, &scene->nodes) {
        AnimatedObject now;
        animated_init(&now, node_object(CONTAINER(link, Node, order)), scene->time);
        if (!now.sprites->style.visible || now.sprites->style.space == SPACE_SCREEN)
            continue;
        const Bounds own = animated_unpadded_bounds(&now, &padding);
        box_join(&all, &own.box);
    }
    box_split(&all, center, half);
    return !box_empty(&all) && box_extent(half, back) < 1e-6 * length3(half);
}
