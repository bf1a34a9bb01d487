// Records a run: its rows, and their file.
#pragma once

#include "harness/results/result_set.h"
#include "harness/results/rows.h"
#include "harness/suite/measurement.h"
#include "harness/suite/plan.h"
#include "harness/suite/supervisor.h"
#include "harness/support/text.h"

#include <stddef.h>
#include <stdio.h>

// The columns that say which run, machine and case a row belongs to. In identity.c.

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

// The CSV file of a run. Whatever happens, it holds only whole rows. In result_file.c.

typedef struct {
    const char *destination; // a file, a folder, "-" for standard output, or NULL for nowhere

    // The rest starts at zero.
    bool is_broken; // a write has failed, and no other is tried
    bool has_header;
    char *path; // set once the file exists
    int descriptor;
} ResultFile;

// Whether `destination`, which may be NULL, is "-".
bool is_standard_output(const char *destination);

// Whether `destination` names a folder, in which each run gets a new file.
bool is_result_folder(const char *destination);

// Refuses a `destination` at which anything but results would be lost. It may be NULL.
bool result_file_check(const char *destination, Problem *problem);

// Nothing is created, and no earlier file is replaced, until the first row has been written. That
// makes the check above once more, and keeps earlier results as FILE~.
void result_file_append(ResultFile *file, const Row *row, Problem *problem);

// A later row starts a new file in a folder, and goes on below the others on standard output.
void result_file_close(ResultFile *file, Problem *problem);

// Turns one card's measurements into rows, in plan order, and appends them to a file.

typedef struct {
    const Plan *plan;
    const Card *card;
    ResultFile *file;

    // The rest starts at zero.
    RunIdentity identity;
    Row *rows;
    size_t row_count;
    size_t ended_count; // so many of the rows are of experiments that have ended
    size_t next_point, next_case;
    size_t passed_over_count;   // cases that never ran
    double waiting_since;       // for the case after the next one; 0 if not
    size_t first_trusted_point; // those before it are too near a contended one
} Recorder;

// Call it once the card has been described, and for a plan of `bench health`, once it has ended.
void recorder_begin(Recorder *recorder, const char *label, bool anonymous);

// Passes one case, which may add a row. False if none is left, or the card is still at work on it.
// Once the card has ended, cases that never ran are passed over.
bool recorder_advance(Recorder *recorder, Problem *problem);

// The first point that has not been timed, or NULL.
const PlannedPoint *recorder_point_at_work(const Recorder *recorder);

// Adds the rows to `set` by way of CSV, so that their file later gives the same to the last digit.
bool recorder_read_back(const Recorder *recorder, ResultSet *set, Problem *problem);

void recorder_free(Recorder *recorder);
