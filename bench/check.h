// What `bench health` shares with `bench check`.
#pragma once

#include "bench/command.h"
#include "harness/results/packed_runs.h"

// Prints the verdicts of `bench check --reference`, and returns its exit status.
ExitStatus check_against_reference(const PackedRuns *runs, size_t expected_cards, bool as_json,
                                   Problem *problem);
