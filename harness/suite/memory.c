#include "harness/suite/memory.h"
#include "harness/core/device.h"
#include "harness/core/diagnostics.h"
#include "harness/suite/case.h"
#include "harness/suite/monitor.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"

#include <stdlib.h>

struct Allocation {
    void *handle;
    void (*release)(void *handle);
};

static size_t live_bytes; // granted to all points of this process

static size_t less(size_t bytes, size_t part) {
    return bytes > part ? bytes - part : 0;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

// What stays free even on an idle card: room for the driver's modules and local memory, a
// desktop's windows, and the host's other programs.
static size_t margin_bytes(const MbDevice *device) {
    size_t margin = device->has_watchdog ? 768 * MB_MIB : 128 * MB_MIB;
    margin += device->is_integrated ? device->memory_bytes / 8 : 0;
    // Windows calls about this much free, but silently serves it from the host's memory.
    return margin + (is_under_wsl() ? 2 * MB_GIB : 0);
}

// So much may be in use, besides our own, on a card that has no other user.
static size_t background_bytes(const MbDevice *device) {
    size_t bytes = 0, third = device->memory_bytes / 3;
    if (device->is_integrated) {
        bytes = third; // the whole system lives there
    } else if (device->has_watchdog || is_under_wsl()) {
        bytes = smaller(third, 6 * MB_GIB); // a desktop
    } else if (same_text(device->host_link, "NVLink")) {
        bytes = device->memory_bytes / 8; // the host may put its page cache there
    }
    return bytes + MB_GIB; // for the profiler, and for the error in gpu_context_bytes
}

// In a container NVML may list nobody, so memory that is gone is a sign too.
static bool others_use_card(const Allocations *allocations) {
    const MbDevice *device = allocations->device;
    size_t own_bytes = allocations->earlier_bytes + gpu_context_bytes(device);
    size_t foreign_bytes = less(device->memory_bytes, allocations->free_bytes + own_bytes);
    return foreign_bytes > background_bytes(device) || monitor_process_count() > 1;
}

// What the point may have, so that the process takes half of what would be free without it.
static size_t shared_room_bytes(const Allocations *allocations) {
    size_t own_bytes = allocations->earlier_bytes + gpu_context_bytes(allocations->device);
    return less(allocations->free_bytes, own_bytes) / 2;
}

static void make_room_for_others(Allocations *allocations) {
    if (!allocations->is_shared && others_use_card(allocations)) {
        allocations->is_shared = true;
        allocations->room_bytes = smaller(allocations->room_bytes, shared_room_bytes(allocations));
    }
}

Allocations allocations_begin(const MbDevice *device) {
    size_t free_bytes = gpu_free_bytes();
    return (Allocations){.device = device,
                         .free_bytes = free_bytes,
                         .earlier_bytes = live_bytes,
                         .room_bytes = less(free_bytes, margin_bytes(device))};
}

// Others may come at any time. NVML is slow, so they are looked for only when it matters.
bool allocations_claim(Allocations *allocations, size_t bytes) {
    // A variant that did not fit is forgotten, but what it had been granted is still held.
    allocations->needed_bytes = larger(allocations->needed_bytes, allocations->granted_bytes);
    allocations->needed_bytes += bytes;
    if (allocations->needed_bytes >
        smaller(allocations->room_bytes, shared_room_bytes(allocations))) {
        make_room_for_others(allocations);
    }
    allocations->is_short |= allocations->needed_bytes > allocations->room_bytes;
    if (allocations->is_short) {
        return false;
    }
    allocations->granted_bytes += bytes;
    live_bytes += bytes;
    return true;
}

// The driver needs room for the tables that map the pages.
size_t allocations_claim_rest(Allocations *allocations) {
    const size_t page_bytes = 2 * MB_MIB;
    make_room_for_others(allocations);
    allocations->needs_all = allocations->is_shared;
    allocations->is_short |= allocations->is_shared;
    size_t left = less(allocations->room_bytes, allocations->granted_bytes);
    size_t bytes = larger((left - left / 128) / page_bytes, 1) * page_bytes;
    return !allocations->is_short && allocations_claim(allocations, bytes) ? bytes : 0;
}

bool allocations_are_crowded_out(const Allocations *allocations) {
    const MbDevice *device = allocations->device;
    size_t idle_room = less(device->memory_bytes, gpu_context_bytes(device) + margin_bytes(device));
    return allocations->is_shared && allocations->needed_bytes > allocations->room_bytes &&
           allocations->needed_bytes <= idle_room;
}

void *allocations_add(Allocations *allocations, void *handle, void (*release)(void *handle)) {
    if (!handle) {
        allocations->is_short = true;
        return NULL;
    }
    allocations->items =
        grow_by_one(allocations->items, allocations->count, sizeof *allocations->items);
    allocations->items[allocations->count++] = (struct Allocation){handle, release};
    return handle;
}

void allocations_release(Allocations *allocations) {
    while (allocations->count) {
        const struct Allocation *item = &allocations->items[--allocations->count];
        item->release(item->handle);
    }
    live_bytes -= allocations->granted_bytes;
    free(allocations->items);
    *allocations = (Allocations){0};
}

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
