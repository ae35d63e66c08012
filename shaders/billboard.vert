// Gives each sprite a point or two triangles that hold its pixels. The fragment stage finds its
// edges. There are no attributes: a sprite's number comes from the vertex's.
#define PASSED flat out
#include "visible_count.glsl"
#include "setup.glsl"

invariant gl_Position;

uniform usamplerBuffer order; // the IDs of the sprites, if they are sorted
uniform int slice_first, slice_end; // the slice of the batch that is drawn
uniform int drawn;                // a Drawn
uniform int peel, peel_count;     // a PeelStage, and the layers so far

#if WITH_SOLIDS
flat out uint own_id; // 1 + its ID, which rises from the oldest sprite to the newest
#endif

// The box of its pixels, or the part of its band that crosses the box, where that is less.
vec2 corner_of(PrimitiveSetup setup, vec4 box, bvec2 far) {
    vec2 corner = mix(box.xy, box.zw, far), sides = box.zw - box.xy;
    bool level = abs(setup.band.y) > abs(setup.band.x);
    vec2 slopes = level ? setup.band.xy : setup.band.yx;
    float along = level ? corner.x : corner.y, room = level ? sides.y : sides.x;
    float reach = 1.0 / abs(slopes.y) + 0.75; // with room for a driver to snap the corners
    if (!(slopes.y != 0.0 && 2.0 * reach < room))
        return corner;
    float middle = 0.5 - (slopes.x * (along - 0.5) + setup.band.z) / slopes.y;
    float across = middle + ((level ? far.y : far.x) ? reach : -reach);
    return level ? vec2(along, across) : vec2(across, along);
}

void main() {
    read_batch();
    int corner = POINTS ? 0 : gl_VertexID & 3;
    int own = POINTS ? gl_VertexID : gl_InstanceID * batch.instance_size + (gl_VertexID >> 2);
    int index = slice_first + own, sprite = min(index, slice_end - 1);
    bool only_solid = SOLIDS && drawn == DRAWN_SOLID;
    bool only_peeled = PEELS && (peel == PEEL_FIND || peel == PEEL_FILL);
    bool sorted = BLENDS && batch.blend == BLEND_ALPHA && !only_solid && !only_peeled;
    int id = sorted ? int(texelFetch(order, sprite).x) : find_sprite(sprite);
    PrimitiveSetup setup = setup_element(read_sprite(id));
    bool shows = setup.bounds.shows && index == sprite;
    bool counted = !only_solid;
    if (PEELS && peel != PEEL_NONE) {
        shows = shows && (peel == PEEL_BEHIND || has(item.flags, FLAG_PEELED) == only_peeled);
        counted = peel == PEEL_THROUGH || (peel == PEEL_FIND && peel_count == 0);
    }
    count_visible(int(shows && corner == 0 && counted));
    // A link may be solid in its second half alone.
    shows = shows && (!only_solid || setup.color.a == 255u || item.part == PART_LINKS);
#if WITH_SOLIDS
    own_id = uint(id) + 1u;
#endif

    // The box is already cut to the frame, so no point is lost for having its centre outside.
    vec4 box = setup_box(setup);
    vec2 sides = box.zw - box.xy;
    vec2 at = POINTS ? box.xy + sides / 2.0 : corner_of(setup, box, bvec2(corner & 1, corner & 2));
    float depth = uintBitsToFloat(ranked_key(setup.bounds.nearest, item.rank));
    gl_Position = shows ? vec4(at / batch.center - 1.0, HAS_EARLY_DEPTH != 0 ? depth : 0.0, 1)
                        : vec4(2, 2, 2, 1);
    gl_PointSize = POINTS && shows ? max(sides.x, sides.y) : 1.0;
}
