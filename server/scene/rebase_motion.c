#include "server/scene/rebase_motion.h"

static AnimatedObject animated_of(const Sprites *sprites, double time) {
    AnimatedObject now;
    animated_init(&now, (Object){sprites, NULL}, time);
    return now;
}

// The rows of a run that had a tween may have a rate again, which counts from now.
static bool restart_tweened(Sprites *sprites, TweenKey key, RowRun run, const double *progress,
                            double time) {
    bool moves = key == TWEEN_ROW_POSITION && sprites_drift(sprites);
    bool spins = key == TWEEN_ROW_ROTATION && sprites_spin(sprites);
    for (size_t first = 0, end; (moves || spins) && first < run.count; first = end + 1) {
        for (end = first; end < run.count && progress[end] != NO_TWEEN;)
            end++;
        Selection rows = {run.row + first, end - first, NULL};
        if (rows.count && !(moves ? restart_positions : restart_turns)(sprites, rows, time))
            return false;
    }
    return true;
}

// For rows that all follow the object's tween.
static bool store_followers(Sprites *sprites, TweenKey key, double time) {
    double progress[RUN_ROWS] = {tween_progress(sprites_tween(sprites, key), time)};
    const bool arrived = progress[0] == 1;
    for (size_t i = 0; arrived && i < blocks_for(sprites->count); i++) {
        Chunk **chunks = sprites->blocks[i].chunks;
        mem_release(chunks[tween_column(key)]);
        chunks[tween_column(key)] = mem_retain(chunks[tween_targets(key)]);
    }
    for (RowRun run = {0}; !arrived && selection_next(select_all(sprites), &run);)
        if (rows_progress(sprites, key, time, run.row, run.count, progress) &&
            !rows_store_progress(sprites, key, run, progress))
            return false;
    return (key != TWEEN_ROW_POSITION || restart_positions(sprites, select_all(sprites), time)) &&
           (key != TWEEN_ROW_ROTATION || restart_turns(sprites, select_all(sprites), time));
}

// A row that is selected twice must find its tween gone, so a part is cleared run by run.
bool stop_row_tweens(Sprites *sprites, TweenKey key, Selection selection, double time) {
    if (!rows_tween(sprites, key))
        return true;
    const Column column = tween_column(key);
    const bool all = selects_all(sprites, selection);
    if (all && !sprites_has(sprites, tween_timers(key)))
        return store_followers(sprites, key, time) && rows_clear_tweens(sprites, column, selection);
    for (RowRun run = {0}; selection_next(selection, &run);) {
        double progress[RUN_ROWS];
        if (rows_progress(sprites, key, time, run.row, run.count, progress) &&
            !(rows_store_progress(sprites, key, run, progress) &&
              restart_tweened(sprites, key, run, progress, time) &&
              (all || rows_clear_run(sprites, key, run))))
            return false;
    }
    return !all || rows_clear_tweens(sprites, column, selection);
}

bool stop_tween(Sprites *sprites, TweenKey key, double time) {
    if (!sprites_tween(sprites, key))
        return true;
    AnimatedObject now = animated_of(sprites, time);
    Style *style = &sprites->style;
    Transform *transform = &sprites->transform;
    if (key == TWEEN_SIZE)
        memcpy(style->size, (double[]){now.size[style->size_count == 1], now.size[1], now.depth},
               sizeof style->size);
    else if (key == TWEEN_COLOR)
        memcpy(style->color, now.color, sizeof style->color);
    else if (key == TWEEN_OPACITY)
        style->opacity = animated_style_opacity(&now);
    else if (key == TWEEN_ANGLE)
        style->rotation = now.angle;
    else if (key == TWEEN_POSITION)
        memcpy(transform->position, now.position, sizeof transform->position);
    else if (key == TWEEN_ROTATION)
        memcpy(transform->rotation, now.rotation, sizeof transform->rotation);
    else if (key == TWEEN_SCALE)
        transform->scale = now.scale;
    return set_tween(sprites, key, NULL);
}

static bool rebase_run(Sprites *sprites, const AnimatedObject *now, RowRun run, bool keep_speed) {
    double positions[RUN_ROWS][3], speeds[RUN_ROWS][3], drifts[RUN_ROWS][3];
    animated_positions(now, run.row, run.count, positions, speeds);
    if (!rows_write_run(sprites, COLUMN_POSITION, run, (double *)positions))
        return false;
    if (!keep_speed)
        return true;
    sprites_read(sprites, COLUMN_DRIFT, run.row, run.count, (double *)drifts);
    for (size_t i = 0; i < run.count; i++)
        add3(speeds[i], drifts[i], -1, speeds[i]);
    return rows_write_run(sprites, COLUMN_GAINED, run, (double *)speeds);
}

// A row that is selected twice must find its time already reset, so a part is stamped run by run.
bool rebase_positions(Sprites *sprites, Selection selection, double time, bool keep_speed) {
    bool all = selects_all(sprites, selection);
    bool moved = sprites_drift(sprites) &&
                 (sprites->widths[COLUMN_MOVED] || time > sprites_shared(sprites, COLUMN_MOVED));
    AnimatedObject now = animated_of(sprites, time);
    keep_speed &= !is_zero3(sprites->style.acceleration);
    for (RowRun run = {0}; moved && selection_next(selection, &run);)
        if (!rebase_run(sprites, &now, run, keep_speed) ||
            (!all && !rows_fill(sprites, COLUMN_MOVED, selection_of(run), time)))
            return false;
    return rows_fill(sprites, COLUMN_MOVED, selection, time);
}

bool rebase_turns(Sprites *sprites, Selection selection, double time) {
    bool all = selects_all(sprites, selection);
    bool alike = all && !sprites_turn_apart(sprites);
    if (alike && !rows_fill(sprites, COLUMN_TURN, selection, sprites_shared_turn(sprites, time)))
        return false;
    AnimatedObject now = animated_of(sprites, time);
    for (RowRun run = {0}; !alike && sprites_spin(sprites) && selection_next(selection, &run);) {
        double turns[RUN_ROWS];
        animated_turns(&now, run.row, run.count, turns);
        if (!rows_write_run(sprites, COLUMN_TURN, run, turns) ||
            (!all && !rows_fill(sprites, COLUMN_TURNED, selection_of(run), time)))
            return false;
    }
    return rows_fill(sprites, COLUMN_TURNED, selection, time);
}

// A flipbook that has run out waits on its last frame, and one that stops looping finishes its
// present round. Any other phase stays as it is.
static double phase_in_round(const AnimatedObject *now, double phase, double fps, bool loop) {
    const Style *style = &now->sprites->style;
    if (!now->texture)
        return phase;
    double steps = animated_step_count(now);
    if (style->loop)
        return loop ? phase : phase - steps * floor(phase / steps);
    bool run_out = style->fps > 0 ? phase >= steps : style->fps < 0 && phase < 0;
    return run_out ? first_phase(style->fps > 0 ? steps - 1 : 0, fps) : phase;
}

// The phase that a new rate goes on from. A frame that has only just been entered is shown in full,
// whichever way it is left.
static double rebased_phase(const AnimatedObject *now, double phase, double fps, bool loop) {
    phase = phase_in_round(now, phase, fps, loop);
    bool entered = fabs(phase - first_phase(floor(phase), now->sprites->style.fps)) < PHASE_NUDGE;
    return entered ? first_phase(floor(phase), fps) : phase;
}

// Whether a change of `loop` alone moves the phase of any row.
static bool loop_moves_phases(const AnimatedObject *now, bool loop) {
    for (RowRun run = {0}; selection_next(select_all(now->sprites), &run);) {
        double phases[RUN_ROWS];
        animated_phases(now, run.row, run.count, phases);
        for (size_t i = 0; i < run.count; i++)
            if (phase_in_round(now, phases[i], now->sprites->style.fps, loop) != phases[i])
                return true;
    }
    return false;
}

bool rebase_frames(Sprites *sprites, const Texture *texture, double fps, bool loop, double time) {
    if (fps == sprites->style.fps && loop == sprites->style.loop)
        return true;
    AnimatedObject now;
    animated_init(&now, (Object){sprites, texture}, time);
    if (fps == sprites->style.fps && !loop_moves_phases(&now, loop))
        return true;
    bool begun = sprites->widths[COLUMN_FRAMED] || time > sprites_shared(sprites, COLUMN_FRAMED);
    bool moved = sprites->widths[COLUMN_PLAYED] || (begun && sprites->style.fps != 0);
    for (RowRun run = {0}; moved && selection_next(select_all(sprites), &run);) {
        double frames[RUN_ROWS], played[RUN_ROWS];
        sprites_read(sprites, COLUMN_FRAME, run.row, run.count, frames);
        animated_phases(&now, run.row, run.count, played);
        for (size_t i = 0; i < run.count; i++)
            played[i] = rebased_phase(&now, played[i], fps, loop) - first_phase(frames[i], fps);
        if (!rows_write_run(sprites, COLUMN_PLAYED, run, played))
            return false;
    }
    return rows_fill(sprites, COLUMN_FRAMED, select_all(sprites), time);
}

bool rebase_transform_position(Sprites *sprites, double time) {
    AnimatedObject now = animated_of(sprites, time);
    memcpy(sprites->transform.position, now.position, sizeof now.position);
    sprites->transform.moved = time;
    return set_tween(sprites, TWEEN_POSITION, NULL);
}

bool rebase_transform_rotation(Sprites *sprites, double time) {
    AnimatedObject now = animated_of(sprites, time);
    memcpy(sprites->transform.rotation, now.rotation, sizeof now.rotation);
    sprites->transform.turned = time;
    return set_tween(sprites, TWEEN_ROTATION, NULL);
}

// Rows that are not moving need no time of their own: whatever sets them moving rebases them all.
bool restart_positions(Sprites *sprites, Selection selection, double time) {
    return (!sprites_drift(sprites) && !selects_all(sprites, selection)) ||
           (rows_fill(sprites, COLUMN_MOVED, selection, time) &&
            rows_fill(sprites, COLUMN_GAINED, selection, 0));
}

bool restart_turns(Sprites *sprites, Selection selection, double time) {
    return rows_fill(sprites, COLUMN_TURN, selection, 0) &&
           (!sprites_spin(sprites) || rows_fill(sprites, COLUMN_TURNED, selection, time));
}

// Nor do those of a flipbook that is not playing.
bool restart_frames(Sprites *sprites, Selection selection, double time) {
    bool timed = sprites->style.fps != 0 || selects_all(sprites, selection);
    return (!timed || rows_fill(sprites, COLUMN_FRAMED, selection, time)) &&
           rows_fill(sprites, COLUMN_PLAYED, selection, 0);
}

bool restart_rows(Sprites *sprites, Selection selection, double time) {
    return rows_fill(sprites, COLUMN_BORN, selection, time) &&
           rows_restart_tweens(sprites, selection) && restart_frames(sprites, selection, time) &&
           restart_positions(sprites, selection, time) && restart_turns(sprites, selection, time);
}

bool begin_tween(Sprites *sprites, TweenKey key, const Tween *tween) {
    if (key == TWEEN_ANGLE)
        sprites->style.spin = 0;
    else if (key == TWEEN_POSITION)
        memset(sprites->transform.drift, 0, sizeof sprites->transform.drift);
    else if (key == TWEEN_ROTATION)
        memset(sprites->transform.spin, 0, sizeof sprites->transform.spin);
    return set_tween(sprites, key, tween);
}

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
    AnimatedObject now = animated_of(sprites, time);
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
