// GLSL port of renderer/model/color_scale.c and row_filter.c: a row's colour, and whether it passes
// `where`. Without doubles, it compares their bits and takes logarithms another way.
#include "row_tweens.glsl"
#include "renderer/model/row_formula.h"

// The base-2 logarithm of a positive number over the ramp's start. Near 1 a GPU's log2() is too
// rough for a narrow range, so the ratio's distance from 1 goes into a series.
float log_from_start(uvec2 value) {
    int exponent = int(value.y >> 20) - 1023, start_exponent = int(item.ramp_start.y >> 20) - 1023;
    float start = float_of_double(item.ramp_start, -start_exponent);
    float ratio = float_of_double(value, -exponent) / start;
    Wide from_start = wide_difference(wide(value), wide(item.ramp_start));
    float excess = wide_floats(from_start, -start_exponent).x / start;
    if (abs(excess) < 0.01)
        return excess * (1.0 - excess * (0.5 - excess / 3.0)) / log(2.0);
    return log2(ratio) + float(exponent - start_exponent);
}

// From 0 to 1 through the colours.
float ramp_place(uvec2 value) {
    Wide from_start = wide_difference(wide(value), wide(item.ramp_start));
    float along = wide_floats(from_start, item.ramp_shift).x;
    if (has(item.flags, FLAG_LOG))
        along = int(value.y) > 0 ? log_from_start(value) : -1e30;
    return clamp(along, -1e30, 1e30) * item.ramp_factor + item.ramp_middle;
}

// Doubles in this form are ordered as pairs of unsigned words are, and -0 is 0.
uvec2 ordered(uvec2 value) {
    bool zero = (value.x | value.y << 1) == 0u;
    return int(value.y) < 0 && !zero ? ~value : uvec2(value.x, value.y | DOUBLE_SIGN);
}

bool precedes(uvec2 a, uvec2 b) {
    return a.y < b.y || (a.y == b.y && a.x < b.x);
}

uint extreme_color(uint source, uvec2 value, uint within) {
    bool of_floats = source_storage(source) == STORAGE_SINGLE;
    int address = item.extremes + (of_floats ? TEXELS_ExtremesRecord : 0);
    ExtremesRecord extremes = read_ExtremesRecord(address);
    uint color = precedes(ordered(value), ordered(extremes.low)) ? extremes.below : within;
    color = precedes(ordered(extremes.high), ordered(value)) ? extremes.above : color;
    return double_is_nan(value) ? extremes.bad : color;
}

uint value_color(uint source, int row) {
    uvec2 value = read_double(source, row, uvec2(0));
    int place = colormap_index(ramp_place(value), float(item.color_count - 1));
    if (has(item.flags, FLAG_CATEGORIES))
        place = int(uint(int(float_of_double(value, 0))) % uint(item.color_count));
    uint color = double_is_nan(value) ? COLORMAP_NAN : asset_word(item.colors + place);
    if (item.extremes >= 0)
        color = extreme_color(source, value, color);
    return color;
}

// White where the style's applies.
uvec4 row_color(int row) {
    uint source = block.sources[COLUMN_COLOR];
    bool own = has(item.flags, FLAG_OWN_COLORS) && source_exists(source);
    uvec4 color = color_split(own ? read_word(source, row) : ~0u);
    float progress = rough_progress(TWEEN_ROW_COLOR, row);
    if (TWEENS && own && progress > 0.0) {
        ivec4 to = ivec4(color_split(read_word(targets_of(TWEEN_ROW_COLOR), row)));
        for (int i = 0; i < 4; i++)
            color[i] = uint(tween_byte(int(color[i]), to[i], progress));
    }
    if (VALUES && has(item.flags, FLAG_VALUES))
        color = color_split(value_color(block.sources[COLUMN_VALUE], row));
    return color;
}

// exact_at_most(), for the ordered high and low parts of two numbers.
bool at_most(uvec4 a, uvec4 b) {
    return precedes(a.xy, b.xy) || (a.xy == b.xy && !precedes(b.zw, a.zw));
}

uvec4 interval_end(int address, int exact, int single, bool of_floats) {
    int at = address + exact;
    uvec4 end = uvec4(asset_word(at), asset_word(at + 1), asset_word(at + 2), asset_word(at + 3));
    if (of_floats)
        end = uvec4(double_of_float(asset_word(address + single)), 0, 0);
    return uvec4(ordered(end.xy), ordered(end.zw));
}

bool lies_within(TestRecord test, uint source, int row) {
    bool of_floats = source_storage(source) == STORAGE_SINGLE;
    uvec2 high = read_double(source, row, uvec2(0)), low = uvec2(0);
    if (source_storage(source) == STORAGE_EXACT)
        low = uvec2(read_word(source, 4 * row + 2), read_word(source, 4 * row + 3));
    uvec4 value = uvec4(ordered(high), ordered(low));
    int found = test.intervals; // becomes the last interval that starts at or below the value
    for (int count = test.count; count > 1; count -= count >> 1) {
        int middle = found + (count >> 1) * INTERVAL_WORDS;
        if (at_most(interval_end(middle, INTERVAL_MIN, INTERVAL_SINGLE_MIN, of_floats), value))
            found = middle;
    }
    return test.count > 0 && !double_is_nan(high) &&
           at_most(interval_end(found, INTERVAL_MIN, INTERVAL_SINGLE_MIN, of_floats), value) &&
           at_most(value, interval_end(found, INTERVAL_MAX, INTERVAL_SINGLE_MAX, of_floats));
}

// The tested columns' sources follow the block's record.
bool row_passes(int row) {
    bool passes = true;
    for (int i = 0; i < (TESTS ? item.test_count : 0); i++) {
        TestRecord test = read_TestRecord(item.tests + i * TEXELS_TestRecord);
        uint source = texelFetch(table, block_address + TEXELS_BlockRecord + i).x;
        passes = passes && lies_within(test, source, row) != (test.negated != 0);
    }
    return passes;
}
