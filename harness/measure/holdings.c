#include "harness/measure/holdings.h"

#include "harness/measure/gpu.h"
#include "harness/support/memory.h"

#include <stdlib.h>

// The driver needs room for modules and local memory, and a desktop for its windows.
static const size_t DRIVER_MARGIN_BYTES = (size_t)128 << 20;
static const size_t DESKTOP_MARGIN_BYTES = (size_t)768 << 20;

struct Holding {
    void *handle;
    void (*release)(void *handle);
};

Holdings holdings_begin(const Device *device) {
    size_t margin = device->has_watchdog ? DESKTOP_MARGIN_BYTES : DRIVER_MARGIN_BYTES;
    size_t free_bytes = gpu_free_bytes();
    return (Holdings){.room_bytes = free_bytes > margin ? free_bytes - margin : 0};
}

bool point_fits(const Point *point) {
    return !point->holdings->is_short;
}

bool point_claim(Point *point, size_t bytes) {
    Holdings *holdings = point->holdings;
    holdings->needed_bytes += bytes;
    holdings->is_short |= holdings->needed_bytes > holdings->room_bytes;
    return point_fits(point);
}

void *point_hold(Point *point, void *handle, void (*release)(void *handle)) {
    Holdings *holdings = point->holdings;
    if (!handle) {
        holdings->is_short = true;
        return NULL;
    }
    holdings->items = grow_by_one(holdings->items, holdings->count, sizeof *holdings->items);
    holdings->items[holdings->count++] = (struct Holding){handle, release};
    return handle;
}

void *point_allocate(Point *point, size_t bytes) {
    return point_claim(point, bytes) ? point_hold(point, gpu_allocate(bytes), gpu_release) : NULL;
}

void holdings_release(Holdings *holdings) {
    while (holdings->count) {
        const struct Holding *holding = &holdings->items[--holdings->count];
        holding->release(holding->handle);
    }
    free(holdings->items);
    *holdings = (Holdings){0};
}
