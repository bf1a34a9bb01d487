#include "harness/pattern/pattern.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

// Each block has shared memory of its own, so a few show what `block` does to a pattern there.
enum { BLOCKS_ON_CHIP = 4 };

uint64_t space_bytes(Access access) {
    const uint64_t limits[] = {[IN_SHARED] = MOST_SHARED_BYTES,
                               [IN_GLOBAL] = 256 * MB_GIB,
                               [IN_CONSTANT] = 64 * MB_KIB,
                               [IN_TEXTURE] = MB_GIB * access.bytes};
    return limits[access.space];
}

Phrase name_lane(const Expression *expression, const int64_t *variables) {
    Phrase name =
        phrase("lane %" PRId64 " of warp %" PRId64, variables[VAR_LANE], variables[VAR_WARP]);
    for (Variable variable = VAR_TID; variable < VARIABLES; variable++) {
        if (expression_uses(expression, variable)) {
            name =
                phrase("%s, %s=%" PRId64, name.text, variable_names[variable], variables[variable]);
        }
    }
    return name;
}

// Checking every access.

typedef struct {
    const Pattern *pattern;
    const Expression *expression;
    int64_t last_index;  // that fits
    int64_t seen, bound; // the largest index so far, and one that none exceeds
    uint64_t looked_at;  // accesses
    Problem *problem;
} Scan;

static bool check_round(Scan *scan, uint64_t round) {
    const Pattern *pattern = scan->pattern;
    Grid grid = pattern->grid;
    for (uint64_t i = round * grid.threads; i < (round + 1) * grid.threads && i < grid.count; i++) {
        if (++scan->looked_at == 16 * MB_MIB) {
            fprintf(stderr,
                    "bench: checking up to %s accesses one by one. A smaller --count is quicker\n",
                    format_count((double)grid.count).text);
        }
        int64_t variables[VARIABLES], index;
        set_variables(grid, i, variables);
        const char *fault = expression_evaluate(scan->expression, variables, &index);
        if (!fault && index < 0) {
            fault = pool_text("is negative: %" PRId64, index);
        } else if (!fault && index > scan->last_index) {
            fault = pool_text("is %" PRId64 ", which does not fit: %s memory holds at most %s, or "
                              "indices up to %" PRId64,
                              index, space_names[pattern->access.space],
                              format_bytes((double)space_bytes(pattern->access)).text,
                              scan->last_index);
        } else if (!fault && index * pattern->element_bytes % pattern->access.bytes) {
            fault = pool_text("is %" PRId64 ", which is misaligned: a row must start at a multiple "
                              "of 16 bytes, and an element has %u. To count rows, use --bytes 16",
                              index, pattern->element_bytes);
        }
        if (fault) {
            return problem_set(scan->problem, "in %s, the index '%.200s' %s",
                               name_lane(scan->expression, variables).text, pattern->text, fault);
        }
        scan->seen = index > scan->seen ? index : scan->seen;
    }
    return true;
}

// Halves the rounds until bounds prove them sound, or only one is left to look at. Bounds cannot
// see that a `?:` guards against a fault, so such an index takes about 2 s per 64Mi accesses.
// NOLINTNEXTLINE(misc-no-recursion): as deep as a count has bits
static bool check_rounds(Scan *scan, uint64_t first, uint64_t last) {
    Interval variables[VARIABLES];
    bound_variables(scan->pattern->grid, first, last, variables);
    Interval index = expression_bound(scan->expression, variables);
    bool is_tight = index.high / 2 <= scan->seen || scan->expression->list;
    if (!is_on_chip(scan->pattern->access) && !index.may_fail && index.low >= 0 &&
        index.high <= scan->last_index && is_tight) {
        scan->bound = index.high > scan->bound ? index.high : scan->bound;
        return true;
    }
    uint64_t middle = first + (last - first) / 2;
    return first == last
               ? check_round(scan, first)
               : check_rounds(scan, first, middle) && check_rounds(scan, middle + 1, last);
}

static uint64_t last_round(Grid grid) {
    return (grid.count - 1) / grid.threads;
}

static bool find_span(const Pattern *pattern, const Expression *expression, uint64_t *bytes,
                      Problem *problem) {
    uint64_t room = space_bytes(pattern->access) - pattern->access.bytes;
    Scan scan = {pattern, expression, (int64_t)(room / pattern->element_bytes),
                 .problem = &(Problem){""}};
    uint64_t last = last_round(pattern->grid);
    if (!expression_uses(expression, VAR_I) && !expression_uses(expression, VAR_BLOCK) &&
        last >= pattern->grid.loops) {
        last = pattern->grid.loops - 1;
    }
    check_round(&scan, last); // the largest index is mostly here, and the first fault is not
    scan.problem = problem;
    bool ok = check_rounds(&scan, 0, last);
    *bytes = (uint64_t)(scan.bound > scan.seen ? scan.bound : scan.seen) * pattern->element_bytes +
             pattern->access.bytes;
    return ok;
}

static Request request_of(const void *context, uint64_t number) {
    const Pattern *pattern = context;
    Request request = {pattern->access};
    for (uint64_t i = number * MB_WARP_THREADS;
         i < pattern->grid.count && request.lanes < MB_WARP_THREADS; i++) {
        int64_t variables[VARIABLES], index;
        set_variables(pattern->grid, i, variables);
        expression_evaluate(&pattern->index, variables, &index);
        request.addresses[request.lanes++] = (uint64_t)index * pattern->element_bytes;
    }
    return request;
}

bool pattern_prepare(Pattern *pattern, Problem *problem) {
    if (!find_span(pattern, &pattern->index, &pattern->span_bytes, problem) ||
        (pattern->source.count &&
         !find_span(pattern, &pattern->source, &pattern->source_span_bytes, problem))) {
        return false;
    }
    uint64_t count = pattern->grid.count,
             requests = (count + MB_WARP_THREADS - 1) / MB_WARP_THREADS;
    if (pattern->source.count) {
        Pattern source = *pattern;
        source.index = pattern->source;
        pattern_predict(&source, requests, request_of, &source);
        pattern->source_cost = source.cost;
    }
    pattern->work = pattern->work ? pattern->work : (double)count * pattern->access.bytes;
    pattern_predict(pattern, requests, request_of, pattern);
    return true;
}

// Sets of patterns.

static Access access_of(PatternOptions options) {
    Access access = options.access;
    access.bytes = access.op >= LDMATRIX ? MATRIX_ROW_BYTES : access.bytes;
    return access;
}

bool patterns_begin(Patterns *patterns, PatternOptions options, Problem *problem) {
    Access access = access_of(options);
    *patterns = (Patterns){space_names[access.space], pool_text("%s", describe_access(access).text),
                           .given_loops = options.grid.loops};
    if (options.grid.count && is_on_chip(access)) {
        return problem_set(problem,
                           "--count is for global memory and textures. In %s memory, "
                           "--threads and --loop give the accesses",
                           space_names[access.space]);
    }
    if (options.grid.threads % MB_WARP_THREADS) {
        return problem_set(problem, "--threads takes whole warps: a multiple of 32, not %u",
                           options.grid.threads);
    }
    return check_access((Access){IN_SHARED, LOAD, options.access.bytes}, problem) &&
           check_access(access, problem);
}

Pattern *patterns_add(Patterns *patterns, PatternOptions options, const char *text) {
    char *name = pool_text("%s", text), *end = name;
    for (const char *letter = text; *letter; letter++) {
        *end = *letter;
        end += !isspace((unsigned char)*letter);
    }
    *end = '\0';
    Grid grid = options.grid;
    patterns->at = pool_grow(patterns->at, patterns->count, sizeof(Pattern));
    Pattern *pattern = &patterns->at[patterns->count++];
    *pattern = (Pattern){name, make_printable(pool_text("%s", text)), access_of(options),
                         options.access.bytes,
                         .grid = {grid.threads ? grid.threads : USUAL_THREADS,
                                  grid.loops ? grid.loops : 1, grid.count}};
    return pattern;
}

// FNV-1a.
void patterns_hash(Patterns *patterns, const void *input, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) {
        patterns->input_hash = (patterns->input_hash ^ ((const uint8_t *)input)[i]) * 0x01000193;
    }
}

void patterns_add_reference(Patterns *patterns) {
    Pattern first = patterns->at[0];
    if (first.access.space == IN_SHARED) {
        return;
    }
    bool is_constant = first.access.space == IN_CONSTANT;
    Grid grid = {first.grid.threads, 1, first.grid.count};
    Pattern *reference = patterns_add(patterns, (PatternOptions){first.access, grid},
                                      is_constant ? "broadcast" : "contiguous");
    Problem unused;
    expression_parse(&reference->index, is_constant ? "0" : "i", &unused);
    reference->is_reference = true;
    patterns->count -= !pattern_prepare(reference, &unused);
}

static double bound_span(const Patterns *patterns, uint64_t count) {
    double bytes = 0;
    for (const Pattern *pattern = patterns->at; pattern < patterns->at + patterns->count;
         pattern++) {
        Grid grid = {pattern->grid.threads, pattern->grid.loops, count};
        Interval variables[VARIABLES];
        bound_variables(grid, 0, last_round(grid), variables);
        Interval index = expression_bound(&pattern->index, variables);
        // Bounds that know nothing say nothing against a count.
        bytes =
            fmax(bytes, index.high == INT64_MAX ? 0 : (double)index.high * pattern->element_bytes);
    }
    return bytes;
}

// Far more than any L2 holds, but fewer where that keeps the patterns within any card's memory.
static uint64_t usual_count(const Patterns *patterns) {
    const uint64_t fewest = 64 * MB_KIB, oldest_texture_texels = 128 * MB_MIB;
    Access access = patterns->at[0].access;
    uint64_t most_bytes =
        access.space == IN_TEXTURE ? oldest_texture_texels * access.bytes : 4 * MB_GIB;
    double enough = fmax((double)most_bytes, 1.5 * bound_span(patterns, fewest));
    uint64_t count = 256 * MB_MIB / access.bytes;
    while (count > fewest &&
           (bound_span(patterns, count) > enough || count * access.bytes > most_bytes)) {
        count /= 2;
    }
    return count;
}

bool patterns_of_expressions(Patterns *patterns, PatternOptions options, char *const *texts,
                             size_t count, Problem *problem) {
    bool ok = patterns_begin(patterns, options, problem);
    for (size_t i = 0; ok && i < count; i++) {
        Pattern *pattern = patterns_add(patterns, options, texts[i]);
        ok = expression_parse(&pattern->index, texts[i], problem);
        if (ok && !options.grid.loops && expression_uses(&pattern->index, VAR_K)) {
            pattern->grid.loops = USUAL_LOOPS;
        }
    }
    uint64_t accesses = !ok || options.grid.count ? options.grid.count : usual_count(patterns);
    for (size_t i = 0; ok && i < count; i++) {
        Pattern *pattern = &patterns->at[i];
        Grid *grid = &pattern->grid;
        unsigned blocks = expression_uses(&pattern->index, VAR_BLOCK) ? BLOCKS_ON_CHIP : 1;
        grid->count = is_on_chip(pattern->access) ? grid->threads * grid->loops * blocks : accesses;
        ok = pattern_prepare(pattern, problem);
    }
    return ok;
}
