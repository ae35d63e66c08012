// All the layers of peeled fragments, to be blended over the picture.
#include "peel.glsl"

out vec4 pixel;

void main() {
    pixel = layers_in_front(uint(KEY_CLEAR));
}
