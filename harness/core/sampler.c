#include "harness/core/sampler.h"

#include "harness/support/clock.h"

#include <stdlib.h>

// --- How many ---

enum { FEWEST_SAMPLES = 3, LONG_SAMPLES = 4, USUAL_SAMPLES = 6, SAMPLES_PER_TURN = 3 };
enum { MOST_LAUNCHES = 128 };
// Enough for a quick run, and for a host whose speed differs far more from one run to the next.
enum { ROUGH_SAMPLES = 12 };
static const double LONG_SAMPLE_US = 1000;
// Half the width of the interval, as a share of the median.
static const double TIGHT = 0.005;
static const double NOISY = 0.02;

int launches_per_sample(double launch_us, double sample_us) {
    return (int)fmax(1, fmin(MOST_LAUNCHES, ceil(sample_us / launch_us)));
}

Estimate samples_estimate(const Samples *samples) {
    Samples sorted = *samples;
    Estimate estimate = estimate_median(sorted.values, sorted.count);
    for (size_t i = 0; samples->placements && i < samples->count; i++) {
        estimate.low = fmin(estimate.low, samples->values[i]);
        estimate.high = fmax(estimate.high, samples->values[i]);
    }
    return estimate;
}

static bool is_wider_than(Estimate estimate, double share) {
    return (estimate.high - estimate.low) / 2 > share * estimate.median;
}

bool samples_agree(const Samples *samples, double share) {
    return !is_wider_than(samples_estimate(samples), share);
}

bool estimate_is_noisy(Estimate estimate) {
    return is_wider_than(estimate, NOISY);
}

// A slow launch may have had all the time to itself.
static bool are_exhausted(const Samples *samples, double seconds_allowed) {
    if (samples->placements) {
        return samples->count >= samples->placements;
    }
    bool is_rough = samples->are_host_bound || samples->are_quick;
    return samples->count >= (is_rough ? ROUGH_SAMPLES : MAX_SAMPLES) ||
           (samples->count >= FEWEST_SAMPLES && samples->seconds_spent > seconds_allowed);
}

bool samples_want_more(const Samples *samples, double seconds_spent, double seconds_allowed) {
    if (are_exhausted(samples, seconds_allowed)) {
        return false;
    }
    bool has_time = seconds_spent < seconds_allowed;
    if (samples->are_quick && !samples->placements && samples->count >= FEWEST_SAMPLES) {
        return samples->count < USUAL_SAMPLES ? !samples_agree(samples, TIGHT)
                                              : has_time && !samples_agree(samples, NOISY);
    }
    if (samples->placements || samples->count < LONG_SAMPLES) {
        return true;
    }
    if (samples->count < USUAL_SAMPLES) {
        return samples->timed_us < LONG_SAMPLE_US * (double)samples->count ||
               !samples_agree(samples, TIGHT / 2);
    }
    return has_time && !samples_agree(samples, TIGHT);
}

// --- The state that a launch finds ---

static void call(void (*hook)(void *user), const Subject *subject) {
    if (hook) {
        hook(subject->launch.user);
    }
}

static void launch_nth(const Subject *subject, size_t n, MbStream stream) {
    const MbLaunch *launch = &subject->launch;
    launch->launch(launch->rotation_count ? launch->rotation[n % launch->rotation_count]
                                          : launch->user,
                   stream);
}

static void run_prepare(MbMeter *meter, const Subject *subject) {
    if (subject->launch.prepare) {
        subject->launch.prepare(subject->launch.user, meter->stream);
    }
}

// Streaming accesses hit on lines that they would never bring into L2, so no number of a subject's
// own launches removes what another has left there.
static void begin_turn(MbMeter *meter, const Subject *subject) {
    call(subject->begin_turn, subject);
    if (subject->launch.caches != MB_CACHES_COLD) {
        meter_flush_l2(meter);
    }
}

// A launch that gives its own value may be long and still touch little, as a chase does.
static bool warms_itself(const Subject *subject) {
    return subject->launch_us >= SELF_WARMING_US && !subject->read_value;
}

static void set_caches(MbMeter *meter, const Subject *subject) {
    run_prepare(meter, subject);
    if (subject->launch.caches == MB_CACHES_COLD) {
        meter_flush_l2(meter);
    } else if (subject->launch.caches == MB_CACHES_WARM && !warms_itself(subject)) {
        launch_nth(subject, subject->launch.rotation_count - 1, meter->stream);
        if (subject->is_single) {
            call(subject->restore, subject);
            run_prepare(meter, subject);
        }
    }
}

// --- Timing ---

void queue_launches(const void *sampler, MbStream stream) {
    const Sampler *own = sampler;
    for (int i = 0; i < own->launches; i++) {
        launch_nth(&own->subject, (size_t)i, stream);
    }
}

void sampler_queue(MbMeter *meter, const Sampler *sampler) {
    if (sampler->graph) {
        meter_replay(meter, sampler->graph);
    } else {
        queue_launches(sampler, meter->stream);
    }
}

bool sampler_is_unjoined(const Sampler *sampler) {
    return sampler->unjoined_timings >= 3;
}

static Timing time_launches(MbMeter *meter, Sampler *sampler, bool only_one) {
    meter_start_timer(meter, !sampler->subject.is_host_bound && !sampler->subject.read_value);
    if (only_one) {
        launch_nth(&sampler->subject, 0, meter->stream);
    } else {
        sampler_queue(meter, sampler);
    }
    Timing timing = meter_stop_timer(meter);
    if (!sampler_is_unjoined(sampler)) {
        sampler->unjoined_timings = timing.is_unjoined ? sampler->unjoined_timings + 1 : 0;
    }
    return timing;
}

Timing sampler_time_one(MbMeter *meter, Sampler *sampler) {
    return time_launches(meter, sampler, true);
}

// The launch that warms the caches also shows how many launches a sample needs. A short one is
// timed again, as cold caches may have been most of its time.
static Timing calibrate(MbMeter *meter, Sampler *sampler) {
    Subject *subject = &sampler->subject;
    run_prepare(meter, subject);
    Timing timing = sampler_time_one(meter, sampler);
    if (timing.microseconds < sampler->sample_us) {
        timing = sampler_time_one(meter, sampler);
    }
    call(subject->restore, subject);
    subject->launch_us = timing.microseconds;
    sampler->launches = launches_per_sample(timing.microseconds, sampler->sample_us);
    if (subject->is_captured && sampler->launches > 1 && !timing.is_unjoined) {
        sampler->graph = meter_capture(meter, queue_launches, sampler, false);
    }
    return timing;
}

static void settle(MbMeter *meter, Sampler *sampler, double value) {
    const Subject *subject = &sampler->subject;
    sampler->has_ended = subject->settle ? !subject->settle(subject->launch.user, value)
                                         : meter_wait(meter) != MB_OK;
}

static void add_sample(Sampler *sampler, Timing timing, double value, double began) {
    Samples *samples = &sampler->samples;
    sampler->gate_timeouts += timing.gate_timed_out;
    samples->placements = sampler->subject.placements;
    samples->are_host_bound = sampler->subject.is_host_bound;
    samples->are_quick = sampler->subject.is_quick;
    samples->values[samples->count++] = value;
    samples->timed_us += timing.microseconds;
    samples->seconds_spent += seconds_now() - began;
}

static void place(const Subject *subject, size_t sample) {
    if (subject->placements) {
        *subject->placement = (unsigned)(sample % subject->placements);
    }
}

void sampler_take(MbMeter *meter, Sampler *sampler, bool follows_own) {
    Subject *subject = &sampler->subject;
    bool can_repeat =
        subject->launch.caches == MB_CACHES_WARM && !subject->read_value && !subject->is_single;
    if (!follows_own) {
        begin_turn(meter, subject);
    }
    follows_own &= !subject->launch.prepare || subject->does_prepare_last;
    double began = seconds_now();
    if (can_repeat && !sampler->launches) {
        Timing timing = calibrate(meter, sampler);
        bool is_sample = timing.microseconds >= sampler->self_warming_us;
        if (is_sample) {
            add_sample(sampler, timing, timing.microseconds, began);
        }
        settle(meter, sampler, timing.microseconds);
        if (is_sample || sampler->has_ended) {
            return;
        }
        follows_own = true; // as after `prepare` and an untimed launch
    }
    sampler->launches = sampler->launches ? sampler->launches : 1;
    place(subject, sampler->samples.count);
    if (!can_repeat || !follows_own || subject->restore || subject->placements) {
        set_caches(meter, subject);
    }
    Timing timing = time_launches(meter, sampler, false);
    subject->launch_us = timing.microseconds / sampler->launches;
    double value =
        subject->read_value ? subject->read_value(subject->launch.user) : subject->launch_us;
    call(subject->restore, subject);
    place(subject, 0);
    add_sample(sampler, timing, value, began);
    settle(meter, sampler, value);
}

// The samples of a turn share one launch that warms the caches.
void sample_in_turns(MbMeter *meter, Sampler *samplers, size_t count, double seconds) {
    double began = seconds_now();
    for (bool has_sampled = true; has_sampled;) {
        has_sampled = false;
        for (Sampler *sampler = samplers; sampler < samplers + count; sampler++) {
            for (int i = 0; i < SAMPLES_PER_TURN && !sampler->has_ended && !meter->stopped_by &&
                            samples_want_more(&sampler->samples, seconds_now() - began, seconds);
                 i++) {
                sampler_take(meter, sampler, i > 0);
                has_sampled = true;
            }
        }
    }
}

// --- Counting ---

typedef struct {
    MbMeter *meter;
    const Subject *subjects;
} Counting;

static void prepare_counted(void *context, size_t index) {
    const Counting *counting = context;
    begin_turn(counting->meter, &counting->subjects[index]);
    set_caches(counting->meter, &counting->subjects[index]);
}

static void launch_counted(void *context, size_t index) {
    const Counting *counting = context;
    launch_nth(&counting->subjects[index], 0, counting->meter->stream);
}

static void restore_counted(void *context, size_t index) {
    const Subject *subject = &((const Counting *)context)->subjects[index];
    call(subject->restore, subject);
}

// A chip may list a metric that it cannot count beside the others, such as pcie__read_bytes.sum,
// and CUPTI does not say which. So ever more of the names are tried. Returns the position of the
// first that fails, or their count.
static size_t find_refused(MbMeter *meter, Names names, CountedLaunches launches, double *values) {
    Names tried = {names.items, 1};
    launches.count = 1;
    while (tried.count <= names.count &&
           profiler_collect(meter, tried, &launches, values) == MB_OK) {
        tried.count++;
    }
    return tried.count - 1;
}

MbStatus count_subjects(MbMeter *meter, const Subject *subjects, size_t count, Names names,
                        bool *is_refused, double *values) {
    Counting counting = {meter, subjects};
    CountedLaunches launches = {count, &counting, prepare_counted, launch_counted, restore_counted};
    const char **asked = calloc(names.count, sizeof *asked);
    MbStatus status = MB_NO_MEMORY;
    while (asked) {
        for (size_t i = 0; i < names.count; i++) {
            asked[i] = is_refused[i] ? "" : names.items[i]; // which no chip has
        }
        status = profiler_collect(meter, (Names){asked, names.count}, &launches, values);
        Problem cause = meter->problem;
        size_t refused = status == MB_NO_COUNTERS
                             ? find_refused(meter, (Names){asked, names.count}, launches, values)
                             : 0;
        meter->problem = cause;
        // If even the first fails, the machine is the cause.
        if (refused == 0 || refused == names.count) {
            break;
        }
        is_refused[refused] = true;
    }
    free(asked);
    return status;
}
