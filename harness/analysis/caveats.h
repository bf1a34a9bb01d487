// What a reader must know before trusting an answer.
#pragma once

#include "harness/analysis/sweep.h"

// A line for each kind of skipped, failed, refuted or flagged case. The caller frees the list.
List list_caveats(const Sweep *sweep);

// The gravest of them in one line, for where an answer stands alone. "" if there are none.
Phrase name_doubt(Rows rows);
