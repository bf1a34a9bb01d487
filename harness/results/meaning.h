// What rows mean, and the words for them.
#pragma once

#include "harness/results/rows.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"

#include <membench/experiment.h>

#include <stdio.h>

// What a row's status, role and quantity mean, and when one figure beats another.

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

// Adds those that it lacks of the names in "NAME NAME=VALUE", such as a row's figures.
void add_names(List *names, const char *settings);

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
// too fast at one point may be wrong at the others too.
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

bool is_contended(const Row *row);
bool is_host_bound(const Row *row);  // takes NULL
bool is_undisturbed(const Row *row); // measured, and not contended, over a limit or unverified

// Which rows speak for a memory level, and its best bandwidth.

// A speed that one level served alone: "L2", not "L1+L2".
bool has_pure_level(const Row *row);

bool is_latency(const Row *row);   // cycles at a working set
bool is_bandwidth(const Row *row); // GB/s from one level

// Its GB/s, less what other levels served. A row is named after a level that served nearly all.
double served_rate(const Row *row);

// The best bandwidth among the rows of one level, or NULL.
const Row *best_bandwidth(Rows rows);

// The small phrases that tables, findings and verdicts share. In wording.c.

bool x_is_bytes(const Row *row);
ShortText format_x(const Row *row);    // 16 KiB, 4M, 22.5, or a category
Phrase name_x(const Row *row);         // 16 KiB, 4M keys, width 1001
Phrase name_case(const Row *row);      // btree at 4M keys with dist=log
Phrase caption_values(const Row *row); // "In GB/s of bytes read:", "Time per copy (us):"

// As name_x, for any text made with format_x: "1001 and 2047" gives "width 1001 and 2047".
Phrase name_xs(const Row *row, const char *xs);

// Whether a file holds all of a run. Each row has its position and the number of rows planned, so
// this needs no closing line, and does not depend on the order of the rows. In wording.c.

// `run` is all that its file holds of it. The rows must be the caller's own: this sets their
// `extent`, which then holds for any choice among them.
void mark_extent(Rows run);
void mark_extents(Groups runs);

// "the run is unfinished...", "rows were removed...", or "" for a whole run.
Phrase describe_extent(const Row *any);

// A line for each unfinished run, with `lead` before its label.
void warn_of_unfinished(FILE *warnings, const char *lead, Groups runs);

// One line that sums up some cases of a run. In wording.c.

// Adds "LABEL: 12 cases WHAT: " and a few of them by name; `label` may be "". With no cases, it
// adds nothing and returns false.
bool list_cases(List *lines, const char *label, const char *what, Rows rows);

// The same for some of a run's cases.
bool list_cases_where(List *lines, const char *label, const char *what, Rows run,
                      bool (*applies)(const Row *));
bool list_wrong_cases(List *lines, const char *label, Rows run);

// Under the run's label: its wrong cases, and the rows that its file lacks.
void warn_of_run(List *lines, Rows run);
