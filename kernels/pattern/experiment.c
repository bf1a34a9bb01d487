#include "kernels/pattern/experiment.h"

#include <inttypes.h>

enum { MOST_AXES = 6 };

static const Pattern *all_patterns;

const Pattern *pattern_of(const MbCase *c) {
    return &all_patterns[mb_variant(c)];
}

static MbAxis axis_at(const char *name, uint64_t value) {
    return (MbAxis){name, pool_text("%" PRIu64, value)};
}

// What all patterns share becomes an axis of one value, so that only like cases are compared.
static size_t list_axes(const Patterns *patterns, MbAxis *axes) {
    const Pattern *first = patterns->at;
    bool is_one_op = true, is_one_count = true, is_one_block = true;
    for (const Pattern *pattern = first; pattern < first + patterns->count; pattern++) {
        is_one_op &= pattern->access.op == first->access.op;
        is_one_count &= pattern->grid.count == first->grid.count;
        is_one_block &= pattern->grid.threads == first->grid.threads;
    }
    size_t count = 0;
    axes[count++] =
        (MbAxis){"bytes", pool_text("%u", first->element_bytes), "element size", MB_BYTES};
    if (is_one_op) {
        axes[count++] = (MbAxis){"op", .categories = operation_names[first->access.op]};
    }
    if (is_one_count && !is_on_chip(first->access)) {
        axes[count++] = axis_at("count", first->grid.count);
    }
    if (is_one_block && first->grid.threads != USUAL_THREADS) {
        axes[count++] = axis_at("threads", first->grid.threads);
    }
    if (patterns->given_loops) {
        axes[count++] = axis_at("loop", patterns->given_loops);
    }
    if (patterns->input_hash) {
        axes[count++] = (MbAxis){"input", .categories = pool_text("h%08x", patterns->input_hash)};
    }
    return count;
}

const MbExperiment *pattern_experiment(const Patterns *patterns) {
    Space space = patterns->at->access.space;
    MbAxis *axes = pool_zeroed(MOST_AXES, sizeof *axes);
    MbVariant *variants = pool_zeroed(patterns->count, sizeof *variants);
    all_patterns = patterns->at;
    for (size_t i = 0; i < patterns->count; i++) {
        const Pattern *pattern = &patterns->at[i];
        bool is_wide_atomic = pattern->access.op == ATOMIC && pattern->access.bytes == 16;
        variants[i] = (MbVariant){
            pattern->name,
            pool_text("%s: %s", describe_access(pattern->access).text, pattern->text),
            .role = pattern->is_reference ? MB_REFERENCE : MB_CANDIDATE,
            .min_sm_version = is_wide_atomic || pattern->access.op == STMATRIX ? 90 : 0,
        };
    }
    MbExperiment *experiment = pool_zeroed(1, sizeof *experiment);
    *experiment = (MbExperiment){
        .version = MB_INTERFACE_VERSION,
        .name = pool_text("pattern/%s", patterns->kind),
        .question =
            pool_text("What do these access patterns cost in %s memory?", space_names[space]),
        .quantity = MB_BANDWIDTH,
        .value_label = "bytes asked for",
        .axes = {axes, list_axes(patterns, axes)},
        .variants = {variants, patterns->count},
        .analysis = pool_text(
            "spread\n"
            "  uneven: {b:name} is fastest, at {b:value} GB/s. {a:name} gives {a:value}[, with "
            "{a:why} %s per request instead of {b:why}].\n"
            "  even: They are equally fast, at {b:value} GB/s.\n"
            "else values\n"
            "  measured: {a:name} gives {a:value} GB/s[, with {a:why} %s per request].",
            cost_units(space), cost_units(space)),
        .figures = "predicted,ideal,timed,counted,lines,index_us",
    };
    (is_on_chip(patterns->at->access) ? describe_on_chip : describe_off_chip)(experiment, patterns);
    return experiment;
}
