// What `bench check` prints.
#pragma once

#include "harness/analysis/fleet.h"

void verdicts_print(FILE *out, const Fleet *fleet);
void verdicts_write_json(FILE *out, const Fleet *fleet);
