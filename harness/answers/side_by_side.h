// One experiment's answers on several cards, as one.
#pragma once

#include "harness/answers/answer.h"

typedef struct {
    Answer *answers; // one for each label, in their order
    size_t count;
    bool differ;  // in an outcome or a verdict, and not only in figures
    char *merged; // the answer with each card's figures, as "3208 (4694) GB/s". NULL if the words
                  // differ
    AdviceVerdict verdict; // that of all of them, or else ADVICE_DEPENDS
} SideBySide;

SideBySide side_by_side(Rows experiment);

// The figures of all cards but the first stand in parentheses.
static inline const char *before_figure(size_t card) {
    return card == 0 ? "" : card == 1 ? " (" : ", ";
}

// " Figures in parentheses are those of H200.", or "" for one series.
const char *explain_parentheses(Groups series);

// The texts as one, or NULL if they differ in more than their figures.
char *merge_figures(const char *const *texts, size_t count);
