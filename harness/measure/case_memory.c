#include "harness/measure/case_memory.h"

#include "harness/measure/gpu_memory.h"
#include "harness/measure/guards.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"

#include <stdlib.h>

static const size_t PAGE_BYTES = 2 * MB_MIB;

// The driver gives all but small allocations whole pages.
void *mb_allocate(MbCase *c, size_t bytes) {
    size_t all_bytes = with_guards(bytes);
    size_t unused_bytes = all_bytes > PAGE_BYTES / 2 ? -all_bytes % PAGE_BYTES : 0;
    void *memory = mb_claim(c, all_bytes + unused_bytes) ? gpu_allocate(all_bytes) : NULL;
    if (memory && all_bytes <= PAGE_BYTES) { // the driver wipes only whole pages
        gpu_set_bytes(memory, 0, all_bytes);
    }
    return between_guards(c, mb_hold(c, memory, gpu_release), bytes, false);
}

bool case_claim_on_host(MbCase *c, size_t bytes) {
    return mb_claim(c, c->point->device->is_integrated ? bytes : 0);
}

void *mb_allocate_pageable(MbCase *c, size_t bytes) {
    void *memory = case_claim_on_host(c, bytes) ? malloc(with_guards(bytes)) : NULL;
    return between_guards(c, mb_hold(c, memory, free), bytes, true);
}

// The driver clears memory before it hands it out. For all of a GB200's at once, that can take half
// a minute and then fail. Pieces are quick, and between them the worker shows that it is alive.
static const size_t PIECE_BYTES = 2 * MB_GIB;

typedef struct {
    char *first;
    size_t bytes, mapped_bytes;
    atomic_ulong *heartbeat;
} Mapping;

static size_t piece_bytes_at(const Mapping *mapping, size_t offset) {
    return mapping->bytes - offset < PIECE_BYTES ? mapping->bytes - offset : PIECE_BYTES;
}

static void release_mapping(void *resource) {
    Mapping *mapping = resource;
    for (size_t offset = 0; offset < mapping->mapped_bytes; offset += PIECE_BYTES) {
        gpu_unmap(mapping->first + offset, piece_bytes_at(mapping, offset));
        ++*mapping->heartbeat;
    }
    gpu_release_addresses(mapping->first, mapping->bytes);
    free(mapping);
}

static GpuStatus map_in_pieces(Mapping *mapping, Problem *problem) {
    while (mapping->mapped_bytes < mapping->bytes) {
        size_t bytes = piece_bytes_at(mapping, mapping->mapped_bytes);
        GpuStatus status = gpu_map(mapping->first + mapping->mapped_bytes, bytes, problem);
        if (status != GPU_FINE) {
            return status;
        }
        mapping->mapped_bytes += bytes;
        ++*mapping->heartbeat;
    }
    return GPU_FINE;
}

void *case_map_rest(MbCase *c, size_t *bytes, Problem *refusal) {
    Allocations *allocations = &c->point->allocations;
    allocations->is_short |= c->point->has_neighbours;
    *bytes = allocations_claim_rest(allocations);
    char *first = *bytes ? gpu_reserve_addresses(*bytes, refusal) : NULL;
    if (!first) {
        return NULL;
    }
    Mapping *mapping = allocate_zeroed(1, sizeof *mapping);
    *mapping = (Mapping){first, *bytes, .heartbeat = c->point->heartbeat};
    GpuStatus status = map_in_pieces(mapping, refusal);
    if (status != GPU_FINE) {
        release_mapping(mapping);
        allocations->is_short = status == GPU_OUT_OF_MEMORY;
        return NULL;
    }
    mb_hold(c, mapping, release_mapping);
    return first;
}

// Some virtual GPUs cannot map memory in pieces.
void *mb_allocate_rest(MbCase *c, size_t *bytes) {
    Problem refusal;
    void *memory = case_map_rest(c, bytes, &refusal);
    return memory || !mb_fits(c) ? memory : mb_hold(c, gpu_allocate(*bytes), gpu_release);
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

static Phrase describe_shortage(const Allocations *allocations) {
    ShortText needed = format_bytes((double)allocations->needed_bytes);
    if (allocations->needs_all) {
        return phrase("needs nearly all of GPU memory, and others use the card: %.1f of %.1f GiB "
                      "are free",
                      (double)allocations->free_bytes / MB_GIB,
                      (double)allocations->device->memory_bytes / MB_GIB);
    }
    if (allocations->needed_bytes <= allocations->room_bytes) {
        return phrase("out of memory: needs host or local memory besides %s on the GPU",
                      needed.text);
    }
    return phrase("needs %s of GPU memory, and %s can be had%s", needed.text,
                  format_bytes((double)allocations->room_bytes).text,
                  allocations->is_shared
                      ? ": others use the card, so half of the free memory is left to them"
                      : "");
}

void case_skip_for_memory(MbCase *c) {
    Allocations *allocations = &c->point->allocations;
    if (case_is_open(c)) {
        mb_skip(c, "%s", describe_shortage(allocations).text);
        measurement_flag(c->measurement, "no-memory", NULL);
        if (allocations->needs_all || allocations_are_crowded_out(allocations)) {
            measurement_flag(c->measurement, "shared-card", NULL);
        }
    }
    allocations->needs_all = false;
}
