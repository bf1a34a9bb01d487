// Fills the blanks of an outcome's wording.
#pragma once

#include "harness/analysis/analyses.h"

// What {OWNER:NAME} can say of a case, besides its columns and figures.
#define CASE_BLANKS "name at number"

typedef struct {
    Phrase owner; // a, b or a variant; "" for a blank of the analysis itself
    Phrase name;
} Blank;

// `text` starts at the blank's opening brace.
Blank read_blank(const char *text);

// NULL if a blank cannot be filled, unless that is within [brackets], which are then left out.
// The caller frees the sentence.
char *write_sentence(const char *wording, const Sweep *sweep, const Outcome *outcome);
