// A scene's whole state in a scratch file, so that a seek need not replay from the start. It is the
// calls of the state encoder, each after its size.
#pragma once

#include "server/scene/scene.h"

#include <stdio.h>

// Both work from the file's present position. After a failed load the scene holds a part.
bool keyframe_save(Scene *scene, FILE *file);
bool keyframe_load(Scene *scene, FILE *file);
