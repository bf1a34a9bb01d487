// What a row's status, role and quantity mean, and when one figure beats another.
#pragma once

#include "harness/data/rows.h"
#include "harness/support/list.h"
#include "harness/support/text.h"

#include <membench/experiment.h>

// Two runs of one case agree this well, so a smaller difference says nothing.
#define TIE_FRACTION 0.02

// The name and unit that a row has for each MbQuantity. A score brings its own unit.
typedef struct {
    const char *name, *unit;
    MbDirection better;
} Quantity;

extern const Quantity quantities[MB_SCORE + 1];

bool measures(const Row *row, MbQuantity quantity);

// Whether `word` is among the space-separated `words`, such as a row's flags or params.
bool has_word(const char *words, const char *word);

// Each "AXIS=VALUE" but x: its params, and those that are left out of them by default.
List row_settings(const Row *row);

// The is_ functions take NULL for a case that was not run, and return false for it.
bool is_measured(const Row *row); // ok, with a value
bool is_failed(const Row *row);
bool is_skipped(const Row *row);
bool is_unfinished_case(const Row *row); // at which a card's test of health stopped
bool is_refuted(const Row *row);
bool is_over_limit(const Row *row); // the work, the timing or the limit is wrong
bool is_unverified(const Row *row); // its output could not be checked
bool is_wrong(const Row *row);      // failed, or has wrong elements though its behaviour is defined
bool is_undefined(const Row *row);
bool is_reference(const Row *row);
bool is_comparable(const Row *row); // a possible speed or score, of defined behaviour
bool is_rankable(const Row *row);   // and one that may be named a winner

// The variants of one experiment that may take part in no contest: one that failed or was
// too fast at one point may be wrong at the others too. The caller frees the list.
List barred_variants(Rows experiment);

// For a row's `throttle`. The hardware does these to protect itself, and they mean a fault.
#define POWER_BRAKE "power brake"
#define THERMAL_SLOWDOWN "hardware thermal slowdown"
#define HARDWARE_SLOWDOWN "hardware slowdown"
bool is_slowed_by_hardware(const Row *row);

bool crosses_host_link(const Row *row);
double pcie_limit_gbs(const Row *row); // in one direction; NaN if unknown

// NVML gives PCIe figures also for a GPU that has another `host_link`, such as one lane of 16.
void drop_placeholder_link(Row *row, const char *host_link);

bool is_higher_better(const Row *row);

// How many times as fast or as good as `other` it is. Both must be comparable.
double speedup(const Row *row, const Row *other);

// Whether their intervals overlap, or they differ by no more than `fraction`.
bool is_tie(const Row *a, const Row *b, double fraction);

// Whether `row` is better than `rival`, and they do not tie.
bool clearly_beats(const Row *row, const Row *rival, double fraction);

// The fastest of those that are `eligible`, or NULL.
const Row *fastest(Rows rows, bool (*eligible)(const Row *));
