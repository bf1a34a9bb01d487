// What a run shows as it goes: progress and warnings on standard error, and tables.
#pragma once

#include "harness/suite/recorder.h"

typedef struct {
    const Recorder *recorder;
    FILE *tables; // NULL: none

    // The rest starts at zero.
    bool is_broken;                    // the tables could not be written
    size_t warned_count, tabled_count; // of the recorder's rows
    size_t failed_count, refuted_count, skipped_count, contended_count;
    double began;
    const char *shown_experiment;
    size_t shown_done;
    int shown_width;
} Progress;

void progress_begin(Progress *progress);

// Call it after each case that the recorder has passed. It warns of a new row's troubles, and
// prints the answer and table of an experiment that has ended.
void progress_note_case(Progress *progress, Problem *problem);

// One line that is rewritten on a terminal, and otherwise a line for each experiment.
void progress_show(Progress *progress);

// All the answers and the memory map, and the totals.
void progress_end(Progress *progress);
