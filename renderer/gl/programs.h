// Programs, each compiled when it is first needed, and what they are given.
#pragma once

#include "renderer/gl/device.h"

// Makes a variant current. `wanted` needs no name. False if the driver refuses it.
bool program_use(GlDevice *device, Program wanted);
// For draw_fullscreen().
bool program_use_fullscreen(GlDevice *device, const char *fragment_stage);

// These set a uniform of the current program, if it has one of that name.
void program_int(const GlDevice *device, const char *name, size_t value);
void program_float(const GlDevice *device, const char *name, double value);
// An array of vec4.
void program_vectors(const GlDevice *device, const char *name, const float *values, size_t count);
// An array of uvec4, which holds a record.
void program_record(const GlDevice *device, const char *name, const void *record, size_t size);
void program_texture(GlDevice *device, const char *name, const GlTexture *texture);
void program_buffer_texture(GlDevice *device, const char *name, const GlBuffer *buffer);
// `name` is the storage block's.
void program_storage(GlDevice *device, const char *name, const GlBuffer *buffer);
