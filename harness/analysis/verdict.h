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
    Rows experiments;      // of each, the case with the most runs, which tells its revision
    Row machine;           // from usual_machine
    double tolerance;      // the share of its speed that a group of cases may lose
    bool is_reference;     // the cases, if there are any, are the built-in ones of this model
    bool is_of_a_part;     // the user has chosen suites or experiments
    const char *name;      // as "the baseline"
} Standard;

typedef struct {
    Verdict verdict;
    List reasons; // why it is no pass
    List notes;   // what deserves a look, but does not spoil a pass
} Judgement;

// `machine` is from machine_of. The caller frees the lists.
Judgement judge_run(Rows run, const Row *machine, const Standard *standard);
