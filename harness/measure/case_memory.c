#include "harness/measure/case_memory.h"

#include "harness/measure/gpu.h"
#include "harness/support/text.h"

#include <stdlib.h>

void *mb_allocate(MbCase *c, size_t bytes) {
    return mb_claim(c, bytes) ? mb_hold(c, gpu_allocate(bytes), gpu_release) : NULL;
}

bool case_claim_on_host(MbCase *c, size_t bytes) {
    return mb_claim(c, c->point->device->is_integrated ? bytes : 0);
}

void *mb_allocate_pageable(MbCase *c, size_t bytes) {
    return mb_hold(c, case_claim_on_host(c, bytes) ? malloc(bytes ? bytes : 1) : NULL, free);
}

// The driver rounds up to large pages, and needs room for the tables that map them.
size_t case_free_bytes(MbCase *c) {
    Allocations *allocations = &c->point->allocations;
    allocations->is_short |= c->point->has_neighbours;
    size_t left = mb_fits(c) ? allocations->room_bytes - allocations->needed_bytes : 0;
    return (left - left / 128) / (2 * MB_MIB) * (2 * MB_MIB);
}

void *mb_allocate_rest(MbCase *c, size_t *bytes) {
    *bytes = case_free_bytes(c);
    return mb_allocate(c, *bytes);
}

bool mb_fits(const MbCase *c) {
    return !c->point->allocations.is_short;
}

bool mb_claim(MbCase *c, size_t bytes) {
    return allocations_claim(&c->point->allocations, bytes);
}

void *mb_hold(MbCase *c, void *resource, void (*release)(void *resource)) {
    return allocations_add(&c->point->allocations, resource, release);
}

void case_skip_for_memory(MbCase *c) {
    const Allocations *allocations = &c->point->allocations;
    ShortText needed = format_bytes((double)allocations->needed_bytes);
    if (allocations->needed_bytes > allocations->room_bytes) {
        mb_skip(c, "needs %s of GPU memory, and %s can be had", needed.text,
                format_bytes((double)allocations->room_bytes).text);
    } else {
        mb_skip(c, "out of memory: needs host or local memory besides %s on the GPU", needed.text);
    }
}
