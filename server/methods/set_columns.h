// Sets columns at the present time, from which the rows' motion goes on.
#pragma once

#include "server/methods/row_keys.h"

// Sets whole columns when `part` is NULL. They are in the `order` of their keys, if there is one.
bool txn_set_columns(Transaction *txn, const Columns *columns, const Selection *part,
                     const KeyOrder *order);
