#include "renderer/effects/liquid/liquid_pick.h"

#include "renderer/effects/liquid/liquid_formula.h"
#include "renderer/frame/depth_key.h"

static float distance_squared(const NearBall *ball) {
    return ball->across * ball->across + ball->down * ball->down;
}

void near_balls_add(NearBalls *balls, const Item *item, size_t row, const PrimitiveSetup *setups,
                    size_t i, int x, int y) {
    const int left = setups->left[i], right = setups->right[i];
    const int top = setups->top[i], bottom = setups->bottom[i];
    const float per_side = 1 / (float)(MAX(right - left, bottom - top) + 1);
    NearBall ball = {.item = item,
                     .row = row,
                     .key = (uint32_t)setups->key[i],
                     .across = (float)(left + right - 2 * x) * per_side,
                     .down = (float)(top + bottom - 2 * y) * per_side};
    if (distance_squared(&ball) > LIQUID_REACH * LIQUID_REACH)
        return;
    ball.radius =
        key_depth(ball.key) - key_depth((uint32_t)setups->words[WORD(FootprintHeader, nearest)][i]);
    NearBall *sector = &balls->sectors[(ball.across < 0) + 2 * (ball.down < 0) +
                                       4 * (fabsf(ball.across) < fabsf(ball.down))];
    if (!sector->item || ball.key <= sector->key)
        *sector = ball;
}

static bool bridges(const NearBall *a, const NearBall *b) {
    return a->item && b->item && a->across * b->across + a->down * b->down < 0 &&
           fabsf(key_depth(a->key) - key_depth(b->key)) <= PAIRED_DEPTH * a->radius;
}

const NearBall *near_balls_bridge(const NearBalls *balls) {
    const NearBall *best = NULL, *end = balls->sectors + COUNT_OF(balls->sectors);
    for (const NearBall *a = balls->sectors; a < end; a++)
        for (const NearBall *b = balls->sectors; b < end; b++)
            if (bridges(a, b) && distance_squared(a) <= distance_squared(b) &&
                (!best || a->key < best->key))
                best = a;
    return best;
}
