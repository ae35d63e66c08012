#include "server/scene/row_animation.h"

#include "server/scene/rebase_motion.h"

bool column_has_rate(const Sprites *sprites, TweenKey key) {
    if (key == TWEEN_ROW_POSITION)
        return sprites_drift(sprites);
    return key == TWEEN_ROW_ROTATION && (sprites_spin(sprites) || sprites_turn_apart(sprites) ||
                                         sprites_shared(sprites, COLUMN_TURN) != 0);
}

static bool zero_rate(Sprites *sprites, Column column, const Selection *part) {
    if (!part)
        rows_zero(sprites, column);
    return !part || !sprites_has(sprites, column) || rows_fill(sprites, column, *part, 0);
}

static bool stop_drift(Sprites *sprites, const Selection *part, double time) {
    Selection selection = part ? *part : select_all(sprites);
    if (!rebase_positions(sprites, selection, time, false) ||
        !restart_positions(sprites, selection, time))
        return false;
    if (!part)
        memset(sprites->style.acceleration, 0, sizeof sprites->style.acceleration);
    return zero_rate(sprites, COLUMN_DRIFT, part);
}

// What the rows have turned becomes part of their rotation.
static bool stop_spin(Sprites *sprites, const Selection *part, double time) {
    Selection selection = part ? *part : select_all(sprites);
    AnimatedObject now;
    animated_init(&now, (Object){sprites, NULL}, time);
    for (RowRun run = {0}; selection_next(selection, &run);) {
        double angles[RUN_ROWS];
        animated_angles(&now, run.row, run.count, angles);
        if (!rows_write_run(sprites, COLUMN_ROTATION, run, angles) ||
            (part && !restart_turns(sprites, selection_of(run), time)))
            return false;
    }
    if (!part && !restart_turns(sprites, selection, time))
        return false;
    sprites->style.spin = part ? sprites->style.spin : 0;
    return zero_rate(sprites, COLUMN_SPIN, part);
}

bool rows_animate(Sprites *sprites, TweenKey key, const Selection *part, const Rows *targets,
                  Tween tween) {
    if (!stop_row_tweens(sprites, key, part ? *part : select_all(sprites), tween.start))
        return false;
    if (column_has_rate(sprites, key) &&
        !(key == TWEEN_ROW_POSITION ? stop_drift : stop_spin)(sprites, part, tween.start))
        return false;
    if (part)
        return rows_set_tweens(sprites, key, *part, targets, &tween);
    tween.rowless = !sprites->count;
    rows_adopt(sprites, tween_targets(key), targets);
    return set_tween(sprites, key, &tween);
}
