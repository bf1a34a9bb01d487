// Verdicts on one card and on a fleet.
#pragma once

#include "harness/results/meaning.h"
#include "harness/results/packed_runs.h"
#include "harness/results/rows.h"
#include "harness/support/memory.h"

// Whether one card performs as it should.

typedef enum { VERDICT_PASS, VERDICT_INCOMPLETE, VERDICT_FAIL, VERDICT_COUNT } Verdict;

// What a card is held against.
typedef struct {
    Rows cases;            // from median_run, so that `samples` counts the runs behind each
    size_t runs_to_judge;  // a case with fewer runs behind it is not judged
    size_t runs_to_expect; // a case with as many must not be missing
    Rows experiments;      // of each, the case with the most runs, which tells its revision
    Row machine;           // from usual_machine
    double tolerance;      // the share of its speed that a group of cases may lose
    bool is_reference;     // the cases, if there are any, are the built-in ones of this model
    bool is_of_a_part;     // the user has chosen suites or experiments
    const char *name;      // as "the baseline"
} Standard;

typedef struct {
    Verdict verdict;
    List reasons; // why it is no pass
    List notes;   // what deserves a look, but does not spoil a pass
} Judgement;

// `machine` is from machine_of.
Judgement judge_run(Rows run, const Row *machine, const Standard *standard);

// A verdict for every card of a fleet. In fleet.c.

typedef struct {
    Rows baseline;         // may be empty, or hold several models
    bool is_reference;     // it is the built-in one, and peers are not used
    size_t expected_cards; // 0 if not known
    double tolerance;      // the share of its speed that a group of cases may lose
} FleetRules;

typedef struct {
    const Row *any; // of the run
    Judgement judgement;
    double dram_share;   // its best share of DRAM's peak, or NaN
    size_t model_cards;  // how many cards of its model there are
    const char *basis;   // what it was held against: "the baseline", say, or ""
    bool lacks_baseline; // there is one, but not of this model
} RunVerdict;

typedef struct {
    const char *host;
    size_t cards;
} Node;

typedef struct {
    RunVerdict *runs; // model by model
    size_t run_count;
    size_t verdicts[VERDICT_COUNT];
    size_t cards, missing_cards, unreadable_files;
    Node *short_nodes; // with fewer cards than a node should have
    size_t short_node_count, cards_per_node;
} Fleet;

// Borrows from the runs.
Fleet fleet_judge(const PackedRuns *runs, const FleetRules *rules);
