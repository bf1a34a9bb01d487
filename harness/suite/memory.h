// Memory and other resources that live as long as a point, and how much of the GPU's it may have.
#pragma once

#include <membench/experiment.h>

typedef struct {
    struct Allocation *items;
    size_t count;
    const MbDevice *device;
    size_t free_bytes;    // when the point began
    size_t earlier_bytes; // what other points held then
    size_t room_bytes;    // the most that it may have
    size_t needed_bytes, granted_bytes;
    bool is_short;
    bool is_shared; // others were seen to use the card
    bool needs_all; // it is short because it asked for all memory of a shared card
} Allocations;

Allocations allocations_begin(const MbDevice *device);

// As mb_claim and mb_hold.
bool allocations_claim(Allocations *allocations, size_t bytes);
void *allocations_add(Allocations *allocations, void *handle, void (*release)(void *handle));

// Claims all the room that is left, in whole pages of 2 MiB. Returns 0, and is short, if there is
// none or others use the card.
size_t allocations_claim_rest(Allocations *allocations);

// Whether only the card's other users keep it from having what it needs.
bool allocations_are_crowded_out(const Allocations *allocations);

void allocations_release(Allocations *allocations);
