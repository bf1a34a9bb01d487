// Times and counts any GPU work, from a program that may already use CUDA. For C11 and C++17.
// docs/measure.md has an example and the method.
//
// A meter is a guest in your process. It uses the current context and your stream, prints nothing,
// and waits for no work but that of its launches. Use it from one thread at a time.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
#define MB_EXTERN_C extern "C"
#else
#define MB_EXTERN_C
#endif

typedef struct MbMeter MbMeter;
typedef struct CUstream_st *MbStream; // the same type as cudaStream_t

typedef enum {
    MB_OK,
    MB_BAD_ARGUMENT,
    MB_NO_GPU,
    MB_NO_MEMORY,
    MB_NO_COUNTERS,
    MB_CUDA_ERROR, // a call of the meter or of a launch failed
    MB_STOPPED,    // by mb_stop
} MbStatus;

// NULL is the legacy default stream. Unless it returns MB_NO_MEMORY, it gives a meter even when it
// fails, for mb_error and mb_close.
MB_EXTERN_C MbStatus mb_open(MbStream stream, MbMeter **meter);
MB_EXTERN_C void mb_set_stream(MbMeter *meter, MbStream stream); // of the same GPU
MB_EXTERN_C const char *mb_error(const MbMeter *meter);          // the cause of the last failure
// Frees the buffer that flushes L2, which is three times its size. As any cudaFree, this waits.
MB_EXTERN_C void mb_close(MbMeter *meter);

typedef struct {
    char name[256];
    int sm_version; // 90 for compute capability 9.0
    unsigned sm_count;
    size_t l2_bytes, memory_bytes;
    double peak_clock_mhz;
    double dram_peak_gbs; // NaN if it shares its memory
} MbGpu;

MB_EXTERN_C const MbGpu *mb_gpu(const MbMeter *meter);

// --- Timing ---

typedef enum {
    MB_CACHES_WARM,     // L2 holds what earlier launches of the same work have brought in
    MB_CACHES_COLD,     // the inputs are not in L2
    MB_CACHES_PREPARED, // as `prepare` leaves them, after a flush of other data
} MbCaches;

typedef struct {
    // Required. Queues the same work each time, on the stream that it is given. That may be a
    // stream of the meter's own, which is being captured into a graph.
    void (*launch)(void *user, MbStream stream);
    // Restores state, untimed. Each timed launch then follows one of these, and is timed alone.
    void (*prepare)(void *user, MbStream stream);
    void *user;
    double bytes; // read plus written by one launch, for `gbs`
    MbCaches caches;
    // For MB_CACHES_COLD: the launches get these in turn instead of `user`. Each stands for its own
    // copy of the data. That times short launches far better than a flush before each.
    void *const *rotation;
    size_t rotation_count;  // see mb_rotation_count
    size_t footprint_bytes; // of one copy; by default `bytes`
    bool is_never_captured; // for a launch that must not see a call fail
} MbLaunch;

enum { MB_MOST_COPIES = 128 };

// How many copies of so much data keep each other out of L2, up to MB_MOST_COPIES.
MB_EXTERN_C size_t mb_rotation_count(const MbMeter *meter, size_t footprint_bytes);

typedef enum {
    MB_NOISY = 1,       // the interval is wider than 2% to either side
    MB_HOST_BOUND = 2,  // the launch waits for the GPU, so the host's time is in the figure
    MB_UNJOINED = 4,    // it leaves work on another stream. That work is in the figure
    MB_CONTENDED = 8,   // another process, or another stream of this one, was using the GPU
    MB_THROTTLED = 16,  // the clock was under 90% of its peak
    MB_OVER_LIMIT = 32, // DRAM cannot move `bytes` in this time
} MbFlag;

typedef struct {
    double us, low_us, high_us; // of one launch: the median, and its 95% interval
    double gbs;                 // NaN without `bytes`
    unsigned flags;             // of MbFlag
    unsigned samples, launches_per_sample;
    MbCaches caches;
    bool is_graph;   // the launches of a sample were replayed as a graph
    bool is_rotated; // over copies
    bool is_flushed; // L2 was flushed before each sample
} MbTiming;

// Fills in one timing for each launch. The launches take turns, so that drift hits all alike.
MB_EXTERN_C MbStatus mb_time(MbMeter *meter, const MbLaunch *launches, size_t count, MbTiming *out);

// The time of the best plain copy that moves so many bytes, timed as `like` was. If `like` is
// faster than that, the time of a plain read.
MB_EXTERN_C MbStatus mb_time_floor(MbMeter *meter, double bytes, const MbTiming *like, double *us);

// For a `launch` or `prepare` that cannot go on. The call that runs it soon returns MB_STOPPED. If
// the launch was being captured, only the capture ends, and timing goes on without graphs.
MB_EXTERN_C void mb_stop(MbMeter *meter);

// --- Counting ---

// `names` are counter columns of docs/results.md or CUPTI metrics, between commas. `out` gets one
// value for each name of the first launch, then of the second, and so on. What this GPU cannot
// count is NaN. Each launch runs several times.
MB_EXTERN_C MbStatus mb_count(MbMeter *meter, const MbLaunch *launches, size_t count,
                              const char *names, double *out);

// --- Comparing results ---

typedef enum { MB_EXACT = 1, MB_HALF, MB_BFLOAT16, MB_FLOAT, MB_DOUBLE } MbElement;

// An element matches the expected b if it is within absolute + relative * |b| of it. MB_EXACT
// compares the bytes, whatever their type. If both are left 0, MB_HALF and MB_BFLOAT16 allow for a
// few roundings. An `absolute` that would let zeros match is lowered.
typedef struct {
    MbElement element;
    double relative, absolute;
} MbTolerance;

// As an `absolute`: `relative` times the typical size of the expected elements.
#define MB_TYPICAL (-1.0)

// Why a match with the expected result would prove nothing.
typedef enum { MB_NO_DOUBT, MB_NOT_FINITE, MB_ALL_ZERO, MB_BARELY_CHANGED } MbDoubt;

typedef struct {
    size_t different, first; // the number of elements that do not match, and the index of one
    double actual, expected; // at that index
    double largest_error;    // among those that match
    MbDoubt doubt;
} MbMatch;

typedef struct {
    const void *actual, *expected; // on the GPU
    size_t bytes;
    MbTolerance tolerance;
    bool may_be_zero; // a right result may lie within the absolute tolerance of zeros
} MbResults;

MB_EXTERN_C MbStatus mb_match(MbMeter *meter, const MbResults *results, MbMatch *out);
