#include "harness/measure/allocations.h"

#include "harness/measure/diagnostics.h"
#include "harness/measure/gpu_memory.h"
#include "harness/measure/monitor.h"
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
