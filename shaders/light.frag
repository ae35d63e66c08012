// An additive pass's light, to be added to the picture and so rounded once.

uniform sampler2D light;

out vec4 pixel;

void main() {
    pixel = texelFetch(light, ivec2(gl_FragCoord.xy), 0);
}
