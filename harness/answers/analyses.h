// The analyses that an experiment can choose from. Each looks at one run's rows, names an outcome,
// and fills the blanks that its wording may use. docs/analysis.md describes them.
#pragma once

#include "harness/results/rows.h"
#include "harness/results/sweep.h"
#include "harness/support/memory.h"
#include "harness/support/statistics.h"
#include "harness/support/steps.h"

typedef struct {
    const Sweep *sweep;
    List variants;      // as the experiment named them
    const char *figure; // after `of`; may be ""
    double margin;      // a smaller difference does not matter
    List barred;        // see barred_variants; also for rows that the filters leave out
} Question;

// What a finding gives to the hardware map.
typedef struct {
    const char *unit; // NULL if there is no reading
    double value, low, high;
} Reading;

typedef struct {
    const char *name; // NULL if the rows do not decide
    const Row *a, *b; // the cases that decide it, or NULL
    Rows point;       // the cases at a's point
    List blanks;      // each "NAME=TEXT"
    Reading reading;
    const Row *winner; // of a contest; NULL in a tie
    double ratio;      // of a contest's better side to the other; 0 if there is none
} Outcome;

typedef struct {
    const char *name;
    size_t fewest_variants, most_variants;
    bool needs_figure;
    const char *outcomes, *blanks; // their names, between spaces
    const char *wording;           // used where the experiment gives none
    void (*decide)(const Question *question, Outcome *outcome);
} Analysis;

// In contests.c.
extern const Analysis duel_analysis, ranking_analysis, payback_analysis;
// In curves.c.
extern const Analysis cost_analysis, onset_analysis, rise_analysis, plateaus_analysis,
    levels_analysis, values_analysis, errors_analysis;
extern const Analysis knee_analysis, step_analysis, drop_analysis, edge_analysis, size_analysis;
// In parts.c.
extern const Analysis chip_analysis, spread_analysis;

// What comes before an item of a list in words.
static inline const char *joiner(size_t position, size_t count) {
    return position == 0 ? "" : position + 1 < count ? ", " : " and ";
}

// A blank whose text is "" stays unfilled.
static inline void fill_blank(Outcome *outcome, const char *name, const char *text) {
    if (*text) {
        list_add(&outcome->blanks, "%s=%s", name, text);
    }
}

// Whether the question is about the row's variant. One that names none is about all.
static inline bool asks_about(const Question *question, const Row *row) {
    return !question->variants.count || list_has(&question->variants, row->variant);
}

// Those of `rows` that it is about. In curves.c.
Rows rows_asked_about(const Question *question, Rows rows);

// The case of the question's nth variant at a point, or NULL. With none named, the baseline's.
static inline const Row *case_at(const Question *question, size_t nth, size_t point) {
    const Sweep *sweep = question->sweep;
    size_t variant = nth < question->variants.count
                         ? sweep_find_variant(sweep, question->variants.items[nth])
                     : nth ? sweep->variants.count
                           : 0;
    return variant < sweep->variants.count ? sweep->points[point].cases.at[variant] : NULL;
}

// The SMs of a chip, from rows whose x is an SM's number. In parts.c.

typedef struct {
    const Row *row;
    double partition, cluster_group; // from 1; NaN if they are not known
} Sm;

typedef struct {
    Sm *at; // by partition, then by cluster group, then by number
    size_t count;
    Range values;
} Chip;

// `rows` are one curve. Borrows those that were measured.
Chip chip_of(Rows rows);

// One past the last SM that shares the first one's partition, or its cluster group too.
const Sm *end_of_partition(const Chip *chip, const Sm *first);
const Sm *end_of_cluster_group(const Chip *chip, const Sm *first);

// Holds the parts of a card that should be alike, such as its SMs, against each other. That needs
// no other card. In parts.c.

bool is_part(const Row *row);

// Adds a reason for each kind of part of which some are slow, and returns true if there is one.
// Parts that were slow only by their clock get a note.
bool describe_odd_parts(List *reasons, List *notes, Rows run);

// The plateaus of a latency curve: which level each belongs to, and where it ends. In plateaus.c.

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

// On L2's second plateau, some loads hit in a far partition, and the rest go to DRAM.
bool is_mixed_plateau(const char *level, size_t step);
Phrase step_name(const char *level, size_t step);    // "far hits and DRAM", "step 2"
Phrase plateau_name(const char *level, size_t step); // "L2", "L2, far hits and DRAM"
