// How an experiment describes itself to the harness. docs/adding.md walks through one.
#pragma once

#include "harness/measure/device.h"
#include "harness/results/row.h"
#include "harness/support/problem.h"

#include <stdint.h>

enum { MAX_AXES = 5, MAX_VARIANTS = 8 };

// Lists of values are written as after --set: "1K,4Mi" or "log,uniform".
typedef struct {
    const char *name;
    const char *values;
    const char *quick;   // some of `values`; by default the first
    const char *choices; // if given, the only values allowed. A word stands for its position here
    size_t min, max, multiple_of;
    bool omit_default; // for an axis added later, so that earlier results still match
} Axis;

typedef enum {
    ROLE_CANDIDATE, // the first variant is the baseline
    ROLE_REFERENCE, // a yardstick, never a winner
    ROLE_UNDEFINED, // shows undefined behaviour, and is never ranked
} Role;

typedef struct {
    const char *name;
    const char *about;  // what it does differently, as a noun phrase for findings
    const char *versus; // the variant to contrast it with, if not the baseline
    const char *space;  // the memory space, if its rows belong in the memory map
    Role role;
    int min_sm_version;
    bool host_bound; // the host takes part, so it is timed without the gate
} Variant;

typedef enum {
    UNIT_GB_PER_S,     // work is bytes, read plus written
    UNIT_G_PER_S,      // work is operations
    UNIT_MICROSECONDS, // for one unit of work
    UNIT_CYCLES,       // for one unit of work, from the `figure` hook
    UNIT_PERCENT,      // from the `figure` hook
} Unit;

typedef enum {
    CACHES_WARM,     // an untimed launch comes first
    CACHES_COLD,     // L2 is flushed
    CACHES_PREPARED, // as the `prepare` hook leaves them
} Caches;

// One value for each axis, and the inputs that all variants share there.
typedef struct {
    const Device *device;
    size_t axis[MAX_AXES]; // axis[0] is x
    uint32_t seed;
    bool is_profiled; // each case is to be launched once, and no more
    void *state;      // the experiment's own: `state_bytes`, zeroed
    struct Holdings *holdings;
} Point;

// One variant at one point.
typedef struct {
    Point *point;
    void *state; // the point's
    int variant;
    Row *row;     // hooks may set work, level, max_error, index_bytes and build_us
    void *output; // poisoned with 0xFF bytes before the launch that is verified
    size_t output_bytes;
    bool output_on_host;
    size_t footprint_bytes; // if set, the harness names the memory level that served the case
    struct Measurement *measurement;
} Case;

// A __global__ function, whose registers and local bytes are reported. May be NULL.
typedef const void *Kernel;

// Hooks queue their work on the default stream and need not check CUDA calls: after each hook the
// harness waits and looks for an error. Several points are alive at once.
typedef struct {
    const char *name; // suite/experiment
    const char *question;
    int revision; // raise it when figures stop being comparable with earlier ones
    Unit unit;
    const char *work_name;
    Caches caches;
    // For launches of a few microseconds, whose gaps are steady only in a graph. Unless the variant
    // is host-bound, `launch` may then only queue work, and never wait or allocate.
    bool is_timed_as_graph;
    const char *counters; // counter columns wanted besides those that every experiment gets
    Axis axes[MAX_AXES];
    // Points off the grid, as "keys=1M order=sorted,same". Other axes take their quick values.
    const char *extra_points;   // in full and smoke runs
    const char *awkward_points; // in smoke runs: sizes at which a kernel's edges could go wrong
    Variant variants[MAX_VARIANTS];
    size_t state_bytes;

    void (*set_up)(Point *point);  // optional: allocates and fills the inputs
    void (*describe)(Case *trial); // declares work and output, or skips
    void (*prepare)(Case *trial);  // optional: restores state before each sample
    Kernel (*launch)(Case *trial); // must do the same work when repeated
    void (*verify)(Case *trial);   // fails the case if the output is wrong
    double (*figure)(Case *trial); // for cycles and percent: what the last launch reports
    void (*expect)(Case *trial, const Row *counted); // states what the counters should show
} Experiment;

void case_skip(Case *trial, const char *format, ...) PRINTF_LIKE(2);
void case_fail(Case *trial, const char *format, ...) PRINTF_LIKE(2);
