// Reads an experiment's `analysis`: a line for each finding, and below it the wording of its
// outcomes. docs/analysis.md has the form.
#pragma once

#include "harness/answers/analyses.h"

// For an experiment that declares none.
const char *usual_analysis(const Row *row);

typedef enum {
    PLACE_ANSWER, // a sentence of the answer
    PLACE_ELSE,   // stands in if the finding before it gave nothing
    PLACE_DETAIL,
    PLACE_NOTE,     // ends the answer, but does not answer the question
    PLACE_MAP,      // says nothing, and only gives its parameter
    PLACE_ADVICE,   // its wording is the verdict on the old advice
    PLACE_HEADLINE, // likewise, for the top of the page
} Placement;

typedef enum { NO_VERDICT, ADVICE_HOLDS, ADVICE_NO_LONGER, ADVICE_DEPENDS } AdviceVerdict;

extern const struct VerdictNames { const char *key, *words; } advice_verdicts[ADVICE_DEPENDS + 1];

AdviceVerdict find_verdict(const char *key); // NO_VERDICT if it is none

// Of several claims, or of several cards: it depends, unless they all come out alike.
AdviceVerdict combine_verdicts(AdviceVerdict a, AdviceVerdict b);

typedef struct {
    Placement placement;
    const Analysis *analysis;
    Question question;     // but for its sweep
    const char *parameter; // after `as`, or NULL
    List filters;          // each "AXIS=V,V"
    List wording;          // each "OUTCOME,OUTCOME: TEXT"
    List words;            // that the question borrows
} Finding;

typedef struct {
    Finding *at;
    size_t count;
} Script;

// Lines end in a line feed or a |. On a problem, the findings before it are whole.
bool script_parse(Script *script, const char *text, Problem *problem);

bool script_gives_parameters(const Script *script);

// An experiment's `chart`: [bars] VARIANT... [of FIGURE] [where AXIS=V,V...]
typedef struct {
    bool bars;
    Finding finding; // with no analysis
} ChartChoice;

ChartChoice chart_choice_parse(const char *text);

// What an experiment declares, and so what its analysis may name.
typedef struct {
    List variants, axes, figures;
} Vocabulary;

// Whether the text, which may be NULL, parses and names only what there is.
bool script_check(const char *text, const Vocabulary *vocabulary, Problem *problem);
bool chart_choice_check(const char *text, const Vocabulary *vocabulary, Problem *problem);

// The text of a line of wording if it is for this outcome, or NULL.
const char *wording_for(const char *line, const char *outcome);

// Fills the blanks of an outcome's wording.

// What {OWNER:NAME} can say of a case, besides its columns and figures.
#define CASE_BLANKS "name at number"

typedef struct {
    Phrase owner; // a, b or a variant; "" for a blank of the analysis itself
    Phrase name;
} Blank;

// NULL if a blank cannot be filled, unless that is within [brackets], which are then left out.
char *write_sentence(const char *wording, const Sweep *sweep, const Outcome *outcome);

// Applies one finding of a script to an experiment's rows.

typedef struct {
    Rows rows; // those that pass the finding's filters
    Sweep sweep;
    Outcome outcome;
} Decision;

// Rising x with the baseline first, so that no decision depends on how a file is sorted.
Rows rows_in_standard_order(Rows rows);

// Borrows `rows`, which are in standard order.
Decision finding_decide(const Finding *finding, Rows rows);
