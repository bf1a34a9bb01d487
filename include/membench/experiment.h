// How an experiment describes itself to the harness, and what its hooks can ask of it.
// For C11 and CUDA C++17. docs/experiment-interface.md walks through an example.
//
// A *point* is one value of each axis, and a *case* is one variant at one point. Each case is
// verified, timed, verified again and counted, in separate launches.
#pragma once

#include <membench/measure.h>

#include <stdint.h>

// Raised when a struct below gains a field. Fields are only ever added at the end.
#define MB_INTERFACE_VERSION 4

#define MB_PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

#define MB_KIB ((size_t)1 << 10)
#define MB_MIB ((size_t)1 << 20)
#define MB_GIB ((size_t)1 << 30)
enum { MB_SECTOR_BYTES = 32, MB_WARP_THREADS = 32 };

typedef struct MbCase MbCase; // the harness's; valid during the hook that is given it
typedef const void *MbKernel; // a __global__ function

// --- The descriptor ---
// It and all that it points to must live as long as the program. Fields may be left zero unless
// they are marked as required. Lists of values are written as after --set: "1K,4Mi", "0..7"
// or "1d,2d".

// The unit that is shown with binary prefixes, as in 16 KiB.
#define MB_BYTES "bytes"

typedef struct {
    const char *name;   // required
    const char *values; // measured by default; required unless there are `categories`
    const char *label;  // for people; by default the name
    const char *unit;   // follows a value in a sentence: "keys", "degrees" or MB_BYTES
    const char *quick;  // those of `values` that --quick measures; by default the first
    // A numeric axis takes whole numbers within these limits (a `max` of 0 is none), or `choices`.
    size_t min, max, multiple_of;
    const char *choices;
    const char *categories; // makes the axis categorical: mb_axis gives a position in this list
    bool omit_default;      // for an axis added later, so that earlier results still match
} MbAxis;

// A file of numbers, which the user gives as --NAME FILE. A hash of its numbers joins the rows'
// `params`, so that only runs on the same data are compared.
typedef struct {
    const char *name;  // required
    const char *about; // one line for --help; required
    size_t max_count;  // required
    // The axis whose only value is the number of values read. With `repeats`, the experiment
    // repeats a short file, and the axis's default is only raised to that number.
    const char *count_axis;
    bool repeats;
    const char *replaces_axis; // one that says how to make up the data that the file now gives
    // Has values among f32, i32, u32, i64, u64 and f64. If its default would merge numbers, the
    // narrowest that does not is used.
    const char *type_axis;
    const char *needs; // an earlier input, without which this one is refused
    // The harness sorts the numbers, and refuses an order that suggests a count or a second block.
    bool is_sorted;
} MbInput;

typedef enum {
    MB_CANDIDATE, // the first variant is then the baseline
    MB_REFERENCE, // a yardstick, never a winner
    MB_UNDEFINED, // shows undefined behaviour, and is never ranked
} MbRole;

typedef struct {
    const char *name;  // required
    const char *about; // what it does differently, as a noun phrase
    // Launch shapes, as "threads=128,256 words=1,4; threads=1024 words=1": every combination within
    // each part. The harness verifies and tries each, and measures the fastest. List the usual one
    // first: a later one must be clearly faster to be chosen.
    const char *shapes;
    const char *versus; // the variant to contrast it with, if not the baseline
    const char *space;  // the memory space, if its reads belong in the memory map
    MbRole role;
    int min_sm_version; // 90 for compute capability 9.0
    bool host_bound;    // the host waits or works during a launch, and its time counts
} MbVariant;

// What a row's value is. The first three come from the time of a launch and from mb_set_work. The
// others come from the `read_value` hook.
typedef enum {
    MB_BANDWIDTH,  // GB/s; work is bytes
    MB_RATE,       // G/s; work is operations
    MB_TIME,       // microseconds per unit of work
    MB_LATENCY,    // cycles per unit of work
    MB_ERROR_RATE, // percent wrong. Above 0, `bench check` fails a variant of defined behaviour
    MB_SCORE,      // anything else that is not negative, with its own `unit` and `better`
} MbQuantity;

typedef enum { MB_HIGHER = 1, MB_LOWER } MbDirection;

// Cases that do the same work on different parts of the card, such as its SMs: a variant's points
// along x, or the variants of a point. A card fails if one is far slower than their median.
typedef enum { MB_ALIKE_POINTS = 1, MB_ALIKE_VARIANTS } MbAlike;

// Fills in `axes`, `inputs` or `variants` from an array.
#define MB_LIST(array)                                                                             \
    { (array), sizeof(array) / sizeof((array)[0]) }

typedef struct {
    int version;          // required: MB_INTERFACE_VERSION
    const char *name;     // required: suite/experiment
    const char *question; // required
    const char *advice;   // what people usually say, for the page to set beside the answer
    int revision;         // 1 by default; raise it when figures stop being comparable

    MbQuantity quantity;
    const char *work_name;   // what mb_set_work counts, in the plural: "lookups"
    const char *value_label; // what the value counts: "bytes read plus written", "L1 hit rate"
    const char *unit;        // for MB_SCORE only, and required there
    MbDirection better;      // likewise

    struct {
        const MbAxis *items; // required. The first is x, which tables and charts run along
        size_t count;
    } axes;
    // Points off the grid, as "keys=1M order=sorted,same; keys=1M type=f64": every combination
    // within each part. Other axes take their quick values.
    const char *extra_points;   // in full and smoke runs
    const char *awkward_points; // in smoke runs: sizes at which a kernel's edges could go wrong
    struct {
        const MbInput *items;
        size_t count;
    } inputs;
    struct {
        const MbVariant *items; // required
        size_t count;
    } variants;

    // How the rows answer the question, such as "duel tiled naive". By default, "ranking".
    // docs/analysis.md has the analyses, and how to word their outcomes.
    const char *analysis;
    // What the chart shows, if not curves of all rows: "[bars] VARIANT... [of FIGURE] [where ...]".
    const char *chart;
    const char *figures;  // the names that mb_set_figure may use, as "build_us,index_bytes"
    const char *counters; // more counter columns, and CUPTI metrics such as "lts__t_requests.sum"

    MbCaches caches; // cold ones are flushed before each launch
    // For launches of a few microseconds, whose gaps are steady only in a graph. Unless the variant
    // is host-bound, `launch` may then only queue work on its stream, and never wait or allocate.
    bool is_timed_as_graph;
    // Holds each variant's outputs against the first variant's, which then always runs. This or
    // `verify` is required.
    MbTolerance match_baseline;
    size_t state_bytes, case_state_bytes; // of mb_state and mb_case_state

    // Hooks need not check CUDA calls: after each, the harness waits and looks for an error. The
    // default stream is ordered with theirs. Several points are alive at once.

    // Makes what the variants share. What it declares, skips or fails holds for all of them.
    void (*set_up_point)(MbCase *c);
    void (*set_up_case)(MbCase *c);              // the same for one variant
    void (*prepare)(MbCase *c, MbStream stream); // restores state before each sample, untimed
    // Required. Queues the work that is timed, the same each time. Returns the kernel whose
    // registers and local memory the row should show, or NULL.
    MbKernel (*launch)(MbCase *c, MbStream stream);
    void (*verify)(MbCase *c);       // after one launch on poisoned output: fails a wrong one
    double (*read_value)(MbCase *c); // what the last launch reported; see MbQuantity
    void (*expect)(MbCase *c);       // states what the counters should show
    // Undoes what `prepare` changed in the context, such as a limit, before any other case runs.
    void (*restore)(MbCase *c);

    // What `bench health` measures, as "read write bytes=1Gi". With no variant named, all run.
    // Other axes take their quick values.
    const char *health_cases;
    MbAlike alike;
    bool runs_on_request; // only in `bench health`, or if --suite or --experiment selects it
    // No launch undoes what `prepare` did, so on warm caches one call may serve several samples.
    bool does_prepare_last;
    // The right result may be one that takes no work: zeros within the tolerance, or no change.
    bool may_write_zeros;
} MbExperiment;

// Adds an experiment to the program, after those of the files that are linked before this one.
// A mistake in it stops the program at start-up, with a message.
MB_EXTERN_C void mb_register(const MbExperiment *experiment);
#define MB_REGISTER(experiment)                                                                    \
    __attribute__((constructor)) static void mb_register_##experiment(void) {                      \
        mb_register(&(experiment));                                                                \
    }

// The whole command line. The library's main calls it, and so may one of your own. CUDA must not
// have been used before: measuring happens in a forked process.
MB_EXTERN_C int mb_main(int argc, char **argv);

// --- What a hook can ask ---

// What a GPU is and allows. Take every grid and limit from here.
typedef struct {
    char name[256];
    char uuid[48];
    char pci_address[24];
    int sm_version;   // 90 for compute capability 9.0
    int code_version; // that of the code it runs, which is older if the build left this GPU out
    int driver_version, toolkit_version; // as CUDA counts them: 13000 is 13.0
    unsigned sm_count;
    unsigned threads_per_sm;
    size_t memory_bytes;
    size_t l2_bytes;
    size_t shared_bytes_per_block; // the most that a kernel can ask for
    double peak_clock_mhz;
    double dram_peak_gbs; // NaN for a MIG slice or an integrated GPU, which share their memory
    bool has_ecc;
    bool is_mig_slice;
    bool has_watchdog; // it drives a display, and long kernels are killed
    bool can_launch_cooperatively;
    unsigned registers_per_sm;
    size_t shared_bytes_per_sm;
    bool is_integrated;  // its memory is the host's, as on a Jetson or a GB10
    bool has_inline_ecc; // ECC is on, and its check bits take bandwidth from the data, as in GDDR
    char host_link[8];   // "PCIe", "NVLink" or, for an integrated GPU, "SoC"
} MbDevice;

// So much data that what L2 keeps of it hardly matters.
static inline bool mb_is_far_beyond_l2(const MbDevice *device, size_t bytes) {
    return bytes >= 4 * device->l2_bytes;
}

MB_EXTERN_C const MbDevice *mb_device(const MbCase *c);
MB_EXTERN_C size_t mb_axis(const MbCase *c, size_t position); // in `axes`
MB_EXTERN_C int mb_variant(const MbCase *c); // its position in `variants`; -1 in set_up_point
MB_EXTERN_C uint32_t mb_seed(const MbCase *c);

// Zeroed memory of the experiment's own: one for the point, and one for each of its cases.
MB_EXTERN_C void *mb_state(const MbCase *c);
MB_EXTERN_C void *mb_case_state(const MbCase *c);

// A value of the launch shape in use. Fails the case, and gives 1, if the shape has no such name.
MB_EXTERN_C unsigned mb_shape(MbCase *c, const char *name);

// The numbers of a file input, on the host, or NULL if the user gave none. `count` may be NULL.
MB_EXTERN_C const double *mb_input(const MbCase *c, const char *name, size_t *count);
// The same numbers without rounding, in two's complement, where its `type_axis` has an integer
// type.
MB_EXTERN_C const uint64_t *mb_input_integers(const MbCase *c, const char *name);

// --- Memory, which lives as long as the point ---
// <membench/resources.h> has textures and other kinds, and <membench/random.h> random inputs.

// NULL if it does not fit, and the case is then skipped. Ask for everything before testing mb_fits,
// so that the skipped row can say how much was needed.
MB_EXTERN_C void *mb_allocate(MbCase *c, size_t bytes);
MB_EXTERN_C void *mb_allocate_pageable(MbCase *c, size_t bytes); // on the host
// Nearly all the memory that is free, once no other point holds any. Allocate all else first.
// On a card that others use, the case is skipped.
MB_EXTERN_C void *mb_allocate_rest(MbCase *c, size_t *bytes);
MB_EXTERN_C bool mb_fits(const MbCase *c);

// For other allocations on the GPU: counts `bytes` as needed, and says whether to try.
MB_EXTERN_C bool mb_claim(MbCase *c, size_t bytes);
// Takes over a resource, such as a library's handle, and returns it. NULL means it did not fit.
MB_EXTERN_C void *mb_hold(MbCase *c, void *resource, void (*release)(void *resource));

// --- What a case declares. All text is copied ---

// Required: what one launch does, in bytes for MB_BANDWIDTH.
MB_EXTERN_C void mb_set_work(MbCase *c, double work);
MB_EXTERN_C double mb_work(const MbCase *c);

// Each call adds an output, and mb_output gives the last. Before a launch that is verified, and its
// `prepare`, outputs are filled with 0xFF bytes. With `match_baseline`, one that the baseline also
// reads gets what the set-up left in it, or else seeded numbers.
MB_EXTERN_C void *mb_allocate_output(MbCase *c, size_t bytes);
MB_EXTERN_C void mb_set_output(MbCase *c, void *on_device, size_t bytes);
MB_EXTERN_C void mb_set_host_output(MbCase *c, void *on_host, size_t bytes);
MB_EXTERN_C void *mb_output(const MbCase *c);
MB_EXTERN_C size_t mb_output_bytes(const MbCase *c);

// For an output of another type than `match_baseline` names.
MB_EXTERN_C void mb_set_tolerance(MbCase *c, const void *output, MbTolerance tolerance);

// The size of the data that a launch touches. With it, the harness names the memory level that
// served the case. An experiment names a level that the harness cannot see, such as "shared".
MB_EXTERN_C void mb_set_footprint(MbCase *c, size_t bytes);
MB_EXTERN_C size_t mb_footprint(const MbCase *c);
MB_EXTERN_C void mb_set_level(MbCase *c, const char *level);

// Replaces the variant's `shapes`, where they depend on the size or the GPU.
MB_EXTERN_C void mb_set_shapes(MbCase *c, const char *format, ...) MB_PRINTF_LIKE(2);

// For a case whose speed depends on where its data lies. Each of `count` samples (at most 64) then
// has its own mb_placement, and the row's interval is their range. The worst is verified and
// counted.
MB_EXTERN_C void mb_set_placements(MbCase *c, unsigned count);
MB_EXTERN_C unsigned mb_placement(const MbCase *c);

// Records one of `figures`. A name ends in its unit: _bytes, _us or _pct.
MB_EXTERN_C void mb_set_figure(MbCase *c, const char *name, double value);

// The microseconds that the work takes which `queue` puts on the stream: for set-up costs.
MB_EXTERN_C double mb_time_us(MbCase *c, void (*queue)(MbCase *c, MbStream stream));

// For a long hook: waits for the GPU, and starts the time of --timeout anew.
MB_EXTERN_C void mb_note_progress(MbCase *c);

// --- Skipping and failing ---
// These return. The first reason is kept, and the harness calls no further hook for the case.

MB_EXTERN_C void mb_skip(MbCase *c, const char *format, ...) MB_PRINTF_LIKE(2);
MB_EXTERN_C void mb_fail(MbCase *c, const char *format, ...) MB_PRINTF_LIKE(2);

// Skips a case that does not exist on this GPU, such as an SM past its last. It leaves a row only
// if it is the experiment's first.
MB_EXTERN_C void mb_omit(MbCase *c, const char *reason);

// Skips the case if a block cannot have so much.
MB_EXTERN_C void mb_require_shared_bytes(MbCase *c, size_t bytes);

// What a check of an output found.
typedef struct {
    size_t checked;
    size_t wrong;
    size_t first_wrong;
} MbMismatches;

MB_EXTERN_C void mb_require_no_mismatch(MbCase *c, MbMismatches mismatches);

// Records `error` as the row's max_error, and fails the case if that is over `allowed`.
MB_EXTERN_C void mb_require_error_within(MbCase *c, double error, double allowed);

// --- For the `expect` hook ---
// One miss refutes the case. A figure that the chip cannot count is NaN, and decides nothing.

// For one launch: a usual counter column, one of `counters`, or `registers` or `local_bytes`.
// Any other name fails the case.
MB_EXTERN_C double mb_counter(MbCase *c, const char *name);

// `what` names the figure, as "sectors per request". The first one is shown as the row's `why`.
MB_EXTERN_C void mb_expect_between(MbCase *c, const char *what, double counted, double low,
                                   double high);
MB_EXTERN_C void mb_expect_at_least(MbCase *c, const char *what, double counted, double low);
MB_EXTERN_C void mb_expect_near(MbCase *c, const char *what, double counted, double expected,
                                double relative_tolerance);

// At least `low` if `present`, else exactly none.
MB_EXTERN_C void mb_expect_only_if(MbCase *c, bool present, const char *what, double counted,
                                   double low);

typedef enum { MB_STREAMED, MB_SCATTERED } MbAccess;

// The most that the DRAM counters may show for a launch that moves `bytes` to or from DRAM. They
// also see inline ECC, and the reads of a display.
MB_EXTERN_C double mb_most_dram_bytes(const MbCase *c, double bytes, MbAccess access);

// Where the data is far larger than L2, all of the case's bytes must have crossed the DRAM pins.
MB_EXTERN_C void mb_expect_dram_traffic(MbCase *c, size_t data_bytes);
