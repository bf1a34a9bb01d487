#include "kernels/global/hints.h"

#include <math.h>

enum { PLAIN, STREAMING, EVICT_LAST, WINDOW, WINDOW_LARGEST, WINDOW_TUNED, PLAIN_LARGEST };
enum { BYTES, SPAN, STREAM };
enum { STREAM_COPIED };
enum { ITEM_BYTES = 16, LARGEST_DRAM_FETCH_BYTES = 64 };

typedef struct {
    Lookups lookups;
    size_t usual_set_aside_bytes;
    size_t largest_set_aside_bytes; // 0 where it cannot be changed
    size_t largest_window_bytes;
} State;

static size_t device_attribute(enum cudaDeviceAttr which) {
    int device = 0, value = 0;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&value, which, device);
    return (size_t)value;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool has_window(const MbCase *c) {
    return mb_variant(c) >= WINDOW && mb_variant(c) <= WINDOW_TUNED;
}

static Hint hint_of(const MbCase *c) {
    return mb_variant(c) == EVICT_LAST                                   ? HINT_PRIORITIES
           : mb_variant(c) == STREAMING || mb_variant(c) == WINDOW_TUNED ? HINT_STREAMING
                                                                         : HINT_NONE;
}

// Before compute capability 8.0 and in a MIG slice there is no set-aside, and under MPS it is
// fixed.
static void find_set_aside(State *state) {
    size_t largest_bytes = device_attribute(cudaDevAttrMaxPersistingL2CacheSize);
    if (!largest_bytes) {
        return;
    }
    enum cudaLimit limit = cudaLimitPersistingL2CacheSize;
    if (cudaDeviceGetLimit(&state->usual_set_aside_bytes, limit) == cudaSuccess &&
        cudaDeviceSetLimit(limit, state->usual_set_aside_bytes) == cudaSuccess) {
        state->largest_set_aside_bytes = largest_bytes;
        state->largest_window_bytes = device_attribute(cudaDevAttrMaxAccessPolicyWindowSize);
    } else {
        cudaGetLastError();
    }
}

static bool changes_l2(const MbCase *c) {
    const State *state = mb_state(c);
    return state->largest_set_aside_bytes && mb_variant(c) >= EVICT_LAST;
}

// The set-aside outlasts the kernel. So do persisting lines, but the harness resets those.
static void restore(MbCase *c) {
    const State *state = mb_state(c);
    if (changes_l2(c)) {
        cudaDeviceSynchronize();
        cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, state->usual_set_aside_bytes);
    }
}

static size_t set_aside_bytes(MbCase *c) {
    size_t largest_bytes = ((const State *)mb_state(c))->largest_set_aside_bytes;
    switch (mb_variant(c)) {
    case WINDOW:
        return smaller(mb_axis(c, BYTES), largest_bytes);
    case WINDOW_LARGEST:
    case PLAIN_LARGEST:
        return largest_bytes;
    default:
        return largest_bytes * mb_shape(c, "set_aside_pct") / 100;
    }
}

// Only as much of the table persists as the set-aside holds. The rest is left to compete for L2 as
// usual: to mark it as streaming would lose the hits that it still gets.
static struct cudaAccessPolicyWindow window_of(MbCase *c) {
    const State *state = mb_state(c);
    size_t bytes = smaller(mb_axis(c, BYTES), state->largest_window_bytes);
    return (struct cudaAccessPolicyWindow){
        .base_ptr = (void *)state->lookups.table,
        .num_bytes = bytes,
        .hitRatio = (float)smaller(set_aside_bytes(c), bytes) / (float)bytes,
        .hitProp = cudaAccessPropertyPersisting,
        .missProp = cudaAccessPropertyNormal,
    };
}

// Of the table. Where nothing can be set aside, evict_last marks all of it.
static float marked_share(MbCase *c) {
    if (!changes_l2(c) || mb_variant(c) == PLAIN_LARGEST) {
        return mb_variant(c) == EVICT_LAST ? 1.0F : 0.0F;
    }
    struct cudaAccessPolicyWindow window = window_of(c);
    return window.hitRatio * (float)window.num_bytes / (float)mb_axis(c, BYTES);
}

static size_t stream_bytes(const MbCase *c) {
    return mb_axis(c, SPAN) * (mb_axis(c, STREAM) == STREAM_COPIED ? 2 : 1);
}

static void set_up_point(MbCase *c) {
    State *state = mb_state(c);
    find_set_aside(state);
    size_t count = mb_axis(c, SPAN) / ITEM_BYTES;
    bool is_copied = mb_axis(c, STREAM) == STREAM_COPIED;
    state->lookups = (Lookups){
        .in = mb_allocate_words(c, mb_axis(c, SPAN), mb_seed(c)),
        .out = is_copied ? mb_allocate_output(c, mb_axis(c, SPAN)) : NULL,
        .table = mb_allocate_words(c, mb_axis(c, BYTES), mb_seed(c) + 1),
        .count = (unsigned)count,
        .table_words = (unsigned)(mb_axis(c, BYTES) / sizeof(uint32_t)),
        .is_copied = is_copied,
    };
    mb_set_work(c, (double)count);
    mb_set_footprint(c, mb_axis(c, BYTES) + stream_bytes(c));
}

static void set_up_case(MbCase *c) {
    const State *state = mb_state(c);
    if (mb_variant(c) >= WINDOW && !changes_l2(c)) {
        mb_skip(c, "needs an L2 set-aside that can be changed");
    } else if (state->largest_set_aside_bytes && !changes_l2(c)) {
        mb_set_figure(c, "set_aside_bytes", (double)state->usual_set_aside_bytes);
    }
    if (!state->lookups.is_copied) {
        mb_allocate_checksum(c);
    }
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    Lookups lookups = ((const State *)mb_state(c))->lookups;
    LookupShape shape = {mb_shape(c, "threads"), mb_shape(c, "items")};
    lookups.out = mb_output(c);
    lookups.kept_share = mb_variant(c) == EVICT_LAST ? marked_share(c) : 0;
    if (!has_window(c)) {
        return launch_lookups(lookups, hint_of(c), NULL, shape, stream);
    }
    struct cudaAccessPolicyWindow window = window_of(c);
    return launch_lookups(lookups, hint_of(c), &window, shape, stream);
}

// Each sample starts from the L2 that its own variant leaves behind.
static void prepare(MbCase *c, cudaStream_t stream) {
    if (changes_l2(c)) {
        size_t granted_bytes = 0;
        cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, set_aside_bytes(c));
        cudaDeviceGetLimit(&granted_bytes, cudaLimitPersistingL2CacheSize);
        mb_set_figure(c, "set_aside_bytes", (double)granted_bytes);
    }
    launch(c, stream);
    if (mb_axis(c, STREAM) != STREAM_COPIED) { // that launch must not count in the checksum
        cudaMemsetAsync(mb_output(c), 0xFF, mb_output_bytes(c), stream);
    }
}

static void verify(MbCase *c) {
    Lookups lookups = ((const State *)mb_state(c))->lookups;
    if (lookups.is_copied) {
        mb_require_no_mismatch(c, check_lookups(lookups, mb_seed(c)));
    } else {
        mb_require_checksum(c, expected_lookup_checksum(lookups, mb_seed(c)));
    }
}

// No hint keeps more of the table than L2 holds, and a window keeps a small table whole.
static void expect_table_traffic(MbCase *c) {
    size_t table_bytes = mb_axis(c, BYTES), l2_bytes = mb_device(c)->l2_bytes;
    bool is_kept = has_window(c) && table_bytes <= smaller(set_aside_bytes(c), l2_bytes / 3);
    double counted = mb_counter(c, "dram_read_bytes") / mb_work(c) - ITEM_BYTES;
    double most = LARGEST_DRAM_FETCH_BYTES * (is_kept ? 0.05 : 1.03);
    most = mb_most_dram_bytes(c, (most + ITEM_BYTES) * mb_work(c), MB_SCATTERED) / mb_work(c);
    mb_expect_between(c, "DRAM bytes of the table per lookup", counted < 0 ? 0 : counted,
                      MB_SECTOR_BYTES * fmax(0.9 - (double)l2_bytes / (double)table_bytes, 0),
                      most - ITEM_BYTES);
}

// The hints must reach L2. An item is half of a sector in and half of one out, and a lookup is a
// sector unless L1 serves it.
static void expect(MbCase *c) {
    if (mb_is_far_beyond_l2(mb_device(c), stream_bytes(c))) {
        expect_table_traffic(c);
    }
    double stream_sectors = (double)stream_bytes(c) / MB_SECTOR_BYTES / mb_work(c);
    mb_expect_near(c, "evict-first sectors per lookup",
                   mb_counter(c, "evict_first_sectors") / mb_work(c),
                   hint_of(c) == HINT_NONE ? 0 : stream_sectors, 0.02);
    double table_bytes = (double)mb_axis(c, BYTES), marked = marked_share(c);
    double past_l1 = 1 - (double)mb_device(c)->shared_bytes_per_sm / table_bytes;
    double slack = marked > 0 ? 0.1 : 0; // the hardware rounds the hit ratio
    mb_expect_between(c, "evict-last sectors per lookup",
                      mb_counter(c, "evict_last_sectors") / mb_work(c),
                      fmax(marked * past_l1 - slack, 0), marked + slack);
    mb_expect_near(c, "loads per lookup",
                   mb_counter(c, "load_requests") * MB_WARP_THREADS / mb_work(c), 2, 0.02);
}

static const MbAxis axes[] = {
    [BYTES] = {"bytes", "2Mi,4Mi,16Mi,24Mi,32Mi,64Mi", "size of the table", MB_BYTES,
               .quick = "4Mi,16Mi,32Mi", .min = 4, .max = MB_GIB, .multiple_of = 4},
    [SPAN] = {"span", "384Mi", "size of the stream", MB_BYTES, .min = MB_MIB, .max = 16 * MB_GIB,
              .multiple_of = ITEM_BYTES},
    [STREAM] = {"stream", "copy", "what is done with the stream", .categories = "copy,read",
                .omit_default = true},
};

#define SHAPES "threads=256 items=1,2"
// The set-aside is tuned as a share of the largest.
#define SET_ASIDE_SHAPES                                                                           \
    "threads=256 items=1 set_aside_pct=30,40,50,60,70,85; threads=256 items=2 set_aside_pct=30,60"

static const MbVariant variants[] = {
    [PLAIN] = {"plain", "no hints", SHAPES},
    [STREAMING] = {"streaming", "__ldcs and __stcs on the stream", SHAPES},
    [EVICT_LAST] = {"evict-last",
                    "streaming hints, evict_last on the table, and the best set-aside",
                    SET_ASIDE_SHAPES, .min_sm_version = 80},
    [WINDOW] = {"window", "an access-policy window, with a set-aside of the table's size", SHAPES,
                .min_sm_version = 80},
    [WINDOW_LARGEST] = {"window-largest", "a window, with the largest set-aside", SHAPES,
                        .versus = "window", .min_sm_version = 80},
    [WINDOW_TUNED] = {"window-tuned", "a window, streaming hints, and the best set-aside",
                      SET_ASIDE_SHAPES, .min_sm_version = 80},
    [PLAIN_LARGEST] = {"plain-largest", "no hints and no window, but the largest set-aside", SHAPES,
                       .role = MB_REFERENCE, .min_sm_version = 80},
};

static const char analysis[] =
    "duel streaming plain margin 5% where stream=copy\n"
    "  better,mixed: Give the stream streaming hints, which gain up to {most_gain} times.\n"
    "  tie,worse: Streaming hints gain nothing at these sizes.\n"
    "else ranking margin 5%\n"
    "and duel plain window-largest margin 5% where stream=copy\n"
    "  better,mixed: Avoid the largest set-aside if the stream writes: it is up to {most_gain} "
    "times slower.\n"
    "  tie,worse: The largest set-aside does no harm, even though the stream writes.\n"
    "detail duel window-largest plain margin 10% where stream=read\n"
    "  better,mixed,tie,worse: If the stream is only read, the largest set-aside gives {ratio} "
    "times the speed of no hint.\n"
    "advice duel window-largest plain margin 5% where stream=copy\n"
    "  better: holds\n"
    "  mixed: depends\n"
    "  tie,worse: no-longer\n"
    "advice duel window-largest plain margin 5% where stream=read\n"
    "  better: holds\n"
    "  mixed: depends\n"
    "  tie,worse: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "global/hints",
    .question = "Can a table be kept in L2 while a stream passes through?",
    .advice = "Set aside as much of L2 as possible, and mark the table as persisting.",
    .revision = 2,
    .quantity = MB_RATE,
    .work_name = "lookups",
    .caches = MB_CACHES_PREPARED,
    .figures = "set_aside_bytes",
    .counters = "evict_first_sectors,evict_last_sectors",
    .axes = MB_LIST(axes),
    .extra_points = "bytes=4Mi,16Mi,32Mi stream=read",
    .awkward_points = "bytes=4,1000004 span=3000016 stream=copy,read",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .state_bytes = sizeof(State),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .prepare = prepare,
    .launch = launch,
    .verify = verify,
    .expect = expect,
    .restore = restore,
};
MB_REGISTER(experiment)
