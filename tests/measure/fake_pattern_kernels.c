// Stands in for kernels/pattern/*.cu, under the real descriptor and hooks.
//
//   FAKE_WAVEFRONTS   every request on chip takes so many, whatever the prediction
//   FAKE_WRONG        the launches that it matches give a wrong sum
//   FAKE_INDEX_US     the time of a launch that only works out indices
#include "kernels/pattern/experiment.h"
#include "kernels/pattern/off_chip.h"
#include "kernels/pattern/on_chip.h"
#include "tests/measure/fake.h"

#include <string.h>

void copy_bytes(void *to, const void *from, size_t bytes) {
    memcpy(to, from, bytes);
}

void *mb_allocate_words(MbCase *c, size_t bytes, uint32_t seed) {
    (void)seed;
    return mb_allocate(c, bytes);
}

void mb_allocate_checksum(MbCase *c) {
    mb_allocate_output(c, sizeof(uint32_t));
}

void mb_require_checksum(MbCase *c, uint32_t expected) {
    if (*(uint32_t *)mb_output(c) != expected) {
        mb_fail(c, "wrong answer");
    }
}

void fill_constant_memory(uint32_t seed) {
    (void)seed;
}

// Only loads of whole words get the right sum.
MbKernel launch_repetition(Repetition plan, uint32_t *checksum, MbStream stream) {
    (void)stream;
    fake_event("repeat %u", plan.addresses[1]);
    uint32_t sum = fake_strikes("FAKE_WRONG"), loaded[MB_WARP_THREADS] = {0};
    double all_cycles = 0;
    for (unsigned i = 0; i < plan.requests; i++) {
        Request request = {plan.access, MB_WARP_THREADS};
        for (unsigned lane = 0; lane < MB_WARP_THREADS; lane++) {
            request.addresses[lane] = plan.addresses[i * MB_WARP_THREADS + lane];
            loaded[lane] += mb_input_word(plan.seed, request.addresses[lane] / 4) * plan.repeats;
        }
        double turns = fake_number("FAKE_WAVEFRONTS", request_cost(&request).actual);
        plan.cycles[i] = (uint32_t)((turns + 0.03) * plan.repeats * REPEATING_WARPS);
        all_cycles += plan.cycles[i];
    }
    for (uint32_t w = 0; w < plan.words; w++) {
        sum += mb_input_word(plan.seed, w) * (2 * w + 1);
    }
    *checksum = sum * plan.blocks;
    for (unsigned thread = 0; thread < plan.blocks * REPEATING_WARPS * MB_WARP_THREADS; thread++) {
        *checksum += loaded[thread % MB_WARP_THREADS] * load_weight(thread);
    }
    return fake_move(all_cycles, PEAK_CLOCK_MHZ / 1000.0);
}

enum { RIGHT_SUM = 42 };
static char accesses, only_indices; // their addresses stand for kernels

void *load_kernel(MbCase *c, const char *ptx) {
    (void)c;
    return strstr(ptx, "ld.global.u32") ? &accesses : &only_indices;
}

// Each sector takes its time.
void launch_loaded(MbCase *c, void *kernel, unsigned blocks, unsigned threads,
                   unsigned shared_bytes, KernelArguments arguments, MbStream stream) {
    (void)blocks, (void)threads, (void)shared_bytes, (void)stream;
    const Pattern *pattern = pattern_of(c);
    fake_event("access %s", pattern->name);
    *arguments.checksum = RIGHT_SUM + fake_strikes("FAKE_WRONG");
    if (kernel == &accesses) {
        fake_move(pattern->cost.actual * (double)pattern->grid.count, 2000);
    } else {
        fake.elapsed_us += fake_number("FAKE_INDEX_US", 3);
    }
}

uint64_t make_texture(MbCase *c, const void *memory, size_t bytes, unsigned texel_bytes) {
    (void)memory, (void)bytes, (void)texel_bytes;
    mb_skip(c, "the fake has no textures");
    return 0;
}

uint32_t sum_loads(Pattern pattern, uint32_t seed) {
    (void)pattern, (void)seed;
    return RIGHT_SUM;
}

// The fake stores nothing.
// NOLINTNEXTLINE(readability-non-const-parameter): the real one writes
MbMismatches check_stores(Pattern pattern, uint32_t seed, const void *array, uint32_t *marks) {
    (void)seed, (void)array, (void)marks;
    return (MbMismatches){pattern.grid.count, pattern.grid.count};
}

bool are_additions_right(Pattern pattern, uint32_t seed, const void *array) {
    (void)pattern, (void)seed, (void)array;
    return false;
}
