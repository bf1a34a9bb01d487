// An access pattern: an index for each access of a grid, checked, and with its predicted cost.
#pragma once

#include "harness/pattern/expression.h"
#include "harness/pattern/request.h"
#include "harness/support/memory.h"
#include "harness/table/numbers.h"

enum { USUAL_THREADS = 256, MOST_THREADS = 1024, USUAL_LOOPS = 8, MOST_LOOPS = 1024 };

// The most that any GPU gives to a block.
#define MOST_SHARED_BYTES (227 * MB_KIB)
#define MOST_ACCESSES (4 * MB_GIB)

typedef struct {
    const char *name; // of its variant
    const char *text; // as the user knows it
    Access access;
    unsigned element_bytes; // what an index counts
    Expression index;
    Expression source; // if it has steps, a store first loads its value from this index
    Grid grid;
    double work;         // the bytes that count, or 0 for those of its accesses
    double list_sectors; // per request, to load its list. NaN if unknown
    bool is_reference;

    // The rest is found by pattern_prepare.
    uint64_t span_bytes, source_span_bytes; // from address 0; up to twice what is needed
    Cost cost, source_cost;                 // the mean of its requests
    double cost_error;                      // the standard error, if the mean is that of a sample
    Request worst;
    // On chip, the requests to measure, and the share of all that each stands for.
    Request *requests;
    double *shares;
    size_t request_count;
} Pattern;

// The share by which a measured cost may differ from the prediction, and still agree with it.
static inline double cost_tolerance(const Pattern *pattern) {
    return 0.005 + 4 * pattern->cost_error / pattern->cost.actual;
}

// What one command is asked about. All is in the pool.
typedef struct {
    const char *kind; // the second part of its experiment's name
    const char *heading;
    Pattern *at;
    size_t count;
    uint32_t input_hash; // of what their names leave open, or 0
    unsigned given_loops;
    List notes;
} Patterns;

// What the user has asked for. A zero in the grid is left to the pattern.
typedef struct {
    Access access; // with the bytes of an element
    Grid grid;
} PatternOptions;

// Each of these checks every access, and on a fault names the lane and the cause.
bool patterns_of_expressions(Patterns *patterns, PatternOptions options, char *const *texts,
                             size_t count, Problem *problem);
// In recorded.c. A list gives two patterns: as it is, and sorted. Each index stands for `row`
// elements.
bool patterns_of_list(Patterns *patterns, PatternOptions options, NumberFileRequest file,
                      size_t row, Problem *problem);
bool patterns_of_spatter(Patterns *patterns, const char *path, Problem *problem);

// For those functions, and for tiles.

// A new pattern with all that the options say. It moves when the next is added.
Pattern *patterns_add(Patterns *patterns, PatternOptions options, const char *text);
bool patterns_begin(Patterns *patterns, PatternOptions options, Problem *problem);
bool pattern_prepare(Pattern *pattern, Problem *problem);

// Adds to `input_hash`, so that only runs on the same input are compared.
void patterns_hash(Patterns *patterns, const void *input, size_t bytes);

// Adds the best case of the first pattern's access, as a yardstick for its measurement.
void patterns_add_reference(Patterns *patterns);

uint64_t space_bytes(Access access); // the most that any GPU has

// "lane 3 of warp 0", and the other variables that the expression uses.
Phrase name_lane(const Expression *expression, const int64_t *variables);

// Sets the cost and the worst request, from those that `get` gives. In prediction.c.
void pattern_predict(Pattern *pattern, uint64_t request_count,
                     Request (*get)(const void *context, uint64_t number), const void *context);
