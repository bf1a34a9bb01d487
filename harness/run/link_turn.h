// Lets the workers of several GPUs time their transfers one after another, as they share the host's
// memory and often a PCIe switch.
#pragma once

#include "harness/measure/shared_state.h"

// Waits, and shows meanwhile that the worker is alive. Returns what link_turn_end needs.
double link_turn_begin(LinkTurn *turn, SharedState *shared);
void link_turn_end(LinkTurn *turn, double lease);
