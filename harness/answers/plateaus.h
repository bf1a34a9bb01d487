// The plateaus of a latency curve: which level each belongs to, and where it ends.
#pragma once

#include "harness/results/rows.h"
#include "harness/support/statistics.h"
#include "harness/support/steps.h"

typedef struct {
    const char *level;
    size_t step;             // from 0: a level may have several plateaus
    const Row *typical;      // the point of median latency
    const Row *first, *last; // the smallest and largest working sets on it
    Range cycles;            // of its points
    Bracket end;             // the working set at which latency steps up
    // The same for its level as a whole, on the level's last plateau. It is wider than `end` if
    // another plateau could lie in the rise.
    Bracket level_end;
} Plateau;

enum { MAX_PLATEAUS = 12, MAX_PARTITIONS = 8 };

typedef struct {
    Plateau at[MAX_PLATEAUS]; // in rising x
    size_t count;
    size_t curve_count; // how many there were to choose from
} Plateaus;

// Of one curve among the latency rows, whatever their order. Borrows from the rows.
Plateaus find_plateaus(Rows rows);

Phrase step_name(const char *level, size_t step);    // of a later plateau: "far plateau", "step 2"
Phrase plateau_name(const char *level, size_t step); // "L2", "L2, far plateau"
