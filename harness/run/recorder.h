// Turns finished measurements into rows, in plan order: into the result file, and onto the terminal
// as each experiment ends.
#pragma once

#include "harness/measure/shared_state.h"
#include "harness/run/identity.h"
#include "harness/run/progress.h"
#include "harness/run/result_file.h"

#include <stdio.h>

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
