// Holds a run against its own hardware's limits, which finds a fault that all cards share.
#pragma once

#include "harness/data/rows.h"
#include "harness/support/list.h"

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
