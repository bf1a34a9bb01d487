#include "bench/common/stream_shape.h"

#include "harness/measure/gpu.h"
#include "harness/measure/holdings.h"
#include "harness/support/memory.h"

#include <math.h>

static const StreamShape shapes[] = {
    {256, 1, 0}, {512, 1, 0}, {1024, 1, 0}, {256, 1, 6}, {256, 1, 4},
    {256, 2, 0}, {256, 2, 6}, {256, 2, 4},  {512, 2, 0}, {256, 4, 0},
};

// The timed launch is queued while another runs, so the host's delay is not in it.
static double best_microseconds(Case *trial, Kernel (*launch)(Case *trial)) {
    double best = INFINITY;
    for (int attempt = 0; attempt < 2; attempt++) {
        launch(trial);
        gpu_start_timer(false);
        launch(trial);
        best = fmin(best, gpu_stop_timer().microseconds);
    }
    return best;
}

void choose_stream_shape(Case *trial, StreamShape *shape, Kernel (*launch)(Case *trial)) {
    const Point *point = trial->point;
    if (!point_fits(point) || point->is_profiled ||
        !is_far_beyond_l2(point->device, trial->footprint_bytes)) {
        return;
    }
    gpu_poison(trial->output, trial->output_bytes); // a checksum is added to, so it is read
    size_t fastest = 0;
    double microseconds[COUNT_OF(shapes)];
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        *shape = shapes[i];
        microseconds[i] = best_microseconds(trial, launch);
        fastest = microseconds[i] < microseconds[fastest] ? i : fastest;
    }
    *shape = shapes[fastest];
}
