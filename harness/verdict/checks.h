// The checks that a verdict is made from.
#pragma once

#include "harness/answers/comparison.h"
#include "harness/results/rows.h"
#include "harness/support/memory.h"

// How a card is built and set up, as far as its rows say. In machine.c.

// `head`, with the link that the run mostly had. Its `level` is the kind of that link.
Row machine_of(const Row *head, Rows run);

// What most of the machines have.
Row usual_machine(Rows machines);

// `others` names where `usual` came from, as "the baseline".
void note_differences(List *notes, const Row *machine, const Row *usual, const char *others);

// Judges what NVML reported about a card. `machine` is from machine_of. In machine.c.

// Adds a reason for each fault, and returns true if there is one. What only deserves a look gets a
// note.
bool describe_card_status(List *reasons, List *notes, const Row *machine);

// Names what NVML did not say.
void note_unknown_status(List *notes, const Row *machine);

// Holds a run against its own hardware's limits, which finds a fault that all cards share. In
// limits.c.

// What every sound card reaches of DRAM's peak, with room for the 20% that ECC costs on GDDR.
#define LOWEST_DRAM_SHARE 0.6

// Its best share of DRAM's peak, or NaN.
double best_dram_share(Rows run);

// Each adds a reason and returns true if the card is too slow.
bool describe_slow_dram(List *reasons, Rows run);
bool describe_hardware_slowdown(List *reasons, Rows run);
bool describe_slow_clock(List *reasons, List *notes, Rows run); // milder throttling is a note

// Holds each region of memory against DRAM's peak, and with `is_health` each other case too.
bool describe_slow_dram_cases(List *reasons, Rows run, bool is_health);

typedef enum { LINK_SOUND, LINK_SLOW, LINK_UNJUDGED } LinkFinding;

// Adds a reason for each slow direction. The link is sound only if both were judged. With
// `needs_maximum`, the limit is that of the best link that `machine` can have.
LinkFinding describe_link(List *reasons, List *notes, Rows run, const Row *machine,
                          bool needs_maximum);

// Finds the groups of cases in which a card is slower than its standard. In slowness.c.

// A copy of the pair's row, whose `value` is its share of the standard's speed.
Row relative_speed(Pair pair);

// `speeds` come from relative_speed. Adds a reason for each slow group, and returns true if there
// is one. A host link that is only somewhat slow gets a note. `judges_singly` is for runs of so
// few cases that each must count.
bool describe_slowness(List *reasons, List *notes, Rows speeds, double tolerance,
                       bool judges_singly);
