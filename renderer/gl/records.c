#include "renderer/gl/records.h"

// The seconds that an immortal row has left.
#define FOR_EVER 1e30F
#define FURTHEST_STEP 0x1p29

// Some rows of a span, and their records.
typedef struct Run {
    const Recipe *recipe;
    size_t row, count, stride;
    Texel *texels, *lows;
} Run;

// A row's first texel, or the one that an extra adds.
static Texel *texel_of(const Run *run, size_t i, unsigned extra) {
    size_t place = extra ? 1 + (size_t)__builtin_popcount(run->recipe->extras & (extra - 1)) : 0;
    return run->texels + i * run->stride + place;
}

void split_phase(const Instant *now, double phase, uint32_t *step, uint32_t *fraction) {
    double whole = floor(phase), steps = instant_step_count(now);
    *fraction = (uint32_t)fmin((phase - whole) * 0x1p32, UINT32_MAX);
    if (now->sprites->style.loop && (whole < 0 || whole >= steps))
        whole = fmod(fmod(whole, steps) + steps, steps);
    *step = (uint32_t)(int32_t)CLAMP(whole, -FURTHEST_STEP, FURTHEST_STEP);
}

static void bake_plain_positions(const Run *run) {
    const Chunk *chunk = sprites_chunk(run->recipe->then.sprites, COLUMN_POSITION, run->row);
    const LooseFloat *rows = (const LooseFloat *)chunk->data + run->row % BLOCK_ROWS * 3;
    for (size_t i = 0; i < run->count; i++)
        memcpy(texel_of(run, i, 0), rows + 3 * i, 3 * sizeof(float));
}

// Sets the floats nearest to a point, and two words with what is left: 21 bits for each axis, in
// units of 2^-44 of its float. Those of z are shared out over the top of both words.
static void split_point(const double point[3], float high[3], uint32_t low[2]) {
    uint32_t parts[3];
    for (int i = 0; i < 3; i++) {
        high[i] = (float)point[i];
        double part = (point[i] - high[i]) / high[i] * 0x1p44;
        parts[i] = isnan(part) ? 0 : (uint32_t)(int32_t)CLAMP(part, -0xfffff, 0xfffff);
    }
    low[0] = (parts[0] & 0x1fffff) | parts[2] << 21;
    low[1] = (parts[1] & 0x1fffff) | parts[2] >> 11 << 21;
}

static void bake_positions(const Run *run) {
    const Instant *then = &run->recipe->then;
    bool moves = run->recipe->extras & HAS_MOTION;
    double positions[RUN_ROWS][3], rates[RUN_ROWS][3];
    instant_positions(then, run->row, run->count, positions, moves ? rates : NULL);
    for (size_t i = 0; i < run->count; i++) {
        add3(positions[i], run->recipe->origin, -1, positions[i]);
        split_point(positions[i], texel_of(run, i, 0)->floats, run->lows[i / 2].words + i % 2 * 2);
    }
    if (!moves)
        return;
    if (sprites_tween(then->sprites, TWEEN_ROWS)) {
        sprites_read(then->sprites, COLUMN_POSITION, run->row, run->count, (double *)positions);
        sprites_read(then->sprites, COLUMN_TARGET, run->row, run->count, (double *)rates);
        for (size_t i = 0; i < run->count; i++)
            add3(rates[i], positions[i], -1, rates[i]);
    }
    for (size_t i = 0; i < run->count; i++)
        *texel_of(run, i, HAS_MOTION) =
            (Texel){{(float)rates[i][0], (float)rates[i][1], (float)rates[i][2], 0}};
}

static void bake_colors(const Run *run) {
    uint32_t colors[RUN_ROWS];
    instant_row_colors(&run->recipe->then, run->row, run->count, colors);
    for (size_t i = 0; i < run->count; i++)
        texel_of(run, i, 0)->words[3] = colors[i];
}

static void bake_forms(const Run *run) {
    const Instant *then = &run->recipe->then;
    bool sized = then->sprites->widths[COLUMN_SIZE], turned = run->recipe->angles;
    double sizes[RUN_ROWS][2], angles[RUN_ROWS], spins[RUN_ROWS];
    if (sized)
        instant_sizes(then, run->row, run->count, sizes);
    if (turned) {
        instant_angles(then, run->row, run->count, angles);
        sprites_read(then->sprites, COLUMN_SPIN, run->row, run->count, spins);
    }
    for (size_t i = 0; i < run->count; i++)
        *texel_of(run, i, HAS_FORM) =
            (Texel){{sized ? (float)sizes[i][0] : 1, sized ? (float)sizes[i][1] : 1,
                     turned ? small_angle(angles[i]) : 0, turned ? (float)spins[i] : 0}};
}

static void bake_ages(const Run *run) {
    const Instant *then = &run->recipe->then;
    bool phased = run->recipe->phases, mortal = run->recipe->lives;
    double phases[RUN_ROWS], lifetimes[RUN_ROWS], births[RUN_ROWS];
    if (phased)
        instant_phases(then, run->row, run->count, phases);
    if (mortal) {
        sprites_read(then->sprites, COLUMN_LIFETIME, run->row, run->count, lifetimes);
        sprites_read(then->sprites, COLUMN_BORN, run->row, run->count, births);
    }
    for (size_t i = 0; i < run->count; i++) {
        Texel *age = texel_of(run, i, HAS_AGE);
        *age = (Texel){{0, 0, FOR_EVER, 1}};
        if (phased)
            split_phase(then, phases[i], &age->words[0], &age->words[1]);
        if (mortal && lifetimes[i] < FOR_EVER) {
            age->floats[2] = (float)(lifetimes[i] - elapsed(then->time, births[i]));
            age->floats[3] = (float)(1 / lifetimes[i]);
        }
    }
}

void records_bake(const Recipe *recipe, const Span *span, Texel *texels) {
    size_t stride = recipe_stride(recipe);
    texels[records_size(recipe, span) - 1] = (Texel){0}; // an odd row leaves half of it unused
    for (size_t row = 0; row < span->rows; row += RUN_ROWS) {
        Run run = {recipe, span->first + row,     run_length(row, span->rows),
                   stride, texels + row * stride, NULL};
        if (recipe->extras & HAS_LOW)
            run.lows = texels + span->rows * stride + row / 2;
        (recipe->extras & HAS_LOW ? bake_positions : bake_plain_positions)(&run);
        bake_colors(&run);
        if (recipe->extras & HAS_FORM)
            bake_forms(&run);
        if (recipe->extras & HAS_AGE)
            bake_ages(&run);
    }
}
