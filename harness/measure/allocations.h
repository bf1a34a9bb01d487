// Memory and other resources that live as long as a point.
#pragma once

#include <membench/experiment.h>

typedef struct {
    struct Allocation *items;
    size_t count;
    size_t room_bytes; // what was free when the point began, less a margin
    size_t needed_bytes;
    bool is_short;
} Allocations;

Allocations allocations_begin(const MbDevice *device);

// As mb_claim and mb_hold.
bool allocations_claim(Allocations *allocations, size_t bytes);
void *allocations_add(Allocations *allocations, void *handle, void (*release)(void *handle));

void allocations_release(Allocations *allocations);
