// The one sampler: how launches make a sample, and samples a figure.
#pragma once

#include "harness/core/meter.h"
#include "harness/support/statistics.h"

enum {
    MAX_SAMPLES = 64,
    SAMPLE_US = 400,        // so that the events' own cost is small
    SELF_WARMING_US = 3000, // a launch this long spends under 1% of its time filling the caches
};

// A launch, with all that the suite or mb_time says about how to run it. The hooks get its `user`,
// and may be NULL.
typedef struct {
    MbLaunch launch;
    void (*begin_turn)(void *user);   // before anything of its own, after that of another
    void (*restore)(void *user);      // after each `prepare`, once its launches are done
    double (*read_value)(void *user); // a sample's value, in place of its time
    // After each timing: takes any error, and says whether to go on. By default the meter waits.
    bool (*settle)(void *user, double value);
    unsigned placements, *placement; // if not 0, each sample has its own, and sets it here
    bool is_host_bound;              // it is timed with no gate
    bool is_single;                  // each timed launch follows a `prepare`, even on warm caches
    bool does_prepare_last;
    bool is_captured; // in the meter's stream, when the length of a sample is known
    bool is_quick;
    double launch_us; // roughly, once known
} Subject;

typedef struct {
    double values[MAX_SAMPLES];
    size_t count;
    double seconds_spent;
    double timed_us;   // of all of them
    size_t placements; // if not 0, there is one sample of each, and their range is the interval
    bool are_host_bound, are_quick;
} Samples;

// Begins with only the first three set. The owner releases `graph`.
typedef struct {
    Subject subject;
    double sample_us;       // how long a sample should be, where launches can be repeated
    double self_warming_us; // a launch so long is a sample even if it began on cold caches
    int launches;           // in one sample; 0 before the first
    void *graph;            // of those launches, or NULL if they are queued one by one
    Samples samples;
    size_t gate_timeouts;
    int unjoined_timings; // in a row. One or two may be due to another process
    bool has_ended;       // `settle` said so
} Sampler;

bool sampler_is_unjoined(const Sampler *sampler);

// Queues the launches of one sample, and not its graph.
void queue_launches(const void *sampler, MbStream stream);
void sampler_queue(MbMeter *meter, const Sampler *sampler); // the graph, if it has one
Timing sampler_time_one(MbMeter *meter, Sampler *sampler);

// If the GPU's last work was this sampler's last sample, say so with `follows_own`: warm caches
// then need no untimed launch.
void sampler_take(MbMeter *meter, Sampler *sampler, bool follows_own);

// Until each has enough samples, or for about so long.
void sample_in_turns(MbMeter *meter, Sampler *samplers, size_t count, double seconds);

// As mb_count. A metric that CUPTI refuses gets NaN, and is marked in `is_refused`. Those that are
// marked already are left out.
MbStatus count_subjects(MbMeter *meter, const Subject *subjects, size_t count, Names names,
                        bool *is_refused, double *values);

// Enough to fill the sample, and few enough to queue behind the gate.
int launches_per_sample(double launch_us, double sample_us);

// True until the median's interval is tight, or the time is spent. A quick run makes do with three
// samples that agree closely, or six that are not noisy.
bool samples_want_more(const Samples *samples, double seconds_spent, double seconds_allowed);

// Whether the interval reaches no further than that share of the median, on average over its ends.
bool samples_agree(const Samples *samples, double share);

Estimate samples_estimate(const Samples *samples);
bool estimate_is_noisy(Estimate estimate);
