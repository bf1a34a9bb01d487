// `bench map`: the hardware's parameters, from result files or from a run.
#include "bench/command.h"
#include "harness/render/output.h"
#include "harness/results/meaning.h"

static ExitStatus make_map(Options *options, Problem *problem) {
    ResultSet *set = options->file_count ? load_files(options, problem) : LASTING(ResultSet);
    if (!set) {
        return EXIT_USAGE;
    }
    ExitStatus status = EXIT_DONE;
    if (!options->file_count) {
        status = measure_map(options, set, problem);
        result_set_name_runs(set);
        mark_extents(set->runs);
    }
    // A failed case or card does not take away what the others found.
    if (set->runs.count) {
        (options->as_json   ? maps_write_json
         : options->in_full ? maps_print_all
                            : maps_print)(stdout, set->runs);
    }
    return status;
}

static bool check_options(const Options *options, Problem *problem) {
    for (size_t i = 0; options->file_count && i < options->given.count; i++) {
        if (!has_word("json all", options->given.items[i])) {
            return problem_set(
                problem, "--%s is for measuring, and map measures only when it is given no file",
                options->given.items[i]);
        }
    }
    return true;
}

const Command map_command = {
    .bit = MAP,
    .usage =
        "Usage: bench map [--all] [--json] FILE...\n"
        "       bench map [OPTION]...\n"
        "Gives the hardware's parameters: each cache's size, latency and bandwidth. They come\n"
        "from result files or, with no file, from a run of just the cases that they need.\n",
    .takes_files = true,
    .check = check_options,
    .run = make_map,
};
