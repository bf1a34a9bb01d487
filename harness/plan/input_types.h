// The type in which an experiment gets a user's numbers.
#pragma once

#include "harness/data/wording.h"
#include "harness/plan/plan.h"

// Finds out what each type would do to the inputs, which have been read. Those with one type axis
// count together: a query that rounds to a key has another answer.
void survey_types(Inputs *inputs);

// Leaves the axis's default values if they keep the numbers distinct. Otherwise the default becomes
// the narrowest of its types that does, or else the widest that can hold them.
void choose_type(MbAxis *axis, const Input *input);

Phrase describe_merging(const Input *input, NumberType type);

// The analysis, with sentences that name the type and what it merges. Without an axis, the numbers
// are doubles. The caller frees it.
char *add_type_findings(const char *analysis, const MbAxis *axis, const Input *input);
