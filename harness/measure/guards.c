#include "harness/measure/guards.h"

#include "harness/support/memory.h"

void *between_guards(MbCase *c, void *allocation, size_t bytes, bool on_host) {
    if (!allocation) {
        return NULL;
    }
    PointData *point = c->point;
    Buffer inside = {(char *)allocation + GUARD_BYTES, bytes, on_host};
    point->guarded = grow_by_one(point->guarded, point->guarded_count, sizeof inside);
    point->guarded[point->guarded_count++] = inside;
    return inside.memory;
}

bool holds_output(const MbCase *c, Buffer inside) {
    for (size_t i = 0; i < c->output_count; i++) {
        if ((uintptr_t)c->outputs[i].buffer.memory - (uintptr_t)inside.memory < inside.bytes) {
            return true;
        }
    }
    return false;
}

static Buffer guard_of(Buffer inside, bool is_after) {
    char *first = is_after ? inside.memory + inside.bytes : inside.memory - GUARD_BYTES;
    return (Buffer){first, GUARD_BYTES, inside.on_host};
}

// Poison would hide an addition, as it stays NaN.
static const Contents GUARD = {.filling = NUMBERS};

void guards_fill(MbCase *c) {
    for (size_t i = 0; i < 2 * c->point->guarded_count; i++) {
        if (holds_output(c, c->point->guarded[i / 2])) {
            buffer_fill(guard_of(c->point->guarded[i / 2], i % 2), MB_EXACT, GUARD);
        }
    }
}

void guards_check(MbCase *c) {
    for (size_t i = 0; i < 2 * c->point->guarded_count; i++) {
        if (holds_output(c, c->point->guarded[i / 2])) {
            Found changed = buffer_survey(guard_of(c->point->guarded[i / 2], i % 2),
                                          (Survey){{MB_EXACT}, .expected = GUARD})
                                .different;
            if (changed.count) {
                mb_fail(c, "it writes %s of its output: %zu bytes there changed",
                        i % 2 ? "past the end" : "before the start", changed.count);
            }
        }
    }
}
