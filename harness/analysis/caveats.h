// What a reader must know before trusting an answer.
#pragma once

#include "harness/analysis/sweep.h"

// A line for each kind of skipped, failed, refuted or flagged case. The caller frees the list.
List list_caveats(const Sweep *sweep);

// Sentences that name the variants that failed, were too fast or are unverified, and say why. The
// caller frees the list.
List list_exclusions(const Sweep *sweep);

// The gravest caveats in one line, for where an answer stands alone. "" if there are none.
Phrase name_doubt(Rows rows);
