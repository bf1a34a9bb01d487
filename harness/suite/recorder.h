// Records a run: its rows, their file, and its progress.
#pragma once

#include "harness/results/rows.h"
#include "harness/suite/measurement.h"
#include "harness/suite/plan.h"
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
    const char *destination; // a file, a folder, or "-" for standard output
    bool has_header;         // start with true to go on below an earlier run's rows
    char *path;              // set once the file exists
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
bool result_file_append(ResultFile *file, const Row *row, Problem *problem);

bool result_file_close(ResultFile *file, Problem *problem);

// Progress on standard error: one line that is rewritten on a terminal, else a line an experiment.

typedef struct {
    double began;
    const char *experiment;
    size_t done;
    int shown_width;
} Progress;

// Turns finished measurements into rows, in plan order: into the result file, and onto the terminal
// as each experiment ends.

typedef struct {
    const Plan *plan;
    const SharedState *shared;
    const Settings *settings;
    const char *label;
    bool anonymous;
    ResultFile file; // no destination: no file
    FILE *tables;    // NULL: none
    FILE *copy;      // gets all rows as CSV at the end. NULL: none

    // The rest starts at zero.
    RunIdentity identity;
    Progress progress;

    Row *rows;
    size_t row_count, summarised_count;
    size_t next_point, next_case;
    size_t passed_over_count; // cases that never ran
    double waiting_since;     // for the case after the next one; 0 if not
    size_t failed_count, refuted_count, skipped_count, contended_count;
    size_t first_trusted_point; // those before it are too near a contended one
    bool is_broken;             // the file or the tables could not be written
    bool file_is_broken;
} Recorder;

// Records what has been finished since the last call. `recorder` is a Recorder. False if output
// could not be written.
bool recorder_catch_up(void *recorder, Problem *problem);

// Records what is left, passing over cases that never ran, and closes the file. False if output
// could not be written or a case failed.
bool recorder_finish(Recorder *recorder, Problem *problem);
