// Linked into a copy of bench with --wrap. It runs on the real GPU, but the environment can make
// that GPU look like another, and can break a kernel.
#include "harness/core/device.h"
#include "kernels/common/copy.h"
#include "kernels/health/memory.h"
#include "kernels/health/sms.h"
#include "kernels/pattern/on_chip.h"
#include "kernels/pattern/ptx.h"
#include "kernels/texture/interpolate.h"

#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
bool __real_gpu_open(const char *choice, MbDevice *device, Problem *problem);
size_t __real_gpu_free_bytes(void);
MbKernel __real_launch_copy(void *out, const void *in, size_t bytes, StreamShape shape,
                            cudaStream_t stream);
void __real_launch_pattern_write(Region region, TestPattern pattern, MbStream stream);
MbKernel __real_launch_sm_test(SmTest test, MbStream stream);
MbKernel __real_launch_interpolation(const Job *job, const Interpolator *own, cudaStream_t stream);
char *__real_write_kernel(const Pattern *pattern, unsigned in_flight, bool only_indices,
                          int sm_version);
MbKernel __real_launch_repetition(Repetition repetition, uint32_t *checksum, MbStream stream);

static size_t setting(const char *name, size_t real) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : real;
}

bool __wrap_gpu_open(const char *choice, MbDevice *device, Problem *problem) {
    if (!__real_gpu_open(choice, device, problem)) {
        return false;
    }
    device->sm_version = (int)setting("SM_VERSION", (size_t)device->sm_version);
    device->sm_count = (unsigned)setting("SM_COUNT", device->sm_count);
    device->threads_per_sm = (unsigned)setting("THREADS_PER_SM", device->threads_per_sm);
    device->memory_bytes = setting("MEMORY_BYTES", device->memory_bytes);
    device->l2_bytes = setting("L2_BYTES", device->l2_bytes);
    device->shared_bytes_per_block = setting("SHARED_BYTES", device->shared_bytes_per_block);
    return true;
}

size_t __wrap_gpu_free_bytes(void) {
    return setting("FREE_BYTES", __real_gpu_free_bytes());
}

MbKernel __wrap_launch_copy(void *out, const void *in, size_t bytes, StreamShape shape,
                            cudaStream_t stream) {
    // Each shape is verified in turn. Once the first comes round again, the timing has begun.
    static bool has_left_first, is_late;
    static StreamShape first;
    first = first.threads ? first : shape;
    bool is_first = memcmp(&shape, &first, sizeof shape) == 0;
    is_late |= is_first && has_left_first;
    has_left_first |= !is_first;
    const char *asked = getenv("COPY_DAMAGE"), *damage = asked ? asked : "";
    if (strcmp(damage, "short") == 0 || (strcmp(damage, "late") == 0 && is_late) ||
        (strcmp(damage, "shape") == 0 && shape.threads == 512)) {
        bytes -= 16;
    } else if (strcmp(damage, "twice") == 0) {
        __real_launch_copy(out, in, bytes, shape, stream);
    } else if (strcmp(damage, "fault") == 0) {
        in = NULL;
    }
    return __real_launch_copy(out, in, bytes, shape, stream);
}

// Pattern 2 is all zeros.
void __wrap_launch_pattern_write(Region region, TestPattern pattern, MbStream stream) {
    __real_launch_pattern_write(region, pattern, stream);
    size_t bit = setting("FLIPPED_BIT", SIZE_MAX);
    if (pattern.number == 2 && bit / 8 - region.first < region.bytes) {
        cudaMemsetAsync((char *)region.memory + bit / 8, 1 << bit % 8, 1, stream);
    }
}

MbKernel __wrap_launch_sm_test(SmTest test, MbStream stream) {
    test.rounds *= test.sm == setting("SLOW_SM", SIZE_MAX) ? 2 : 1;
    test.seed += test.sm == setting("WRONG_SM", SIZE_MAX);
    return __real_launch_sm_test(test, stream);
}

MbKernel __wrap_launch_interpolation(const Job *job, const Interpolator *own, cudaStream_t stream) {
    Job damaged = *job;
    Interpolator other = *own;
    damaged.queries.count -= (uint32_t)setting("LOST_QUERIES", 0);
    other.method = (InterpolationMethod)setting("INTERPOLATION_METHOD", own->method);
    return __real_launch_interpolation(&damaged, &other, stream);
}

char *__wrap_write_kernel(const Pattern *pattern, unsigned in_flight, bool only_indices,
                          int sm_version) {
    Pattern damaged = *pattern;
    damaged.grid.count -= setting("LOST_ACCESSES", 0);
    return __real_write_kernel(&damaged, in_flight, only_indices, sm_version);
}

MbKernel __wrap_launch_repetition(Repetition repetition, uint32_t *checksum, MbStream stream) {
    repetition.repeats -= (unsigned)setting("LOST_REPEATS", 0);
    return __real_launch_repetition(repetition, checksum, stream);
}
// NOLINTEND(bugprone-reserved-identifier)
