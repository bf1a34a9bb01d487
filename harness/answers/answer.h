// What one run's rows of an experiment say to its question.
#pragma once

#include "harness/results/rows.h"
#include "harness/support/memory.h"

typedef struct {
    const Row *any; // for the experiment's name and question
    char *text;     // one or two sentences, and then which variants could not win
    List verdicts;  // for each finding in it, the wording that the rows chose
    List details;
    Phrase doubt; // one line, with the gravest caveats
    List caveats; // cases that were skipped, failed, refuted or flagged
} Answer;

// Borrows `rows`: at least one. Their order does not matter.
Answer answer_of(Rows rows);
// Whether both have one analysis, and a finding of it came out differently, figures aside.
bool answers_disagree(const Answer *a, const Answer *b);

void answer_free(Answer *answer);
