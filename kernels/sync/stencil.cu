#include "kernels/sync/stencil.h"

#include <membench/reference.cuh>

using namespace membench;

// Both products are exact, so this rounds just as the measured kernels' fused form does.
void compute_stencil_reference(Stencil stencil, float *expected) {
    const float *from = stencil.initial;
    for (unsigned left = stencil.steps; left > 0; left--) {
        float *to = left % 2 ? expected : stencil.scratch;
        for_each_index(stencil.elements, [=] __device__(size_t i) {
            bool is_end = i == 0 || i + 1 == stencil.elements;
            to[i] = is_end ? from[i] : (from[i - 1] + from[i + 1]) / 4 + from[i] / 2;
        });
        from = to;
    }
}
