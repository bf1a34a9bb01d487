// The columns that say which run, machine and case a row belongs to.
#pragma once

#include "harness/data/row.h"
#include "harness/measure/shared_state.h"
#include "harness/plan/plan.h"
#include "harness/support/text.h"

// The text that the rows of one run borrow.
typedef struct {
    const SharedState *shared;
    uint32_t seed;
    bool anonymous;
    size_t health_rows; // 0 unless the run is of `bench health`
    size_t row_count;   // stamped so far
    Inputs inputs;      // borrowed; rows name their files
    const char *label;
    char short_name[64];
    char host[256];
    ShortText run, started, compute_capability, driver, driver_version, toolkit;
    List texts; // the owner frees these after the rows
} RunIdentity;

// With a NULL label, rows carry the GPU's short name.
void identity_begin(RunIdentity *identity, const SharedState *shared, const char *label,
                    uint32_t seed, bool anonymous);

// "H100" for "NVIDIA H100 80GB HBM3", "RTX 4090" for "NVIDIA GeForce RTX 4090".
void shorten_gpu_name(const char *name, char *short_name, size_t short_name_bytes);

void identity_stamp(RunIdentity *identity, const PlannedPoint *planned, size_t variant, Row *row);
