#include "kernels/health/memory.h"

#include <limits.h>

// The regions are variants, because only the cases of one point can share an allocation.
enum { REGIONS = 32 };

typedef struct {
    void *memory;
    size_t region_bytes;
    Faults *faults; // for each region
} State;

static Region region_of(const State *state, size_t number) {
    return (Region){state->memory, number * state->region_bytes, state->region_bytes};
}

// All is written before any is read, so that nothing comes from L2, and so that a write to a wrong
// address has time to do its damage.
static void try_pattern(MbCase *c, const State *state, uint32_t number) {
    TestPattern pattern = {number, mb_seed(c)};
    for (size_t i = 0; i < REGIONS; i++) {
        launch_pattern_write(region_of(state, i), pattern, NULL);
    }
    for (size_t i = 0; i < REGIONS; i++) {
        launch_pattern_check(region_of(state, i), pattern, &state->faults[i], NULL);
    }
    mb_note_progress(c);
}

static void set_up_point(MbCase *c) {
    State *state = mb_state(c);
    state->faults = mb_allocate(c, REGIONS * sizeof(Faults));
    size_t bytes, least_bytes = mb_device(c)->memory_bytes / 4; // less says little about the card
    state->memory = mb_allocate_rest(c, &bytes);
    if (!mb_claim(c, bytes < least_bytes ? least_bytes - bytes : 0)) {
        return;
    }
    state->region_bytes = bytes / REGIONS / REGION_MULTIPLE_BYTES * REGION_MULTIPLE_BYTES;
    for (size_t i = 0; i < REGIONS; i++) {
        clear_faults(&state->faults[i]);
    }
    // Pattern 0 comes last, and stays for the timed reads.
    for (uint32_t number = (uint32_t)mb_axis(c, 0); number-- > 0;) {
        try_pattern(c, state, number);
    }
    mb_set_work(c, (double)state->region_bytes);
    mb_set_level(c, "DRAM");
}

static MbKernel launch(MbCase *c, MbStream stream) {
    const State *state = mb_state(c);
    return launch_pattern_check(region_of(state, (size_t)mb_variant(c)),
                                (TestPattern){0, mb_seed(c)}, &state->faults[mb_variant(c)],
                                stream);
}

// Faults are never cleared, so this sees those of every pattern and of every timed read.
static void verify(MbCase *c) {
    const State *state = mb_state(c);
    Faults faults = download_faults(&state->faults[mb_variant(c)]);
    if (faults.wrong_bits) {
        mb_fail(c, "wrong answer: bit %llu of the byte at offset 0x%llx; wrong bits in all: %llu",
                faults.first_bit % CHAR_BIT, faults.first_bit / CHAR_BIT, faults.wrong_bits);
    }
}

static void expect(MbCase *c) {
    mb_expect_dram_traffic(c, (size_t)mb_work(c));
}

static const MbAxis axes[] = {
    {"patterns", "6", .unit = "patterns", .min = 2, .max = 1000, .multiple_of = 2},
};

#define REGION(number)                                                                             \
    { "region-" #number, "reads of one of 32 equal regions", .role = MB_REFERENCE }
static const MbVariant variants[REGIONS] = {
    REGION(0),  REGION(1),  REGION(2),  REGION(3),  REGION(4),  REGION(5),  REGION(6),  REGION(7),
    REGION(8),  REGION(9),  REGION(10), REGION(11), REGION(12), REGION(13), REGION(14), REGION(15),
    REGION(16), REGION(17), REGION(18), REGION(19), REGION(20), REGION(21), REGION(22), REGION(23),
    REGION(24), REGION(25), REGION(26), REGION(27), REGION(28), REGION(29), REGION(30), REGION(31),
};

static const char analysis[] =
    "spread\n"
    "  even,uneven: {count} regions held every pattern, and were read at "
    "{a:value} to {b:value} GB/s.\n"
    "and spread margin 5%\n"
    "  uneven: The slowest is {a:name}.";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "health/memory",
    .question = "Does all free memory hold its data, and is all of it equally fast?",
    .quantity = MB_BANDWIDTH,
    .value_label = "bytes read",
    .axes = MB_LIST(axes),
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "bars",
    .caches = MB_CACHES_COLD,
    .state_bytes = sizeof(State),
    .set_up_point = set_up_point,
    .launch = launch,
    .verify = verify,
    .expect = expect,
    .health_cases = "patterns=6",
    .alike = MB_ALIKE_VARIANTS,
    .runs_on_request = true,
};
MB_REGISTER(experiment)
