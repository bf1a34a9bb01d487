#include "bench/options.h"
#include "harness/render/output.h"
#include "harness/results/meaning.h"
#include "harness/support/memory.h"

#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: bench map [--json] FILE...\n"
    "       bench map [--json] [OPTION]...\n"
    "Gives the hardware's parameters: each cache's size, latency and bandwidth. They come from\n"
    "result files or, with no file, from a run of just the cases that they need.\n\n"
    "  --json                  print them as JSON\n\n"
    "For a run:\n"
    "  --device N|UUID|all     which GPU (default 0)\n"
    "  --out FILE|DIR/         where the CSV goes (default: a new file in results/)\n"
    "  --label TEXT, --anonymous, --seed N, --counters auto|on|off, --timeout SECONDS\n"
    "                          as in `bench --help`\n";

enum { JSON = 256, FOR_RUN };

static const struct option options[] = {
    {"json", no_argument, NULL, JSON},
    {"device", required_argument, NULL, FOR_RUN},
    {"out", required_argument, NULL, FOR_RUN + 1},
    {"label", required_argument, NULL, FOR_RUN + 2},
    {"anonymous", no_argument, NULL, FOR_RUN + 3},
    {"seed", required_argument, NULL, FOR_RUN + 4},
    {"counters", required_argument, NULL, FOR_RUN + 5},
    {"timeout", required_argument, NULL, FOR_RUN + 6},
    {"help", no_argument, NULL, OPTION_HELP},
    {0},
};

// The rows pass through CSV, so that the saved file later gives the same map to the last digit.
static ExitStatus measure(ResultSet *set, const List *arguments, Problem *problem) {
    char *csv;
    size_t bytes;
    FILE *rows = must_have(open_memstream(&csv, &bytes));
    char **argv =
        allocate_zeroed(arguments->count + 1, sizeof *argv); // ends in NULL, as main's does
    memcpy(argv, arguments->items, arguments->count * sizeof *argv);
    ExitStatus status = measure_map((int)arguments->count, argv, rows, problem);
    free(argv);
    fclose(rows);
    if (bytes && !result_set_add(set, "the run", csv, bytes, stderr, problem)) {
        status = EXIT_FAILED;
    }
    result_set_name_runs(set);
    mark_extents(set->runs);
    free(csv);
    return status;
}

static ExitStatus make_map(int argc, char **argv, const List *for_run, bool as_json,
                           Problem *problem) {
    bool has_files = optind < argc;
    if (has_files && for_run->count > 1) {
        problem_set(problem, "%s is for measuring, and map measures only when it is given no file",
                    for_run->items[1]);
        return EXIT_USAGE;
    }
    ResultSet set = {0};
    ExitStatus status = !has_files                                 ? measure(&set, for_run, problem)
                        : load_operands(&set, argc, argv, problem) ? EXIT_DONE
                                                                   : EXIT_USAGE;
    // A failed case or card does not take away what the others found.
    if (status != EXIT_USAGE && set.runs.count) {
        (as_json ? maps_write_json : maps_print)(stdout, set.runs);
    }
    result_set_free(&set);
    return status;
}

ExitStatus map_command(int argc, char **argv, Problem *problem) {
    List for_run = {0};
    list_add(&for_run, "%s", argv[0]);
    bool as_json = false;
    int option;
    while ((option = next_option(argc, argv, options, problem)) >= JSON) {
        const struct option *known = &options[option - JSON];
        if (option == JSON) {
            as_json = true;
        } else if (!known->has_arg) {
            list_add(&for_run, "--%s", known->name);
        } else if (optarg == argv[optind - 1]) { // kept apart, so that a forgotten value is noticed
            list_add(&for_run, "--%s", known->name);
            list_add(&for_run, "%s", optarg);
        } else {
            list_add(&for_run, "--%s=%s", known->name, optarg);
        }
    }
    ExitStatus status = option == OPTION_BAD ? EXIT_USAGE : EXIT_DONE;
    if (option == OPTION_HELP) {
        fputs(usage, stdout);
    } else if (option == OPTION_END) {
        status = make_map(argc, argv, &for_run, as_json, problem);
    }
    list_free(&for_run);
    return status;
}
