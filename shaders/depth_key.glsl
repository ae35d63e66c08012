// GLSL port of renderer/frame/depth_key.h. Keys are below the bits of 1.0, so as floats they keep
// their order in a depth buffer.

// depth_key(), before an item's rank takes its low bits.
uint depth_key(float z) {
    int bits = z == 0.0 ? 0 : floatBitsToInt(z);
    uint ordered = uint(bits) ^ (uint(bits >> 31) | 0x80000000u);
    return ordered >> 2;
}

float key_depth(uint key) {
    uint ordered = key << 2;
    return uintBitsToFloat(ordered >= 0x80000000u ? ordered & 0x7fffffffu : ~ordered);
}
