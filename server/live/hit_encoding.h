// Encodes the hits of picks and queries for replies and events. From any thread.
#pragma once

#include "protocol/msgpack_writer.h"
#include "renderer/pick.h"
#include "server/scene/spatial_query.h"

void write_hit(MsgpackWriter *writer, const Hit *hit);
// The array of `query`: a hit for each object, or for each sprite if they are `single`.
void write_findings(MsgpackWriter *writer, const QueryResult *query_result, bool single,
                    bool typed);
// The last step's number, from a count of steps.
void write_step(MsgpackWriter *writer, uint64_t steps);
