// <membench/measure.h>. The suite is told how to time each case; here that is found out.
#include "harness/core/sampler.h"
#include "harness/support/clock.h"

#include <stdlib.h>

static const double SAMPLING_SECONDS = 0.012; // for each launch
static const double EVENTS_US = 2;            // about what they add to a launch that is timed alone
static const double USUAL_GATE_SECONDS = 0.01;

// So much data leaves too little of itself in L2 to matter.
static size_t cold_bytes(const MbMeter *meter) {
    return 4 * meter->gpu.l2_bytes;
}

static MbStatus refuse(MbMeter *meter, MbStatus status, const char *cause) {
    problem_set(&meter->problem, "%s", cause);
    return status;
}

MbStatus mb_open(MbStream stream, MbMeter **meter) {
    *meter = calloc(1, sizeof **meter);
    if (!*meter) {
        return MB_NO_MEMORY;
    }
    (*meter)->gate_seconds = USUAL_GATE_SECONDS;
    mb_set_stream(*meter, stream);
    return meter_begin(*meter);
}

MbStatus meter_open_as_owner(MbStream stream, MbMeter **meter) {
    MbStatus status = mb_open(stream, meter);
    if (status != MB_OK) {
        return status;
    }
    (*meter)->owns_device = (*meter)->sees_all_streams = true;
    meter_flush_l2(*meter);
    return meter_wait(*meter);
}

void mb_set_stream(MbMeter *meter, MbStream stream) {
    meter->stream = stream ? stream : legacy_stream();
}

const char *mb_error(const MbMeter *meter) {
    return meter ? meter->problem.text : "out of host memory";
}

void mb_close(MbMeter *meter) {
    if (meter) {
        profiler_end(meter);
        meter_end(meter);
        free(meter);
    }
}

const MbGpu *mb_gpu(const MbMeter *meter) {
    return &meter->gpu;
}

void mb_stop(MbMeter *meter) {
    if (!meter->stopped_by) {
        meter->stopped_by = refuse(meter, MB_STOPPED, "a launch has stopped it");
    }
}

size_t mb_rotation_count(const MbMeter *meter, size_t footprint_bytes) {
    return (size_t)fmin(MB_MOST_COPIES, ceil((double)cold_bytes(meter) / (double)footprint_bytes));
}

static MbStatus enter(MbMeter *meter, const MbLaunch *launches, size_t count) {
    if (!meter->gpu.sm_count) {
        return MB_NO_GPU; // mb_open has said why
    }
    for (const MbLaunch *launch = launches; launch < launches + count; launch++) {
        if (!launch->launch || (unsigned)launch->caches > MB_CACHES_PREPARED ||
            !(launch->bytes >= 0 && isfinite(launch->bytes))) {
            return refuse(meter, MB_BAD_ARGUMENT,
                          "a launch needs .launch, an MbCaches, and .bytes from 0 up");
        }
        if (launch->rotation_count &&
            (!launch->rotation || launch->rotation_count > MB_MOST_COPIES ||
             launch->caches != MB_CACHES_COLD || launch->prepare)) {
            return refuse(meter, MB_BAD_ARGUMENT,
                          "a rotation has at most 128 copies, cold caches and no .prepare");
        }
    }
    meter->gate_seconds = USUAL_GATE_SECONDS;
    meter->sees_all_streams = meter_enter(meter);
    return meter_wait(meter);
}

// --- Finding out how to time a launch ---

static double time_afresh(MbMeter *meter, Sampler *sampler, bool flushes, Timing *timing) {
    const MbLaunch *launch = &sampler->subject.launch;
    if (launch->prepare) {
        launch->prepare(launch->user, meter->stream);
    }
    if (flushes) {
        meter_flush_l2(meter);
    }
    double began = seconds_now();
    *timing = sampler_time_one(meter, sampler);
    return seconds_now() - began;
}

// The first launch may compile and load its kernels. A launch that waits for the GPU runs into the
// gate's limit, as may one that a pause of the host hits, but not twice.
static void examine(MbMeter *meter, Sampler *sampler) {
    Timing timing;
    Subject *subject = &sampler->subject;
    subject->is_host_bound = true;
    time_afresh(meter, sampler, false, &timing);
    double seconds = time_afresh(meter, sampler, false, &timing);
    meter->gate_seconds = fmax(meter->gate_seconds, fmin(USUAL_GATE_SECONDS + 4 * seconds, 1));
    subject->is_host_bound = false;
    time_afresh(meter, sampler, false, &timing);
    if (timing.gate_timed_out) {
        time_afresh(meter, sampler, false, &timing);
    }
    if (timing.gate_timed_out) {
        subject->is_host_bound = true;
        time_afresh(meter, sampler, false, &timing);
    }
    subject->launch_us = timing.microseconds;
}

// As for a launch that moves far more than L2 holds, or that hardly uses memory.
static bool is_as_slow_when_warm(MbMeter *meter, Sampler *sampler) {
    double cold_us = 0, warm_us = INFINITY;
    for (int i = 0; i < 2; i++) {
        Timing cold, warm;
        time_afresh(meter, sampler, true, &cold);
        time_afresh(meter, sampler, false, &warm);
        cold_us = i ? fmin(cold_us, cold.microseconds) : cold.microseconds;
        warm_us = fmin(warm_us, warm.microseconds);
    }
    return warm_us >= 0.99 * cold_us;
}

// Data that all copies share, such as a layer's weights, stays in L2 however many there are. The
// margin is for the launch's code, which they share too.
static bool shares_data_between_copies(MbMeter *meter, Sampler *sampler) {
    const MbLaunch *launch = &sampler->subject.launch;
    double cold_us = INFINITY, after_other_us = 0;
    for (int i = 0; i < 3 && cold_us > 1.1 * after_other_us + 1.5; i++) {
        Timing timing;
        time_afresh(meter, sampler, true, &timing);
        cold_us = fmin(cold_us, timing.microseconds);
        meter_flush_l2(meter);
        launch->launch(launch->rotation[1], meter->stream);
        time_afresh(meter, sampler, false, &timing);
        after_other_us = fmax(after_other_us, timing.microseconds);
    }
    return cold_us > 1.1 * after_other_us + 1.5;
}

// A lap may be too small to push a copy out of L2, or take too long for a sample.
static bool rotation_needs_flush(const MbMeter *meter, const Subject *subject) {
    const MbLaunch *launch = &subject->launch;
    size_t footprint = launch->footprint_bytes ? launch->footprint_bytes : (size_t)launch->bytes;
    return launch->rotation_count * footprint < cold_bytes(meter) ||
           (double)(launch->rotation_count - 1) * subject->launch_us > 5 * SAMPLE_US;
}

// Where back-to-back launches find their data cold anyway, they need no flush, and each also pays
// for the writes that the one before left in L2. A sample is then whole laps of any rotation.
static void plan_samples(Sampler *sampler, bool flushes) {
    Subject *subject = &sampler->subject;
    MbLaunch *launch = &subject->launch;
    if (launch->caches == MB_CACHES_COLD && !flushes) {
        launch->caches = MB_CACHES_WARM;
    }
    int lap = launch->rotation_count ? (int)launch->rotation_count : 1;
    int wanted = launches_per_sample(fmax(subject->launch_us - EVENTS_US, 1), SAMPLE_US);
    subject->is_single = launch->prepare;
    if (launch->caches == MB_CACHES_WARM && !launch->prepare) {
        sampler->launches = (wanted + lap - 1) / lap * lap;
    } else {
        sampler->launches = wanted < lap ? wanted : lap;
    }
}

// Work that ignores the stream that it is given would run now, and be missing from the graph. The
// trial is run, as a launch may set up something in it that later ones rely on.
static bool can_capture(MbMeter *meter, const Sampler *sampler) {
    Sampler one = {sampler->subject, .launches = 1};
    bool sees_all_streams = meter->sees_all_streams, is_captured = true;
    Timing escaped = {.gate_timed_out = true};
    meter->sees_all_streams = false;
    for (int i = 0; i < 2 && is_captured && escaped.gate_timed_out; i++) {
        meter_start_timer(meter, true);
        void *graph = meter_capture(meter, queue_launches, &one, true);
        escaped = meter_stop_timer(meter);
        is_captured = graph;
        if (graph) {
            meter_replay(meter, graph);
            release_graph(graph);
        }
    }
    meter->sees_all_streams = sees_all_streams;
    return is_captured && escaped.is_empty;
}

static void release_graphs(Sampler *samplers, size_t count) {
    for (Sampler *sampler = samplers; sampler < samplers + count; sampler++) {
        if (sampler->graph) {
            release_graph(sampler->graph);
            sampler->graph = NULL;
        }
    }
}

static bool gains_from_graph(MbMeter *meter, const Sampler *sampler) {
    meter_start_timer(meter, true);
    meter_replay(meter, sampler->graph);
    return meter_stop_timer(meter).microseconds < 0.98 * sampler->subject.launch_us;
}

// A graph saves about 1 us per kernel, so all get one or none does. Launches that wait for the GPU,
// or whose work is elsewhere, are in no contest that this would tip.
static void capture_all(MbMeter *meter, Sampler *samplers, size_t count) {
    const double many_kernels_us = 20;
    bool may_gain = false, is_prepared = false; // a `prepare` may change what is launched
    for (size_t i = 0; i < count; i++) {
        may_gain |= samplers[i].launches > 1 || samplers[i].subject.launch_us > many_kernels_us;
        is_prepared |= samplers[i].subject.is_single;
    }
    for (size_t i = 0; may_gain && !is_prepared && i < count; i++) {
        Sampler *sampler = &samplers[i];
        if (sampler->subject.is_host_bound || sampler->unjoined_timings) {
            continue;
        }
        if (!sampler->subject.launch.is_never_captured && can_capture(meter, sampler)) {
            sampler->graph = meter_capture(meter, queue_launches, sampler, true);
        }
        if (!sampler->graph) {
            release_graphs(samplers, count);
            return;
        }
        meter_replay(meter, sampler->graph); // which uploads it
        // One kernel gains nothing, and a very large copy is far slower in a graph.
        if (sampler->launches == 1 && !gains_from_graph(meter, sampler)) {
            release_graphs(sampler, 1);
        }
    }
}

// Without a graph, the host queues each sample anew behind the gate.
static void time_samplers(MbMeter *meter, Sampler *samplers, size_t count, bool as_graphs) {
    if (as_graphs) {
        capture_all(meter, samplers, count);
    }
    int most_launches = 1;
    for (size_t i = 0; i < count; i++) {
        most_launches = samplers[i].launches > most_launches ? samplers[i].launches : most_launches;
    }
    double more_seconds = (meter->gate_seconds - USUAL_GATE_SECONDS) * most_launches;
    meter->gate_seconds = fmin(USUAL_GATE_SECONDS + more_seconds, 1);
    sample_in_turns(meter, samplers, count, SAMPLING_SECONDS * (double)count);
}

// An idle GPU raises its clock within a few probes, and a capped one never does.
static unsigned wake_up(MbMeter *meter) {
    ClockProbe probe = meter_probe(meter);
    for (int i = 0; i < 4 && probe.clock_mhz < LOW_CLOCK_SHARE * meter->gpu.peak_clock_mhz; i++) {
        probe = meter_probe(meter);
    }
    return (probe.lost_share > CONTENDED_SHARE || !meter->sees_all_streams ? MB_CONTENDED : 0) |
           (probe.clock_mhz < LOW_CLOCK_SHARE * meter->gpu.peak_clock_mhz ? MB_THROTTLED : 0);
}

static MbTiming timing_of(const MbMeter *meter, const MbLaunch *launch, const Sampler *sampler) {
    Estimate estimate = samples_estimate(&sampler->samples);
    MbTiming timing = {
        estimate.median,
        estimate.low,
        estimate.high,
        .gbs = launch->bytes ? launch->bytes / estimate.median / 1000 : NAN,
        .samples = (unsigned)sampler->samples.count,
        .launches_per_sample = (unsigned)sampler->launches,
        .caches = launch->caches,
        .is_graph = sampler->graph,
        .is_rotated = sampler->subject.launch.rotation_count > 1,
        .is_flushed = sampler->subject.launch.caches == MB_CACHES_COLD,
    };
    bool is_host_bound =
        sampler->subject.is_host_bound || 2 * sampler->gate_timeouts > sampler->samples.count;
    // L2 may keep so much of what a sample writes.
    double dram_bytes = launch->bytes - (double)meter->gpu.l2_bytes / sampler->launches;
    bool is_over_limit = launch->caches == MB_CACHES_COLD &&
                         dram_bytes > 1.1 * meter->gpu.dram_peak_gbs * 1000 * timing.us;
    timing.flags =
        (estimate_is_noisy(estimate) ? MB_NOISY : 0) | (is_host_bound ? MB_HOST_BOUND : 0) |
        (sampler_is_unjoined(sampler) ? MB_UNJOINED : 0) | (is_over_limit ? MB_OVER_LIMIT : 0);
    return timing;
}

MbStatus mb_time(MbMeter *meter, const MbLaunch *launches, size_t count, MbTiming *out) {
    MbStatus status = enter(meter, launches, count);
    Sampler *samplers = status == MB_OK ? calloc(count + 1, sizeof *samplers) : NULL;
    if (!samplers) {
        return status == MB_OK ? refuse(meter, MB_NO_MEMORY, "out of host memory") : status;
    }
    unsigned conditions = wake_up(meter);
    // A flush changes what a launch pays for, so all get one or none does.
    bool flushes_each = false, flushes_laps = false;
    for (size_t i = 0; i < count && status == MB_OK; i++) {
        const MbLaunch *launch = &launches[i];
        Sampler *sampler = &samplers[i];
        *sampler = (Sampler){{*launch}, SAMPLE_US, SELF_WARMING_US};
        examine(meter, sampler);
        if (launch->rotation_count) {
            flushes_laps |= rotation_needs_flush(meter, &sampler->subject);
            flushes_each |=
                launch->rotation_count > 1 && shares_data_between_copies(meter, sampler);
        } else if (launch->caches == MB_CACHES_COLD) {
            flushes_each |= launch->prepare || !is_as_slow_when_warm(meter, sampler);
        }
        status = meter_wait(meter);
    }
    if (status == MB_OK) {
        for (Sampler *sampler = samplers; sampler < samplers + count; sampler++) {
            size_t *copies = &sampler->subject.launch.rotation_count;
            *copies = flushes_each && *copies ? 1 : *copies;
            plan_samples(sampler, flushes_each || (*copies && flushes_laps));
        }
        time_samplers(meter, samplers, count, true);
        status = meter_wait(meter);
    }
    for (size_t i = 0; i < count && status == MB_OK; i++) {
        out[i] = timing_of(meter, &launches[i], &samplers[i]);
        out[i].flags |= conditions;
    }
    release_graphs(samplers, count);
    free(samplers);
    return status;
}

// --- The floor ---

static double time_plain_kernels(MbMeter *meter, PlainKernel kernel, size_t copies,
                                 const MbTiming *like) {
    enum { SHAPES = 3 };
    PlainKernel kernels[SHAPES][MB_MOST_COPIES];
    void *rotations[SHAPES][MB_MOST_COPIES];
    Sampler samplers[SHAPES];
    for (unsigned shape = 0; shape < SHAPES; shape++) {
        for (size_t i = 0; i < copies; i++) {
            kernels[shape][i] = (PlainKernel){kernel.memory + i * kernel.bytes, kernel.bytes,
                                              kernel.only_reads, 1U << shape};
            rotations[shape][i] = &kernels[shape][i];
        }
        MbLaunch launch = {launch_plain_kernel, .bytes = (double)kernel.bytes,
                           .caches = like->caches, .rotation = rotations[shape],
                           .rotation_count = copies};
        launch_plain_kernel(kernels[shape], meter->stream); // which loads it
        samplers[shape] = (Sampler){{launch, .is_quick = true}, SAMPLE_US, SELF_WARMING_US};
        samplers[shape].subject.launch_us = sampler_time_one(meter, &samplers[shape]).microseconds;
        plan_samples(&samplers[shape],
                     like->is_flushed || (like->is_rotated &&
                                          rotation_needs_flush(meter, &samplers[shape].subject)));
        if (like->launches_per_sample == 1 && like->us < SAMPLE_US) {
            samplers[shape].launches = 1; // so that it pays for the events too
        }
    }
    time_samplers(meter, samplers, SHAPES, like->is_graph);
    double least_us = INFINITY;
    for (unsigned shape = 0; shape < SHAPES; shape++) {
        least_us = fmin(least_us, samples_estimate(&samplers[shape].samples).median);
    }
    release_graphs(samplers, SHAPES);
    return least_us;
}

MbStatus mb_time_floor(MbMeter *meter, double bytes, const MbTiming *like, double *us) {
    MbStatus status = enter(meter, NULL, 0);
    if (status != MB_OK || !(bytes >= 1 && isfinite(bytes))) {
        return status ? status : refuse(meter, MB_BAD_ARGUMENT, "a floor needs bytes from 1 up");
    }
    // Beyond this, the time grows in step with the bytes.
    double moved_bytes = fmin(bytes, 8 * (double)cold_bytes(meter));
    PlainKernel kernel = {.bytes = ((size_t)moved_bytes + 255) / 256 * 256};
    size_t copies = like->is_rotated ? mb_rotation_count(meter, kernel.bytes) : 1;
    kernel.memory = meter_allocate(meter, copies * kernel.bytes);
    if (!kernel.memory) {
        return refuse(meter, MB_NO_MEMORY, "no GPU memory is left to time a floor");
    }
    *us = bytes / moved_bytes * time_plain_kernels(meter, kernel, copies, like);
    if (like->us < 0.98 * *us) {
        kernel.only_reads = true;
        *us = fmin(*us, bytes / moved_bytes * time_plain_kernels(meter, kernel, copies, like));
    }
    meter_release(meter, kernel.memory, copies * kernel.bytes);
    return meter_wait(meter);
}

// --- Counting ---

MbStatus mb_count(MbMeter *meter, const MbLaunch *launches, size_t count, const char *names,
                  double *out) {
    enum { MOST_NAMES = 256 };
    MbStatus status = enter(meter, launches, count);
    if (status != MB_OK || !count) {
        return status;
    }
    const char *items[MOST_NAMES + 1];
    bool is_refused[MOST_NAMES] = {0};
    Names list = {items};
    char *text = strdup(names ? names : ""), *rest = text;
    while (text && list.count <= MOST_NAMES && (items[list.count] = strtok_r(rest, ", ", &rest))) {
        list.count++;
    }
    Subject *subjects = calloc(count, sizeof *subjects);
    if (!text || !subjects) {
        status = refuse(meter, MB_NO_MEMORY, "out of host memory");
    } else if (!list.count || list.count > MOST_NAMES) {
        status = refuse(meter, MB_BAD_ARGUMENT, "it takes 1 to 256 names of counters");
    } else {
        for (size_t i = 0; i < count; i++) {
            subjects[i] = (Subject){launches[i], .is_single = launches[i].prepare};
        }
        status = count_subjects(meter, subjects, count, list, is_refused, out);
    }
    free(subjects);
    free(text);
    return status;
}
