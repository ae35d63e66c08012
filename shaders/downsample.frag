// Brings a supersampled image down: a square of samples gives their mean colour or least distance.

uniform sampler2D samples;
uniform int factor;
uniform bool takes_least;

out vec4 pixel;

void main() {
    ivec2 corner = ivec2(gl_FragCoord.xy) * factor;
    vec4 least = texelFetch(samples, corner, 0), bytes = vec4(0);
    for (int y = 0; y < factor; y++)
        for (int x = 0; x < factor; x++) {
            vec4 own = texelFetch(samples, corner + ivec2(x, y), 0);
            least = min(least, own);
            bytes += round(own * 255.0);
        }
    // The quarter rounds a half up, whatever the division's error.
    vec4 mean = floor((bytes + 0.25) / float(factor * factor) + 0.5) / 255.0;
    pixel = takes_least ? least : mean;
}
