#ifndef SCAST_COLUMNS_H
#define SCAST_COLUMNS_H

#include "message.h"

/* Packs a call's whole argument map: the object's id, columns, style and transform, and args. */
void scast_pack_object(scast_message *message, const scast_object *object, const scast_arg *args);

#endif
