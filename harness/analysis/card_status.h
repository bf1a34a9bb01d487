// Judges what NVML reported about a card. `machine` is from machine_of.
#pragma once

#include "harness/data/row.h"
#include "harness/support/list.h"

// Adds a reason for each fault, and returns true if there is one. What only deserves a look gets a
// note.
bool describe_card_status(List *reasons, List *notes, const Row *machine);

// Names what NVML did not say.
void note_unknown_status(List *notes, const Row *machine);
