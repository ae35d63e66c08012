// Puts the keys that an alpha pass has left in an image into the depth buffer.

uniform sampler2D keys;

void main() {
    gl_FragDepth = texelFetch(keys, ivec2(gl_FragCoord.xy), 0).x;
}
