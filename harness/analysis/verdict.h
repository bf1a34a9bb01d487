// Whether one card performs as it should.
#pragma once

#include "harness/data/rows.h"
#include "harness/support/list.h"

typedef enum { VERDICT_PASS, VERDICT_INCOMPLETE, VERDICT_FAIL, VERDICT_COUNT } Verdict;

// What a card is held against.
typedef struct {
    Rows cases;            // from median_run, so that `samples` counts the runs behind each
    size_t runs_to_judge;  // a case with fewer runs behind it is not judged
    size_t runs_to_expect; // a case with as many must not be missing
    double pcie_width;     // NaN if unknown
    double tolerance;      // the share of its speed that a group of cases may lose
} Standard;

// The widest link that at least half of the rows have, or NaN.
double usual_pcie_width(Rows rows);

typedef struct {
    Verdict verdict;
    List reasons; // why it is no pass
    List notes;   // what was not judged, but does not spoil a pass
} Judgement;

// The caller frees the lists.
Judgement judge_run(Rows run, const Standard *standard);
