// A mirror is never drawn, so it links these in place of the image decoders and mipmaps. A texture
// has only its size.
#pragma once

#include "renderer/model/texture.h"

// It stands for another client's texture, which may have any number of frames. One is for those
// that the server is `known` to have. Neither is ever freed.
const Texture *texture_placeholder(bool known);
