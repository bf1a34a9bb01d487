// One run's figures, traffic and counters for an experiment, as the page's tables.
#pragma once

#include "harness/analysis/sweep.h"

#include <stdio.h>

void page_tables_write(FILE *out, const Sweep *sweep);
