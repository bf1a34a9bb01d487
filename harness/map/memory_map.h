// The hardware as one run's rows show it: its memory map and its parameters.
#pragma once

#include "harness/answers/analyses.h"
#include "harness/support/memory.h"
#include "harness/support/steps.h"

// The parameters that experiments declare with `as NAME` in their analyses. In parameters.c.

typedef struct {
    const char *name;
    Reading reading;
    const Row *source; // the case that decided it
} NamedReading;

typedef struct {
    NamedReading *at; // by experiment, and then as declared
    size_t count;
    Rows sms; // the curve of the first whole `chip` finding, or none
} Readings;

// Borrows from the rows of one run, and does not depend on their order. Adds to `notes` why a
// parameter is absent or in doubt.
Readings readings_of(Rows run, List *notes);

const NamedReading *find_reading(const Readings *readings, const char *name); // or NULL

// Each memory space and cache level with its latency, bandwidth and capacity.

// One plateau of a level, or a level that has only a bandwidth. What was not measured is NaN.
typedef struct {
    const char *space, *level;
    size_t step; // from 0: a level may have several plateaus of latency
    double cycles, nanoseconds, gbs, limit_pct;
    Range cycles_spread, gbs_interval;
    Bracket holds;       // the working set at which latency steps up from this plateau
    Bracket level_holds; // the capacity of the whole level, on its first entry
    double partitions;   // of L2, on its first entry
    Range partitions_range;
    const Row *latency_row, *bandwidth_row; // where those figures come from, or NULL
} MapEntry;

typedef struct {
    MapEntry *at; // space by space, from the nearest level
    size_t count;
    Readings readings; // where one has the name of an entry's figure, the entry has it too
    List notes;        // what the map leaves out or could not find, and why
    List warnings;     // those of the notes that are about the run, and not about one figure
} MemoryMap;

// Borrows from the rows of one run, and does not depend on their order.
MemoryMap memory_map_of(Rows run);

// As a parameter: l1.bytes, texture.l1.bytes, constant.l1_5.bytes, shared.read_gbs
Phrase name_parameter(const MapEntry *entry, const char *figure);

// The size of shared memory or DRAM, which are no caches. Else NaN. `any` is a row of the run.
double driver_bytes(const MapEntry *entry, const Row *any);

// What stands for a bracket: the size that a search found, or else the one that is off by the least
// factor from either end.
double bracket_estimate(Bracket bracket);

Phrase format_bracket(Bracket bracket); // "24 MiB to 28 MiB", or "" if there is none

// The hardware's parameters under the names that programs read, such as l2.near_bytes. In
// parameters.c.

typedef struct {
    char *name;
    const char *unit;
    double value;
    double low, high;       // the bracket or spread; the value itself if it has none
    const char *experiment; // that measured it, or NULL for a figure of the driver's
} Parameter;

typedef struct {
    Parameter *at;
    size_t count;
} Parameters;

// What was not measured is left out. `any` is a row of the map's run. Borrows from the rows.
Parameters parameters_of(const MemoryMap *map, const Row *any);
