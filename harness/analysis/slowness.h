// Finds the groups of cases in which a card is slower than its standard.
#pragma once

#include "harness/analysis/matching.h"
#include "harness/support/list.h"

// A copy of the pair's row, whose `value` is its share of the standard's speed.
Row relative_speed(Pair pair);

// `speeds` come from relative_speed. Adds a reason for each slow group, and returns true if there
// is one. A host link that is only somewhat slow gets a note. `judges_singly` is for runs of so
// few cases that each must count.
bool describe_slowness(List *reasons, List *notes, Rows speeds, double tolerance,
                       bool judges_singly);
