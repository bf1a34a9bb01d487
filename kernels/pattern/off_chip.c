// The cases of a pattern in global memory or a texture.
#include "kernels/pattern/off_chip.h"
#include "kernels/pattern/experiment.h"
#include "kernels/pattern/on_chip.h"

#include "harness/suite/case.h"

#include <math.h>
#include <stdlib.h>

// The counters of each kind of access.
enum { SECTORS, REQUESTS, LINES };
#define COUNTERS_OF(kind)                                                                          \
    {                                                                                              \
        "l1tex__t_sectors_pipe_" kind ".sum", "l1tex__t_requests_pipe_" kind ".sum",               \
            "l1tex__t_set_accesses_pipe_" kind ".sum"                                              \
    }
static const char *const counters[][3] = {
    COUNTERS_OF("lsu_mem_global_op_ld"), COUNTERS_OF("lsu_mem_global_op_st"),
    COUNTERS_OF("lsu_mem_global_op_red"), COUNTERS_OF("lsu_mem_global_op_atom"),
    COUNTERS_OF("tex_mem_texture")};

static const char *const *counters_of(Access access) {
    return counters[access.space == IN_TEXTURE ? 4 : access.op + is_exchange(access)];
}

typedef struct {
    Pattern on_gpu;
    KernelArguments arguments;
    void *array;
    uint32_t *marks;
    void *kernels[MOST_IN_FLIGHT + 1], *index_kernel; // by their accesses in flight
} State;

static const void *upload(MbCase *c, const void *data, size_t bytes) {
    void *copy = bytes ? mb_allocate(c, bytes) : NULL;
    if (copy) {
        copy_bytes(copy, data, bytes);
    }
    return copy;
}

static size_t in_whole_words(size_t bytes) {
    return (bytes + 3) / 4 * 4;
}

static unsigned most_in_flight(const Pattern *pattern) {
    return pattern->access.bytes == 16 ? MOST_IN_FLIGHT / 2 : MOST_IN_FLIGHT;
}

static void *compile(MbCase *c, unsigned in_flight, bool only_indices) {
    char *ptx = write_kernel(pattern_of(c), in_flight, only_indices, mb_device(c)->sm_version);
    void *kernel = load_kernel(c, ptx);
    free(ptx);
    return kernel;
}

// A block keeps all turns of its loop, as they may use the same lines.
static void run(MbCase *c, void *kernel, unsigned in_flight, unsigned batches,
                unsigned shared_bytes, MbStream stream) {
    KernelArguments arguments = ((State *)mb_case_state(c))->arguments;
    Grid grid = pattern_of(c)->grid;
    arguments.rounds = (grid.loops + in_flight - 1) / in_flight * in_flight * batches;
    uint64_t per_block = (uint64_t)arguments.rounds * grid.threads;
    if (kernel) {
        launch_loaded(c, kernel, (unsigned)((grid.count + per_block - 1) / per_block), grid.threads,
                      shared_bytes, arguments, stream);
    }
}

enum { INDEX_LAUNCHES = 4 };

static void queue_indices(MbCase *c, MbStream stream) {
    const State *state = mb_case_state(c);
    for (int i = 0; i < INDEX_LAUNCHES; i++) {
        run(c, state->index_kernel, most_in_flight(pattern_of(c)), 2, 0, stream);
    }
}

// If this takes much less time than the accesses, it is not what was measured.
static void time_indices(MbCase *c) {
    State *state = mb_case_state(c);
    state->index_kernel = compile(c, most_in_flight(pattern_of(c)), true);
    double first_us = mb_time_us(c, queue_indices);
    mb_set_figure(c, "index_us", fmin(first_us, mb_time_us(c, queue_indices)) / INDEX_LAUNCHES);
}

static void set_up_case(MbCase *c) {
    const Pattern *pattern = pattern_of(c);
    State *state = mb_case_state(c);
    Expression *index = &state->on_gpu.index, *source = &state->on_gpu.source;
    state->on_gpu = *pattern;
    index->list = source->list = upload(c, index->list, index->list_count * sizeof *index->list);
    index->steps = upload(c, index->steps, index->count * sizeof(Step));
    source->steps = upload(c, source->steps, source->count * sizeof(Step));
    size_t bytes = in_whole_words(pattern->span_bytes);
    const void *loaded =
        source->count ? mb_allocate_words(c, pattern->source_span_bytes, mb_seed(c)) : NULL;
    uint32_t *checksum;
    if (pattern->access.op == LOAD) {
        state->array = mb_allocate_words(c, bytes, mb_seed(c));
        mb_allocate_checksum(c);
        checksum = mb_output(c);
    } else {
        checksum = mb_allocate(c, sizeof *checksum * MB_CHECKSUM_SLOTS * MB_CHECKSUM_SLOT_WORDS);
        state->marks = mb_allocate(c, in_whole_words(bytes / pattern->access.bytes / 8 + 1));
        state->array = mb_allocate_output(c, bytes);
    }
    if (!mb_fits(c)) {
        return;
    }
    uint64_t array = pattern->access.space == IN_TEXTURE
                         ? make_texture(c, state->array, bytes, pattern->access.bytes)
                         : (uintptr_t)state->array;
    state->arguments = (KernelArguments){.list = index->list, checksum, .seed = mb_seed(c)};
    for (int i = 0; i < MOST_IN_FLIGHT; i++) {
        state->arguments.arrays[i] = array;
        state->arguments.sources[i] = loaded;
    }
    mb_set_work(c, pattern->work);
    double sector_bytes =
        pattern->cost.actual * MB_SECTOR_BYTES * (double)pattern->grid.count / MB_WARP_THREADS;
    mb_set_footprint(c, (size_t)fmin((double)bytes, sector_bytes) + pattern->source_span_bytes);
    case_may_reuse(c, sector_bytes);
    mb_set_figure(c, "predicted", pattern->cost.actual);
    mb_set_figure(c, "ideal", pattern->cost.ideal);
    // Unused shared memory leaves room for fewer blocks, which some partial stores gain from.
    mb_set_shapes(c, "accesses=%u batches=1,8 shared=0; accesses=4,1 batches=1 shared=0%s",
                  most_in_flight(pattern),
                  pattern->access.op == STORE ? "; accesses=1 batches=1 shared=32Ki,48Ki" : "");
    time_indices(c);
}

static MbKernel launch(MbCase *c, MbStream stream) {
    State *state = mb_case_state(c);
    unsigned in_flight = mb_shape(c, "accesses");
    if (!state->kernels[in_flight]) { // each shape's first launch is not timed
        state->kernels[in_flight] = compile(c, in_flight, false);
    }
    run(c, state->kernels[in_flight], in_flight, mb_shape(c, "batches"), mb_shape(c, "shared"),
        stream);
    return NULL;
}

static void verify(MbCase *c) {
    const State *state = mb_case_state(c);
    Access access = state->on_gpu.access;
    if (access.op == LOAD) {
        mb_require_checksum(c, sum_loads(state->on_gpu, mb_seed(c)));
    } else if (access.op == STORE || is_exchange(access)) {
        mb_require_no_mismatch(c,
                               check_stores(state->on_gpu, mb_seed(c), state->array, state->marks));
    } else if (!are_additions_right(state->on_gpu, mb_seed(c), state->array)) {
        mb_fail(c, "wrong answer: the sums are not those of its additions");
    }
}

// A list is read by global loads too. Where their number is not known, they can only add.
static void expect(MbCase *c) {
    const Pattern *pattern = pattern_of(c);
    const char *const *names = counters_of(pattern->access);
    double requests = ceil((double)pattern->grid.count / MB_WARP_THREADS);
    double sectors = mb_counter(c, names[SECTORS]) / requests;
    bool counts_list = names == counters[LOAD] && pattern->index.list;
    sectors -= counts_list ? pattern->list_sectors : 0;
    mb_set_figure(c, "counted", sectors);
    // Atomics and textures look a line up once in each pass.
    bool counts_lines =
        pattern->access.space == IN_GLOBAL && pattern->access.op != ATOMIC && !counts_list;
    mb_set_figure(c, "lines", !counts_lines ? NAN : mb_counter(c, names[LINES]) / requests);
    // Exchanges whose lanes collide may take further passes, by a rule that is not known.
    double tolerance = cost_tolerance(pattern);
    mb_expect_between(c, "sectors per request", sectors, pattern->cost.actual * (1 - tolerance),
                      is_exchange(pattern->access) ? MB_WARP_THREADS
                                                   : pattern->cost.actual * (1 + tolerance));
    // A texture's lookups count as requests, and a few are repeated.
    double made = mb_counter(c, names[REQUESTS]) /
                  ceil((double)pattern->grid.count / lanes_per_lookup(pattern->access));
    mb_expect_between(c, "requests made, of those asked for", made, 0.9999,
                      counts_list || pattern->access.space == IN_TEXTURE ? 2.1 : 1.0001);
}

void describe_off_chip(MbExperiment *experiment, const Patterns *patterns) {
    List names = {0};
    for (const Pattern *pattern = patterns->at; pattern < patterns->at + patterns->count;
         pattern++) {
        for (int i = SECTORS; i <= LINES; i++) {
            list_add_once(&names, counters_of(pattern->access)[i]);
        }
    }
    experiment->counters = "";
    for (size_t i = 0; i < names.count; i++) {
        experiment->counters = pool_text("%s %s", experiment->counters, names.items[i]);
    }
    experiment->caches = MB_CACHES_COLD;
    experiment->case_state_bytes = sizeof(State);
    experiment->set_up_case = set_up_case;
    experiment->launch = launch;
    experiment->verify = verify;
    experiment->expect = expect;
}
