// What is behind the MbCase that hooks are given.
#pragma once

#include "harness/measure/allocations.h"
#include "harness/measure/measurement.h"
#include "harness/plan/plan.h"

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
} PointData;

struct MbCase {
    PointData *point;
    Measurement *measurement;
    int variant;
    void *state;
    double work;
    void *output;
    size_t output_bytes;
    bool output_on_host;
    size_t footprint_bytes;
    List shapes;
    unsigned placements, placement;
    double launch_us; // roughly, once known
    bool is_deferred; // it did not fit beside other variants' memory, and awaits a new set-up
};

// Whether it is still to be measured here: not skipped, failed, finished or deferred.
bool case_is_open(const MbCase *c);

const MbVariant *case_variant(const MbCase *c);
MbKernel case_launch(MbCase *c);
void case_restore(MbCase *c); // after each `prepare`, once its launches have been timed or counted
