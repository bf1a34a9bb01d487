// Holds the parts of a card that should be alike, such as its SMs, against each other. That needs
// no other card.
#pragma once

#include "harness/data/rows.h"
#include "harness/support/list.h"

bool is_part(const Row *row);

// Adds a reason for each kind of part of which some are slow, and returns true if there is one.
// Parts that were slow only by their clock get a note.
bool describe_odd_parts(List *reasons, List *notes, Rows run);
