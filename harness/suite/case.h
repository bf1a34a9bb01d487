// What is behind the MbCase that hooks are given.
#pragma once

#include "harness/suite/measurement.h"
#include "harness/suite/memory.h"
#include "harness/suite/outputs.h"
#include "harness/suite/plan.h"
#include "harness/support/text.h"

// What the cases of a point share.
typedef struct {
    const MbExperiment *experiment;
    const MbDevice *device;
    const Inputs *inputs;
    const size_t *axis;
    uint32_t seed;
    bool is_quick;
    void *state;
    Allocations allocations;
    bool has_neighbours; // other points hold memory, so what does not fit is postponed
    atomic_ulong *heartbeat;
    Buffer *guarded; // what lies between the guards of each allocation
    size_t guarded_count;
    Buffer *scratch; // those of set_up_point that only launches have written
    size_t scratch_count;
    bool prepare_leaves_result; // for some variant
    bool is_timed_singly;       // each timed launch gets its own `prepare` and reset outputs
} PointData;

// What `prepare` puts into the outputs.
typedef enum { LEAVES_NOTHING, LEAVES_START, LEAVES_RESULT } PrepareLeaves;

struct MbCase {
    PointData *point;
    Measurement *measurement;
    int variant;
    void *state;
    double work;
    Output *outputs;
    size_t output_count;
    Buffer last_output; // as declared
    PrepareLeaves prepare_leaves;
    bool is_hook_known; // whether it lets poison pass
    const char *doubt;  // why passing proves nothing, or NULL
    size_t footprint_bytes;
    double requested_bytes; // see case_may_reuse
    List shapes;
    unsigned placements, placement;
    double launch_us; // roughly, once known
    MbKernel kernel;  // of the last launch
    struct ActivePoint *active;
    bool is_deferred; // it did not fit beside other variants' memory, and awaits a new set-up
};

// Whether it is still to be measured here: not skipped, failed, finished or deferred.
bool case_is_open(const MbCase *c);

const MbVariant *case_variant(const MbCase *c);

// Whether a sample may be several launches with nothing between them.
bool case_repeats_launches(const MbCase *c);

// Each runs the `prepare` hook. A launch that is checked gets reset outputs too, and so does a
// sample that would otherwise find other work.
void case_prepare(MbCase *c);
void case_prepare_afresh(MbCase *c, Start start);
void case_prepare_sample(MbCase *c);

void case_launch(MbCase *c);
void case_fail_as_unjoined(MbCase *c);
void case_restore(MbCase *c); // after each `prepare`, once its launches have been timed or counted

// The memory that a case may take.

// As mb_claim, for memory on the host. That counts only where the GPU shares it.
bool case_claim_on_host(MbCase *c, size_t bytes);

// As mb_allocate_rest_aligned. If it returns NULL and mb_fits still holds, the driver has refused
// to map `bytes`, which stay claimed.
void *case_map_rest(MbCase *c, size_t *bytes, Problem *refusal);

// Skips a case that did not fit, and says what it needed. The row is flagged `no-memory`, and
// `shared-card` too if it would have fitted on an idle card.
void case_skip_for_memory(MbCase *c);

// Guard bands at both ends of an allocation, which show a kernel that writes beside its output.

#define GUARD_BYTES (4 * MB_KIB)

// A size that has underflowed stays too large.
static inline size_t with_guards(size_t bytes) {
    return bytes < SIZE_MAX / 4 ? bytes + 2 * GUARD_BYTES : SIZE_MAX / 4;
}

// Takes an allocation of `bytes` and two guards, and returns what lies between them. NULL stays so.
void *between_guards(MbCase *c, void *allocation, size_t bytes, bool on_host);

bool holds_output(const MbCase *c, Buffer inside);

// For the allocations that hold the case's outputs. The check fails the case.
void guards_fill(MbCase *c);
void guards_check(MbCase *c);

// Names the memory level that served a case, and the share of that level's limit that it reached.

// For work that counts a byte each time that a lane asks for it, and so is under no level's limit.
// `requested_bytes` are those of all its requests' sectors or wavefronts.
void case_may_reuse(MbCase *c, double requested_bytes);

// Goes by the counters in the case's row. Without them it goes by the footprint, and flags the row.
void attribute_level(MbCase *c);
