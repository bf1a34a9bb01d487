// What an experiment's rows say, in sentences computed from them.
#pragma once

#include "harness/results/sweep.h"

// Both return one sentence a line, or "". The sweep is of one run. The caller frees the text.
char *finding_text(const Sweep *sweep);
char *caveat_text(const Sweep *sweep); // skipped, failed, flagged and refuted cases

// The parts of a finding. Each writes whole lines, or nothing if it does not apply.
void describe_winners(FILE *out, const Sweep *sweep); // and each variant against its counterpart
void describe_payback(FILE *out, const Sweep *sweep);

// " (sectors a request: 4.0 against 32)", or "" if the counters do not tell the two apart.
Phrase name_cause(const Row *row, const Row *other);
