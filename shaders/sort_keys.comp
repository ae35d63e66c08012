// Gives each sprite of a batch an entry to sort, with a key that rises from far to near.
#define PASSED
#include "workgroup.glsl"
#include "setup.glsl"

layout(std430) writeonly buffer Entries {
    uvec2 entries[];
};

void main() {
    read_batch();
    int sprite = group_number() * GROUP_SIZE + thread_number();
    if (sprite >= batch.sprite_count)
        return;
    int id = find_sprite(sprite);
    PrimitiveSetup setup = setup_element(read_sprite(id));
    entries[sprite] = uvec2(id, ~ranked_key(setup.bounds.middle, item.rank));
}
