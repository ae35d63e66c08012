#include "renderer/frame/pose.h"

#include "base/color.h"

static void dress_sizes(Pose *pose, const Item *item, size_t row, size_t count) {
    if (!item->now.sprites->widths[COLUMN_SIZE]) {
        float width = (float)(item->now.size[0] * item->size_scale);
        float height = (float)(item->now.size[1] * item->size_scale);
        for (size_t i = 0; i < count; i++) {
            pose->width[i] = width;
            pose->height[i] = height;
        }
        return;
    }
    double sizes[RUN_ROWS][2];
    instant_sizes(&item->now, row, count, sizes);
    for (size_t i = 0; i < count; i++) {
        pose->width[i] = (float)(sizes[i][0] * item->size_scale);
        pose->height[i] = (float)(sizes[i][1] * item->size_scale);
    }
}

static uint32_t scale_alpha(uint32_t color, uint32_t factor) {
    return (color & ~COLOR_ALPHA) | byte_product(color >> 24, factor) << 24;
}

void pose_dress(Pose *pose, const Span *span, size_t row, size_t count) {
    const Item *item = span->item;
    const Sprites *sprites = item->now.sprites;
    uint32_t tint = item->tint;
    row += span->first;
    dress_sizes(pose, item, row, count);
    instant_row_colors(&item->now, row, count, pose->color);
    // Either the rows are white or the tint is, alpha aside.
    for (size_t i = 0; tint != COLOR_WHITE && i < count; i++)
        pose->color[i] = scale_alpha(pose->color[i] & (tint | COLOR_ALPHA), tint >> 24);
    if (!sprites_expire(sprites))
        return;
    double lives[RUN_ROWS];
    instant_lives(&item->now, row, count, lives);
    for (size_t i = 0; i < count; i++)
        pose->color[i] =
            scale_alpha(pose->color[i], color_byte(sprites->style.fade ? lives[i] : lives[i] > 0));
}

bool item_rotates(const Item *item) {
    const Sprites *sprites = item->now.sprites;
    return item->now.angle != 0 || sprites_spin(sprites) || sprites->widths[COLUMN_ROTATION] ||
           sprites->widths[COLUMN_TURN] || sprites_shared(sprites, COLUMN_TURN) != 0;
}

void pose_turn(Pose *pose, const Span *span, size_t row, size_t count) {
    const Instant *now = &span->item->now;
    double values[RUN_ROWS];
    instant_angles(now, span->first + row, count, values);
    for (size_t i = 0; i < count; i++)
        pose->angle[i] = (float)(fabs(values[i]) > 2 * PI ? fmod(values[i], 2 * PI) : values[i]);
    if (!now->texture)
        return;
    instant_phases(now, span->first + row, count, values);
    for (size_t i = 0; i < count; i++)
        pose->frame[i] = instant_frame(now, values[i]);
}
