// What timing asks of a GPU. cuda/meter.c implements it; the tests link a fake instead.
// Work goes to the meter's stream, and errors wait for meter_wait.
#pragma once

#include "harness/core/survey.h"
#include "harness/support/text.h"

struct MbMeter {
    MbStream stream;
    MbGpu gpu;
    Problem problem;
    MbStatus stopped_by;   // unless MB_OK, nothing more is launched in this call
    bool sees_all_streams; // the timer holds them back, and waits for them
    bool owns_device;      // nothing else in the process uses it
    double gate_seconds;   // after which a closed gate opens by itself
    double wiped_at;       // when freed memory will no longer take bandwidth, as seconds_now counts
    struct Cuda *cuda;
    struct Profiler *profiler; // NULL until something is counted
};

// As mb_open, for a process in which nothing else uses the GPU. It takes all its memory at once.
MbStatus meter_open_as_owner(MbStream stream, MbMeter **meter);

MbStream legacy_stream(void);
MbStatus meter_begin(MbMeter *meter);
void meter_end(MbMeter *meter);

// At the start of a call of the caller's. Errors from before it are not the meter's. False if
// other streams have work.
bool meter_enter(MbMeter *meter);
MbStatus meter_wait(MbMeter *meter);

void meter_flush_l2(MbMeter *meter);
void meter_stop_persisting(MbMeter *meter, void *memory, size_t bytes); // so that a flush evicts it

// The driver wipes freed memory in the background, and the timer waits for that.
void meter_note_freed(MbMeter *meter, size_t bytes);
void meter_await_wipe(const MbMeter *meter);

// Holds back the meter's stream alone. Opening says whether it was held all that time.
void meter_close_gate(MbMeter *meter);
bool meter_open_gate(MbMeter *meter);

// With `gated`, the GPU waits until the timer is stopped, so that the cost of launching is not
// timed.
void meter_start_timer(MbMeter *meter, bool gated);

typedef struct {
    double microseconds;
    bool gate_timed_out;
    bool is_unjoined; // the meter's stream did not wait for the gated work
    bool is_empty;    // it had no gated work
} Timing;

Timing meter_stop_timer(MbMeter *meter);

// What `queue` puts on the stream that it is given, which does not run. NULL if that is nothing, or
// cannot be captured. Only with `in_own_stream` is that no error.
void *meter_capture(MbMeter *meter, void (*queue)(const void *context, MbStream stream),
                    const void *context, bool in_own_stream);
void meter_replay(MbMeter *meter, void *graph);
void release_graph(void *graph);

typedef struct {
    double clock_mhz;
    double lost_share; // of the probe's time, in which the GPU was running something else
} ClockProbe;

// A busy process gets about half of the GPU's time, and a resting desktop next to none.
#define CONTENDED_SHARE 0.2
#define LOW_CLOCK_SHARE 0.9

// Watches the SM clock for a few milliseconds.
ClockProbe meter_probe(MbMeter *meter);

void meter_write_numbers(MbMeter *meter, void *memory, MbElement element, size_t count);

// It waits for its result.
Tally meter_survey(MbMeter *meter, const Survey *survey);
void meter_copy(MbMeter *meter, void *to, const void *from, size_t bytes); // any kinds of memory

// The first hashes memory in the order of the stream. The second waits, and returns the sum of the
// hashes since it was last called.
void meter_add_fingerprint(MbMeter *meter, const void *memory, size_t bytes);
uint64_t meter_take_fingerprint(MbMeter *meter);

// In the order of the stream. NULL if it does not fit.
void *meter_allocate(MbMeter *meter, size_t bytes);
void meter_release(MbMeter *meter, void *memory, size_t bytes);

// A kernel that does nothing but move memory.
typedef struct {
    char *memory;
    size_t bytes; // a multiple of 256. A copy reads the first half and writes the second
    bool only_reads;
    unsigned vectors; // of 16 bytes, per thread: 1, 2 or 4
} PlainKernel;

MB_EXTERN_C void launch_plain_kernel(void *kernel, MbStream stream);

// --- Counters. cuda/counters.c implements these with CUPTI ---

// Each is repeated in every pass of the profiler.
typedef struct {
    size_t count;
    void *context;
    void (*prepare)(void *context, size_t index); // not counted
    void (*launch)(void *context, size_t index);
    void (*restore)(void *context, size_t index); // after the launch; not counted
} CountedLaunches;

// Counter columns or CUPTI metrics.
typedef struct {
    const char *const *items;
    size_t count;
} Names;

// One profiling session. `values` gets each launch's in a row, with NaN for those that the chip
// lacks. If it fails, the meter's problem gives cause and remedy.
MbStatus profiler_collect(MbMeter *meter, Names names, const CountedLaunches *launches,
                          double *values);
void profiler_end(MbMeter *meter);
