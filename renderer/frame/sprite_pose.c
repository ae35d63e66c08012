#include "renderer/frame/sprite_pose.h"

#include "base/color.h"

void pose_row_sizes(Pose *pose, const Item *item, size_t row, size_t count) {
    double sizes[RUN_ROWS][2];
    animated_sizes(&item->now, row, count, sizes);
    for (size_t i = 0; i < count; i++) {
        pose->width[i] = (float)(sizes[i][0] * item->size_scale);
        pose->height[i] = (float)(sizes[i][1] * item->size_scale);
    }
}

static uint32_t scale_alpha(uint32_t color, uint32_t factor) {
    return (color & ~COLOR_ALPHA) | byte_product(color >> 24, factor) << 24;
}

static void scale_opacities(Pose *pose, const Item *item, const double *shares, size_t count) {
    for (size_t i = 0; item->blend == BLEND_ADDITIVE && i < count; i++)
        pose->emission[i] *= (float)shares[i];
    for (size_t i = 0; item->blend != BLEND_ADDITIVE && i < count; i++)
        pose->color[i] = scale_alpha(pose->color[i], color_byte(shares[i]));
}

static void clip_rows(uint32_t *colors, const Span *span, size_t row, size_t count) {
    double positions[RUN_ROWS][3];
    animated_positions(&span->item->now, row, count, positions, NULL);
    for (unsigned planes = span->planes; planes; planes &= planes - 1) {
        double plane[4];
        item_plane(span->item, __builtin_ctz(planes), plane);
        for (size_t i = 0; i < count; i++)
            colors[i] &= -(uint32_t)(dot3(plane, positions[i]) <= plane[3]);
    }
}

void pose_color(Pose *pose, const Span *span, size_t row, size_t count) {
    const Item *item = span->item;
    const Sprites *sprites = item->now.sprites;
    const bool additive = item->blend == BLEND_ADDITIVE, density = item->blend == BLEND_DENSITY;
    const uint32_t tint = additive ? item->tint | COLOR_ALPHA : item->tint;
    uint32_t *colors = pose->color;
    double shares[RUN_ROWS];
    row += span->first;
    if (item->own_colors)
        animated_row_colors(&item->now, row, count, colors);
    else
        memset(colors, 0xff, count * sizeof *colors);
    // Either the rows are white or the tint is, alpha aside.
    for (size_t i = 0; tint != COLOR_WHITE && i < count; i++)
        colors[i] = scale_alpha(colors[i] & (tint | COLOR_ALPHA), tint >> 24);
    if (span->planes)
        clip_rows(colors, span, row, count);
    if (sprites->derived.row_filter) {
        uint8_t passes[RUN_ROWS];
        filter_rows(&item->now, row, count, passes);
        for (size_t i = 0; i < count; i++)
            colors[i] &= -(uint32_t)passes[i];
    }
    for (size_t i = 0; additive && i < count; i++)
        pose->emission[i] = (float)(int32_t)(colors[i] >> 24) * (item->opacity / 255);
    if (sprites->widths[COLUMN_OPACITY] && !density) {
        animated_opacities(&item->now, row, count, shares);
        scale_opacities(pose, item, shares, count);
    }
    if (sprites_expire(sprites)) {
        animated_lives(&item->now, row, count, shares);
        for (size_t i = 0; i < count; i++)
            shares[i] = shares[i] <= 0 ? 0 : sprites->style.fade && !density ? shares[i] : 1;
        scale_opacities(pose, item, shares, count);
    }
    for (size_t i = 0; additive && i < count; i++)
        colors[i] &= -(uint32_t)(pose->emission[i] > 0);
}

bool item_hides_rows(const Item *item) {
    const Sprites *sprites = item->now.sprites;
    return item->setting->plane_count || sprites->derived.row_filter || sprites_expire(sprites);
}

bool item_rotates(const Item *item) {
    const Sprites *sprites = item->now.sprites;
    return item->now.angle != 0 || sprites_spin(sprites) || sprites->widths[COLUMN_ROTATION] ||
           sprites->widths[COLUMN_TURN] || sprites_shared(sprites, COLUMN_TURN) != 0;
}

void pose_rotation_and_frame(Pose *pose, const Span *span, size_t row, size_t count) {
    const AnimatedObject *now = &span->item->now;
    double values[RUN_ROWS];
    row += span->first;
    animated_angles(now, row, count, values);
    for (size_t i = 0; i < count; i++) {
        float angle = (float)(fabs(values[i]) > 4 * PI ? fmod(values[i], 2 * PI) : values[i]);
        pose->cosine[i] = angle == 0 ? 1 : cosf(angle);
        pose->sine[i] = angle == 0 ? 0 : sinf(angle);
    }
    if (!animated_shows_picture(now))
        return;
    uint8_t mirrors[RUN_ROWS];
    animated_phases(now, row, count, values);
    animated_mirrors(now, row, count, mirrors);
    for (size_t i = 0; i < count; i++) {
        pose->frame[i] = now->texture ? animated_frame(now, values[i]) : 0;
        pose->mirror[0][i] = mirrors[i] & MIRROR_X ? -1 : 1;
        pose->mirror[1][i] = mirrors[i] & MIRROR_Y ? -1 : 1;
    }
}
