// Memory and other resources that live as long as a point. The harness releases them.
#pragma once

#include "harness/measure/experiment.h"

// Device memory, or NULL if it does not fit. Ask for everything before testing point_fits, so that
// the skipped row can say how much was needed.
void *point_allocate(Point *point, size_t bytes);
bool point_fits(const Point *point);

// For other kinds of allocation: counts `bytes` as needed, and says whether to try.
bool point_claim(Point *point, size_t bytes);
// Takes over what was then allocated. A NULL handle means that it did not fit after all.
void *point_hold(Point *point, void *handle, void (*release)(void *handle));

// The rest is for the harness.

typedef struct Holdings {
    struct Holding *items;
    size_t count;
    size_t room_bytes; // what was free when the point began, less a margin
    size_t needed_bytes;
    bool is_short;
} Holdings;

Holdings holdings_begin(const Device *device);
void holdings_release(Holdings *holdings);
