/* Packs a call's arguments as MessagePack. */
#pragma once

#include "message.h"

/* Opens a map of `more` entries, which the caller packs next, besides those in args. */
void scast_pack_args(scast_message *message, const scast_arg *args, size_t more);
/* Packs a call's whole argument map: all that the object has, and args. */
void scast_pack_object(scast_message *message, const scast_object *object, const scast_arg *args);
