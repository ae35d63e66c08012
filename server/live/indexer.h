// Decides which objects get a row index, and when, and builds one at a time on a thread of its own.
#pragma once

#include "base/platform/thread.h"
#include "server/scene/scene.h"

#include <stdatomic.h>

// Zeroed, it is empty. It must not move.
typedef struct Indexer {
    DYN_ARRAY(struct LargeObject) objects; // oldest first
    uint64_t version;                      // of the scene, when it was last scanned
    size_t rows;                           // likewise
    double next_scan;
    bool settled; // there is nothing to do until the scene changes

    // The build that is under way, if `serial` is not 0.
    Thread thread;
    uint64_t serial, before; // of the object; of its chunks, those of earlier generations are read
    size_t building_rows;
    const Rows *positions;
    atomic_bool cancelled, done;
} Indexer;

// Once in a process, before it has threads.
void indexer_prepare(void);
// Returns the seconds until it should be called again.
double indexer_poll(Indexer *indexer, const Scene *scene);
void indexer_finish(Indexer *indexer);
