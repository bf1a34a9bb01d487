// `bench pattern` and `bench tile`: a prediction, and on a GPU its measurement.
#include "bench/command.h"
#include "harness/render/pattern_output.h"
#include "harness/results/sweep.h"

static PatternOptions pattern_options(const Options *options) {
    bool has_space = list_has(&options->given, "space");
    Space space = !has_space && options->indices ? IN_GLOBAL : (Space)options->space;
    return (PatternOptions){{space, (Operation)options->op, (unsigned)options->bytes},
                            {(unsigned)options->threads, (unsigned)options->loops, options->count}};
}

// Leaves `rows` empty if there is no GPU, or none is wanted.
static ExitStatus measure(Options *options, const Patterns *patterns, Rows *rows,
                          Problem *problem) {
    if (options->predicts) {
        return EXIT_DONE;
    }
    // Equal names are equal patterns, and one case serves them all.
    Patterns *distinct = LASTING(Patterns);
    List names = {0};
    *distinct = *patterns;
    distinct->at = pool_zeroed(patterns->count, sizeof(Pattern));
    for (size_t i = 0; i < patterns->count; i++) {
        distinct->at[names.count] = patterns->at[i];
        list_add_once(&names, patterns->at[i].name);
    }
    distinct->count = names.count;
    ResultSet *set = LASTING(ResultSet);
    ExitStatus status = measure_patterns(options, distinct, set, problem);
    *rows = set->rows;
    bool needs_gpu =
        options->settings.counters == COUNTERS_ON || list_has(&options->given, "device");
    if (status == EXIT_NO_GPU && !needs_gpu) {
        fprintf(stderr, "bench: nothing was measured: %s\n", problem->text);
        *problem = (Problem){""};
        return EXIT_DONE;
    }
    return status;
}

static bool read_patterns(const Options *options, Patterns *patterns, Problem *problem) {
    if (options->spatter) {
        return patterns_of_spatter(patterns, options->spatter, problem);
    }
    NumberFileRequest file = {options->indices, options->inputs.column, options->inputs.skip};
    bool ok = options->indices
                  ? patterns_of_list(patterns, pattern_options(options), file, options->row_length,
                                     problem)
                  : patterns_of_expressions(patterns, pattern_options(options), options->files,
                                            options->file_count, problem);
    if (ok && !options->predicts) {
        patterns_add_reference(patterns);
    }
    return ok;
}

static ExitStatus cost_patterns(Options *options, Problem *problem) {
    Patterns *patterns = LASTING(Patterns);
    Rows rows = {0};
    ExitStatus status = read_patterns(options, patterns, problem)
                            ? measure(options, patterns, &rows, problem)
                            : EXIT_USAGE;
    if (status == EXIT_DONE || rows.count) {
        (options->as_json ? patterns_write_json : patterns_print)(stdout, patterns, rows);
    }
    return status;
}

static ExitStatus find_layout(Options *options, Problem *problem) {
    Tile *tile = LASTING(Tile);
    if (!tile_read(tile, options->files[0], pattern_options(options), &options->accesses,
                   problem) ||
        !tile_find_layouts(tile, problem)) {
        return EXIT_USAGE;
    }
    Patterns patterns = tile_patterns(tile);
    Rows rows = {0};
    ExitStatus status = measure(options, &patterns, &rows, problem);
    if (status == EXIT_DONE || rows.count) {
        (options->as_json ? tile_write_json : tile_print)(stdout, tile, &patterns, rows);
    }
    return status;
}

// Refuses the options among `names` that were given.
static bool refuse_any(const Options *options, const char *names, const char *reason,
                       Problem *problem) {
    for (size_t i = 0; i < options->given.count; i++) {
        if (has_item(names, " ", options->given.items[i])) {
            return problem_set(problem, "--%s %s", options->given.items[i], reason);
        }
    }
    return true;
}

static bool check_measuring(const Options *options, Problem *problem) {
    if (options->predicts) {
        return refuse_any(options, "device out label anonymous seed counters timeout",
                          "is for measuring, and --predict measures nothing", problem);
    }
    if (same_text(text_or(options->out, ""), "-")) {
        return problem_set(problem,
                           "the answer takes standard output: give --out a file or folder");
    }
    return !same_text(options->settings.device, "all") ||
           problem_set(problem,
                       "a pattern is measured on one GPU: give --device an index or a UUID");
}

static bool check_pattern(const Options *options, Problem *problem) {
    if ((options->file_count > 0) + (options->indices != NULL) + (options->spatter != NULL) != 1) {
        return problem_set(problem,
                           "give indices such as 'lane*32', or else --indices FILE, or else "
                           "--spatter FILE. See `bench pattern --help`");
    }
    return check_measuring(options, problem) &&
           (options->indices ||
            refuse_any(options, "column skip row", "needs --indices FILE", problem)) &&
           (!options->indices || refuse_any(options, "count loop",
                                            "does not go with --indices, "
                                            "whose file gives the accesses",
                                            problem)) &&
           (!options->spatter ||
            refuse_any(options, "space op bytes count threads loop",
                       "does not go with --spatter, whose file gives the cases", problem));
}

static bool check_tile(const Options *options, Problem *problem) {
    return check_measuring(options, problem) &&
           (options->file_count == 1 ||
            problem_set(problem, "give one shape, such as 64x32. See `bench tile --help`"));
}

#define EXPRESSIONS                                                                                \
    "An expression has C's integer operators on 64 bits, the functions min, max and hash, and:\n"  \
    "  lane, warp   a thread's place in its warp, and that of the warp in its block\n"             \
    "  tid, block   its number in the block, and that of the block\n"                              \
    "  k, i         a loop's counter, and the number of the access: (block*LOOP + k)*THREADS + "   \
    "tid\n"

const Command pattern_command = {
    .bit = PATTERN,
    .usage = "Usage: bench pattern [OPTION]... INDEX...\n"
             "       bench pattern [OPTION]... --indices FILE\n"
             "       bench pattern [OPTION]... --spatter FILE\n"
             "Says what each access pattern costs, as in: bench pattern 'lane*32' 'lane*33'\n"
             "It predicts anywhere, and measures if there is a GPU.\n",
    .epilogue = EXPRESSIONS,
    .takes_files = true,
    .check = check_pattern,
    .run = cost_patterns,
};

const Command tile_command = {
    .bit = TILE,
    .usage =
        "Usage: bench tile ROWSxCOLUMNS [OPTION]... --access OP:BYTES:ROW,COLUMN...\n"
        "Finds the padding or swizzle of a shared tile that serves these accesses best, as in:\n"
        "  bench tile 32x32 --bytes 4 --access store:4:warp,lane --access load:4:lane,warp\n",
    .epilogue = EXPRESSIONS,
    .takes_files = true,
    .check = check_tile,
    .run = find_layout,
};
