#include "server/methods/set_columns.h"

// Before a change: rebases the rows whose rates are about to change.
static bool rebase_motion(Sprites *sprites, const Columns *columns, const Selection *part,
                          double time) {
    Selection selection = part ? *part : select_all(sprites);
    bool placed = columns_change(columns, COLUMN_POSITION);
    bool pushed = columns_change(columns, COLUMN_DRIFT);
    if (pushed && !placed &&
        !(stop_row_tweens(sprites, TWEEN_ROW_POSITION, selection, time) &&
          rebase_positions(sprites, selection, time, false)))
        return false;
    if (!columns_change(columns, COLUMN_SPIN))
        return true;
    return stop_tween(sprites, TWEEN_ANGLE, time) &&
           stop_row_tweens(sprites, TWEEN_ROW_ROTATION, selection, time) &&
           rebase_turns(sprites, selection, time);
}

// After a change: what was just set holds from now.
static bool restart_motion(Sprites *sprites, const Columns *columns, Selection selection,
                           double time) {
    bool moved = columns_change(columns, COLUMN_POSITION) || columns_change(columns, COLUMN_DRIFT);
    if (moved && !restart_positions(sprites, selection, time))
        return false;
    if (columns_change(columns, COLUMN_ROTATION) && !restart_turns(sprites, selection, time))
        return false;
    if (columns_change(columns, COLUMN_LIFETIME))
        sprites->all_live_until = -INFINITY;
    return !columns_change(columns, COLUMN_FRAME) || restart_frames(sprites, selection, time);
}

bool txn_set_columns(Transaction *txn, const Columns *columns, const Selection *part,
                     const KeyOrder *order) {
    Sprites *sprites = txn->sprites;
    double time = txn->scene->time;
    size_t before = sprites->count;
    if (!rebase_motion(sprites, columns, part, time) || !key_order_apply(order, txn, columns))
        return false;
    bool set = part ? columns_write(sprites, columns, *part)
                    : columns_replace(sprites, columns, txn->error);
    if (!set || !restart_motion(sprites, columns, part ? *part : select_all(sprites), time))
        return false;
    Selection born = order->sources
                         ? key_order_born(order)
                         : (Selection){before, MAX(sprites->count, before) - before, NULL};
    if (!born.count)
        return true;
    sprites->all_live_until = -INFINITY;
    return restart_rows(sprites, born, time);
}
