// The options of all commands. The table in options.c describes each.
#pragma once

#include "harness/render/report.h"
#include "harness/suite/measurement.h"
#include "harness/suite/plan.h"

typedef enum {
    RUN = 1 << 0,
    LIST = 1 << 1,
    DOCTOR = 1 << 2,
    REPORT = 1 << 3,
    MAP = 1 << 4,
    HEALTH = 1 << 5,
    COMPARE = 1 << 6,
    CHECK = 1 << 7,
    PATTERN = 1 << 8,
    TILE = 1 << 9,
} CommandBit;

// Begins as {0}. What a command does not take stays zero.
typedef struct {
    const char *command;
    List given; // the names of the options, in their order
    char **files;
    size_t file_count;
    bool wants_help, as_json, as_text, as_csv;

    // For measuring.
    Selection selection;
    Settings settings;
    Inputs inputs;
    bool is_quick, is_smoke;      // parsing ends by putting these into `selection`
    size_t seed, timeout_seconds; // and these into `settings`
    const char *out;              // a file, a folder or "-"
    const char *label;            // NULL: the GPU's short name
    bool anonymous;

    // For patterns and tiles.
    unsigned space, op;
    size_t bytes, count, threads, loops, row_length;
    const char *indices, *spatter;
    List accesses;
    bool predicts;

    // For reading result files.
    Choice choice;
    ReportOptions report;
    bool identifies, in_full, by_reference;
    double threshold, tolerance; // shares of 1
    const char *baseline;
    size_t expected_cards;
} Options;

// Checks each option on its own, and stops at --help. argv[0] is not read.
bool options_parse(Options *options, CommandBit command, int argc, char **argv, Problem *problem);

void options_print_help(CommandBit command);

// False if an experiment's file input has the name of an option.
bool check_input_names(Problem *problem);
