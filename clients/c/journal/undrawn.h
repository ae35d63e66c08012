// A mirror is never drawn, so it links these in place of the image decoders and mipmaps. A texture
// has only its size.
#pragma once

#include "server/scene/scene.h"

// It stands for another client's texture, which may have any number of frames, or mesh. One is for
// those that the server is `known` to have. Neither is ever freed.
const void *asset_placeholder(AssetKind kind, bool known);
