// What is behind the MbCase that hooks are given.
#pragma once

#include "harness/measure/allocations.h"
#include "harness/measure/measurement.h"
#include "harness/measure/outputs.h"
#include "harness/suite/plan.h"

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
    List shapes;
    unsigned placements, placement;
    double launch_us;     // roughly, once known
    int unjoined_timings; // in a row
    bool is_deferred;     // it did not fit beside other variants' memory, and awaits a new set-up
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

MbKernel case_launch(MbCase *c);
void case_fail_as_unjoined(MbCase *c);
void case_restore(MbCase *c); // after each `prepare`, once its launches have been timed or counted
