#include "harness/measure/live_point.h"

#include "harness/measure/gpu.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"

#include <stdlib.h>
#include <string.h>

// A launch this long spends under 1% of its time filling the caches.
static const double SELF_WARMING_US = 3000;

LivePoint *live_point_create(Ledger *ledger, const PlannedPoint *planned, uint32_t seed) {
    LivePoint *live = allocate_zeroed(1, sizeof *live);
    live->ledger = ledger;
    live->planned = planned;
    live->experiment = planned->experiment;
    live->holdings = holdings_begin(&ledger->device);
    live->point = (Point){
        .device = &ledger->device,
        .seed = seed,
        .state = allocate_zeroed(1, planned->experiment->state_bytes + 1),
        .holdings = &live->holdings,
    };
    memcpy(live->point.axis, planned->axis, sizeof planned->axis);
    for (size_t i = 0; i < planned->case_count; i++) {
        Measurement *measurement = &ledger->measurements[planned->first_case + i];
        if (measurement->stage != STAGE_FINISHED) {
            measurement_reset(measurement);
        }
        live->cases[i] = (Case){
            .point = &live->point,
            .state = live->point.state,
            .variant = planned->variants[i],
            .row = &measurement->row,
            .measurement = measurement,
        };
    }
    return live;
}

void live_point_free(LivePoint *live) {
    holdings_release(&live->holdings);
    free(live->point.state);
    free(live);
}

bool live_case_is_open(const LivePoint *live, size_t index) {
    return live->cases[index].measurement->stage != STAGE_FINISHED;
}

static void work_on(LivePoint *live, size_t first, size_t count) {
    ledger_work_on(live->ledger, live->planned->first_case + first, count);
}

static void skip_for_memory(const Holdings *holdings, Case *trial) {
    ShortText needed = format_bytes((double)holdings->needed_bytes);
    if (holdings->needed_bytes > holdings->room_bytes) {
        case_skip(trial, "needs %s of GPU memory, and %s can be had", needed.text,
                  format_bytes((double)holdings->room_bytes).text);
    } else {
        case_skip(trial, "out of memory: needs host or local memory besides %s on the GPU",
                  needed.text);
    }
}

static bool settle(LivePoint *live, size_t first, size_t count, bool may_postpone) {
    Problem error;
    GpuStatus status = gpu_finish(&error);
    if (status == GPU_LOST) {
        live->ledger->cause = error;
        return false;
    }
    bool is_short = live->holdings.is_short || status == GPU_OUT_OF_MEMORY;
    live->is_postponed = is_short && may_postpone;
    for (size_t i = first; i < first + count && !live->is_postponed; i++) {
        if (is_short) {
            skip_for_memory(&live->holdings, &live->cases[i]);
        } else if (status == GPU_ERROR) {
            case_fail(&live->cases[i], "%s", error.text);
        }
    }
    live->holdings.is_short = false;
    return true;
}

bool live_case_settle(LivePoint *live, size_t index) {
    return settle(live, index, 1, false);
}

static void restore_state(LivePoint *live, size_t index) {
    work_on(live, index, 1);
    if (live->experiment->prepare) {
        live->experiment->prepare(&live->cases[index]);
    }
}

void live_case_prepare(LivePoint *live, size_t index) {
    restore_state(live, index);
    if (live->experiment->caches == CACHES_COLD) {
        gpu_flush_l2();
    } else if (live->experiment->caches == CACHES_WARM &&
               live->launch_us[index] < SELF_WARMING_US) {
        live->experiment->launch(&live->cases[index]);
    }
}

static void skip_if_too_old(LivePoint *live, size_t index) {
    const Device *device = live->point.device;
    int needed = live->experiment->variants[live->cases[index].variant].min_sm_version;
    if (device->sm_version < needed) {
        case_skip(&live->cases[index], "needs compute capability %d.%d", needed / 10, needed % 10);
    } else if (device->code_version < needed) {
        case_skip(&live->cases[index], "needs a build with -Dgpu_archs=%d", device->sm_version);
    }
}

static void describe(LivePoint *live, size_t index) {
    live->experiment->describe(&live->cases[index]);
}

// The first launch is not gated: it loads the kernel's module, which can wait for the GPU to idle.
static void launch_on_poison(LivePoint *live, size_t index) {
    Case *trial = &live->cases[index];
    if (trial->output_on_host) {
        memset(trial->output, 0xFF, trial->output_bytes);
    } else if (trial->output) {
        gpu_poison(trial->output, trial->output_bytes);
    }
    restore_state(live, index);
    Kernel kernel = live->experiment->launch(trial);
    if (kernel) {
        gpu_describe_kernel(kernel, trial->row);
    }
}

static void verify(LivePoint *live, size_t index) {
    live->experiment->verify(&live->cases[index]);
}

bool live_point_verify(LivePoint *live, bool may_postpone) {
    size_t count = live->planned->case_count;
    bool any_open = false;
    for (size_t i = 0; i < count; i++) {
        skip_if_too_old(live, i);
        any_open |= live_case_is_open(live, i);
    }
    work_on(live, 0, count);
    if (any_open && live->experiment->set_up) {
        live->experiment->set_up(&live->point);
    }
    if (!settle(live, 0, count, may_postpone)) {
        return false;
    }

    void (*const steps[])(LivePoint *, size_t) = {describe, launch_on_poison, verify};
    for (size_t i = 0; i < count; i++) {
        size_t needed_before = live->holdings.needed_bytes;
        for (size_t step = 0; step < COUNT_OF(steps); step++) {
            if (live->is_postponed || !live_case_is_open(live, i)) {
                break;
            }
            work_on(live, i, 1);
            steps[step](live, i);
            if (!settle(live, i, 1, may_postpone)) {
                return false;
            }
        }
        // What one variant could not have must not count against the next.
        if (live->holdings.needed_bytes > live->holdings.room_bytes) {
            live->holdings.needed_bytes = needed_before;
        }
    }
    return true;
}
