// Chooses rows by the values of their axes, as `where` does in an analysis or a chart.
#pragma once

#include "harness/data/rows.h"
#include "harness/support/list.h"

// Each filter is "AXIS=V,V", and a row must pass all. The caller frees `at`.
Rows rows_passing(Rows rows, const List *filters);
