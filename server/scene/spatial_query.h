// Finds the sprites whose hit spheres touch a region. It reads only a frame, so any thread may run
// it.
#pragma once

#include "renderer/frame/frame.h"

typedef enum RegionKind { REGION_SPHERE, REGION_BOX, REGION_RAY, REGION_RECT } RegionKind;

typedef struct Region {
    RegionKind kind;
    double point[3], direction[3]; // a sphere's centre; a ray's origin and unit direction
    double radius;
    Box box;
    double rect[4];             // with a negative side, it is empty
    const double (*polygon)[2]; // or NULL: the part of `rect` that counts
    size_t corners;
    View views[2];                // by Space
    bool pickable_only;           // it sees rows as `pick` does: if shown, and in their images too
    const atomic_bool *cancelled; // any thread sets it to end the work early; it may be NULL
} Region;

typedef struct QueryHit {
    const Sprites *sprites;
    size_t index;
    double distance; // along a ray
} QueryHit;

typedef struct QueryResult {
    DYN_ARRAY(QueryHit) hits; // nearest first for a ray; else by object, oldest first, and index
    bool truncated;
} QueryResult;

// Makes it that polygon of pixels, which it borrows.
void region_set_polygon(Region *region, const double (*polygon)[2], size_t corners);
// Cuts a rect to the plot of a picture, if that has margins.
void region_crop(Region *region, int width, int height, Margins margins);
// False only if no world-space sprite inside the bounds can touch it. `region` is a Region.
bool region_meets(void *region, const Bounds *bounds);
// False when memory runs out, or it is cancelled.
bool frame_query(const Frame *frame, const Region *region, size_t limit, QueryResult *query_result);
