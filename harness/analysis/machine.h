// How a card is built and set up, as far as its rows say.
#pragma once

#include "harness/data/rows.h"
#include "harness/support/list.h"

// `head`, with the link that the run mostly had. Its `level` is the kind of that link.
Row machine_of(const Row *head, Rows run);

// What most of the machines have.
Row usual_machine(Rows machines);

// `others` names where `usual` came from, as "the baseline".
void note_differences(List *notes, const Row *machine, const Row *usual, const char *others);
