// What one run's rows of an experiment say to its question.
#pragma once

#include "harness/answers/script.h"
#include "harness/results/rows.h"
#include "harness/support/memory.h"

#include <membench/experiment.h>

// How one finding of an answer came out.
typedef struct {
    Phrase question; // its analysis, variants, figure and filters
    const char *outcome;
    Phrase alike;       // the outcomes that share its line of wording, between commas
    const char *winner; // or ""
} FindingResult;

typedef struct {
    const Row *any; // for the experiment's name and question
    char *text;     // one or two sentences, and then which variants could not win
    FindingResult *results;
    size_t result_count;
    const Row *subject; // the case that decided its first finding, or NULL
    const Row *winner;  // of its first contest; NULL if it has none, or in a tie
    double ratio;       // of that contest's better side to the other, or NaN
    AdviceVerdict verdict;
    bool is_headline;
    List details;
    Phrase doubt;         // one line, with the gravest caveats
    List caveats;         // cases that were skipped, failed, refuted or flagged
    size_t warning_count; // the first so many caveats. The others are to be expected
} Answer;

// Borrows `rows`: at least one. Their order does not matter.
Answer answer_of(Rows rows);
// Whether a finding that both have came out differently, figures and wording aside.
bool answers_disagree(const Answer *a, const Answer *b);

// Gives the rows of each experiment the program's own analysis, advice and chart, where those are
// for the same experiment and fit the rows. They are taken from `experiments`, which ends in NULL,
// or else from the recorded runs. The rows must be the caller's own. In own_wording.c.
void use_own_wording(Groups runs, const MbExperiment *const *experiments);
