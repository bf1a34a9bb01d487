// What a row's status, role and unit mean, and when one figure beats another.
#pragma once

#include "harness/results/rows.h"

// Two runs of one case agree this well, so a smaller difference says nothing.
#define TIE_FRACTION 0.02

bool same_text(const char *a, const char *b);

// Whether `word` is among the space-separated `words`, such as a row's flags or params.
bool has_word(const char *words, const char *word);

// The is_ functions take NULL for a case that was not run, and return false for it.
bool is_measured(const Row *row); // ok, with a value
bool is_failed(const Row *row);
bool is_skipped(const Row *row);
bool is_refuted(const Row *row);
bool is_wrong(const Row *row); // failed, or has wrong elements though its behaviour is defined
bool is_undefined(const Row *row);
bool is_reference(const Row *row);
bool is_speed(const Row *row);    // a rate or a time of defined behaviour: it can be compared
bool is_rankable(const Row *row); // a speed that may be named a winner

bool counts_wrong_elements(const Row *row);
bool is_rate(const Row *row); // more is better

// How many times as fast as `other` it is. Both must be speeds.
double speedup(const Row *row, const Row *other);

// Whether their intervals overlap, or they differ by no more than `fraction`.
bool is_tie(const Row *a, const Row *b, double fraction);

// The fastest of those that are `eligible`, or NULL.
const Row *fastest(Rows rows, bool (*eligible)(const Row *));
