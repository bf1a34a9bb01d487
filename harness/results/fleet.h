// A verdict for every card of a fleet.
#pragma once

#include "harness/results/result_set.h"

typedef struct {
    Rows baseline;         // may be empty, or hold several models
    size_t expected_cards; // 0 if not known
    double tolerance;      // the share of its speed that a group of cases may lose
} FleetRules;

// Prints the verdicts, model by model, and a total. True if all pass and no card is missing.
bool fleet_check(FILE *out, const ResultSet *fleet, const FleetRules *rules);
