#include "harness/suite/point.h"

#include "harness/core/device.h"
#include "harness/suite/case.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"

#include <math.h>
#include <stdlib.h>

ActivePoint *active_point_create(SharedState *shared, const Plan *plan, const PlannedPoint *planned,
                                 uint32_t seed) {
    const MbExperiment *experiment = planned->experiment;
    ActivePoint *point = allocate_zeroed(1, sizeof *point + planned->case_count * sizeof(MbCase));
    point->shared = shared;
    point->planned = planned;
    point->case_count = planned->case_count;
    point->data = (PointData){
        .experiment = experiment,
        .device = &shared->device,
        .inputs = &plan->inputs,
        .axis = planned->axis,
        .seed = seed,
        .is_quick = plan->is_quick,
        .state = allocate_zeroed(1, experiment->state_bytes + 1),
        .allocations = allocations_begin(&shared->device),
        .heartbeat = &shared->heartbeat,
    };
    for (size_t i = 0; i < planned->case_count; i++) {
        point->cases[i] = (MbCase){
            .point = &point->data,
            .measurement = &shared->measurements[planned->first_case + i],
            .active = point,
            .variant = (int)planned->variants[i],
            .state = allocate_zeroed(1, experiment->case_state_bytes + 1),
        };
        if (case_is_open(&point->cases[i])) {
            measurement_reset(point->cases[i].measurement);
        }
    }
    return point;
}

// So that a flush evicts its lines. Of a large buffer, L2 can keep too little to help a rival, but
// enough to hinder another point. Beyond 2 GiB, a reset would take milliseconds.
static void stop_persisting(const PointData *point, bool is_leaving) {
    for (size_t i = 0; i < point->guarded_count; i++) {
        Buffer buffer = point->guarded[i];
        bool matters = is_leaving ? buffer.bytes <= 2 * MB_GIB
                                  : !mb_is_far_beyond_l2(point->device, buffer.bytes);
        if (!buffer.on_host && matters) {
            meter_stop_persisting(gpu_meter(), buffer.memory, buffer.bytes);
        }
    }
}

static const PointData *last_to_launch;

// Lines that one point has marked to persist would leave less of L2 to the next.
static void hand_l2_to(const PointData *point) {
    if (last_to_launch && last_to_launch != point) {
        stop_persisting(last_to_launch, true);
    }
    last_to_launch = point;
}

void active_point_free(ActivePoint *point) {
    hand_l2_to(NULL);
    allocations_release(&point->data.allocations);
    FOR_EACH_CASE(c, point) {
        list_free(&c->shapes);
        free(c->outputs);
        free(c->state);
    }
    free(point->baseline.references);
    free(point->data.guarded);
    free(point->data.scratch);
    free(point->data.state);
    free(point);
}

static void work_on(ActivePoint *point, const MbCase *first, size_t count) {
    shared_state_work_on(point->shared, point->planned->first_case + (size_t)(first - point->cases),
                         count);
}

bool active_case_settle(ActivePoint *point, MbCase *c) {
    Problem error;
    GpuStatus status = gpu_finish(&error);
    if (status == GPU_LOST) {
        point->shared->cause = error;
        return false;
    }
    Allocations *allocations = &point->data.allocations;
    bool is_short = allocations->is_short || status == GPU_OUT_OF_MEMORY;
    allocations->is_short = false;
    if (is_short && point->data.has_neighbours) {
        point->is_postponed = true;
    } else if (is_short && point->may_defer) {
        c->is_deferred = true;
    } else if (is_short) {
        case_skip_for_memory(c);
    } else if (status == GPU_ERROR) {
        mb_fail(c, "%s", error.text);
    }
    return true;
}

void active_case_blame(ActivePoint *point, MbCase *c) {
    work_on(point, c, 1);
}

static void begin_turn(void *user) {
    MbCase *c = user;
    active_case_blame(c->active, c);
    hand_l2_to(c->point);
    stop_persisting(c->point, false);
}

static void prepare(void *c, MbStream stream) {
    (void)stream;
    case_prepare_sample(c);
}

static void launch(void *c, MbStream stream) {
    (void)stream; // the meter's is gpu_stream
    case_launch(c);
}

static void restore(void *c) {
    case_restore(c);
}

static double read_value(void *user) {
    MbCase *c = user;
    return c->point->experiment->read_value(c);
}

static bool settle(void *user, double value) {
    MbCase *c = user;
    c->active->is_lost = !active_case_settle(c->active, c);
    if (c->active->is_lost) {
        mb_stop(gpu_meter());
    } else if (!(value >= 0 && isfinite(value))) {
        mb_fail(c, "its value is %g, and must be a finite number from 0 up", value);
    }
    return !c->active->is_lost && case_is_open(c);
}

Subject subject_of(MbCase *c) {
    const MbExperiment *experiment = c->point->experiment;
    bool is_reset = c->point->is_timed_singly || has_output_in_place(c);
    bool is_host_bound = case_variant(c)->host_bound;
    return (Subject){
        {launch, experiment->prepare || is_reset ? prepare : NULL, c, .caches = experiment->caches},
        .begin_turn = begin_turn,
        .restore = experiment->restore ? restore : NULL,
        .read_value = experiment->read_value ? read_value : NULL,
        .settle = settle,
        .placements = c->placements,
        .placement = &c->placement,
        .is_host_bound = is_host_bound,
        .is_single = c->point->is_timed_singly,
        .does_prepare_last = experiment->does_prepare_last && !is_reset,
        .is_captured = experiment->is_timed_as_graph && !c->placements && !is_host_bound,
        .is_quick = c->point->is_quick,
        .launch_us = c->launch_us,
    };
}

bool active_case_goes_on(const ActivePoint *point, const MbCase *c) {
    return !point->is_postponed && case_is_open(c);
}

bool active_case_step(ActivePoint *point, MbCase *c, void (*step)(MbCase *c)) {
    if (!step || !active_case_goes_on(point, c)) {
        return true;
    }
    active_case_blame(point, c);
    step(c);
    return active_case_settle(point, c);
}

static void skip_if_too_old(MbCase *c) {
    const MbDevice *device = c->point->device;
    int needed = case_variant(c)->min_sm_version;
    if (device->sm_version < needed) {
        mb_skip(c, "needs compute capability %d.%d", needed / 10, needed % 10);
    } else if (device->code_version < needed) {
        mb_skip(c, "needs a build with -Dgpu_archs=%d", device->sm_version);
    }
}

// Each open case starts from what set_up_point declared.
static void inherit(MbCase *c, const MbCase *all) {
    measurement_copy(c->measurement, all->measurement);
    c->work = all->work;
    outputs_inherit(c, all);
    c->footprint_bytes = all->footprint_bytes;
    c->placements = all->placements;
    for (size_t i = 0; i < all->shapes.count; i++) {
        list_add_once(&c->shapes, all->shapes.items[i]);
    }
    if (!all->shapes.count) {
        mb_set_shapes(c, "%s", text_or(case_variant(c)->shapes, ""));
    }
}

static bool set_up_shared_inputs(ActivePoint *point) {
    Measurement measurement;
    measurement_reset(&measurement);
    MbCase all = {.point = &point->data, .measurement = &measurement, .variant = -1};
    bool any_open = false;
    FOR_EACH_CASE(c, point) {
        skip_if_too_old(c);
        any_open |= case_is_open(c);
    }
    work_on(point, point->cases, point->case_count);
    if (any_open && point->data.experiment->set_up_point) {
        point->data.experiment->set_up_point(&all);
    }
    bool alive = active_case_settle(point, &all);
    FOR_EACH_CASE(c, point) {
        if (alive && case_is_open(c)) {
            inherit(c, &all);
        }
    }
    list_free(&all.shapes);
    free(all.outputs);
    return alive;
}

bool active_point_set_up(ActivePoint *point, bool may_postpone) {
    Allocations *allocations = &point->data.allocations;
    point->data.has_neighbours = may_postpone;
    hand_l2_to(&point->data);
    if (!set_up_shared_inputs(point)) {
        return false;
    }
    size_t shared_count = allocations->count;
    point->data.scratch_count = point->data.guarded_count;
    point->data.scratch = allocate_zeroed(point->data.scratch_count, sizeof(Buffer));
    for (size_t i = 0; i < point->data.scratch_count; i++) {
        point->data.scratch[i] = point->data.guarded[i];
    }
    FOR_EACH_CASE(c, point) {
        size_t needed_before = allocations->needed_bytes;
        // Without the baseline beside it, a case that is matched against it could not be verified.
        point->may_defer =
            allocations->count > shared_count && !point->data.experiment->match_baseline.element;
        if (!active_case_step(point, c, point->data.experiment->set_up_case)) {
            return false;
        }
        if (active_case_goes_on(point, c) && !(c->work > 0 && isfinite(c->work))) {
            mb_fail(c, "its set-up declared no work: see mb_set_work");
        }
        if (!verify_first_launch(point, c)) {
            return false;
        }
        // What one variant could not have must not count against the next.
        if (allocations->needed_bytes > allocations->room_bytes) {
            allocations->needed_bytes = needed_before;
        }
    }
    point->data.has_neighbours = point->may_defer = false;
    return true;
}
