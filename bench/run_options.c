#include "bench/run_options.h"

#include "harness/measure/result_file.h"
#include "harness/results/utf8.h"
#include "harness/support/memory.h"
#include "harness/support/options.h"
#include "harness/support/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char run_usage[] =
    "Usage: bench [OPTION]...\n"
    "Measures a GPU. With no selection, everything runs; `bench list` shows what there is.\n"
    "\n"
    "  --suite A,B             only these suites\n"
    "  --experiment GLOB,...   only these experiments, such as 'texture/*'\n"
    "  --variant GLOB,...      only these variants\n"
    "  --set AXIS=V,V          these values of an axis. Counts take K, M, G, Ki, Mi and Gi\n"
    "  --quick                 a few sizes of each experiment\n"
    "  --smoke                 those, and awkward sizes that test the kernels' edges\n"
    "  --device N|UUID|all     which GPU (default 0). With all, each gets its own file\n"
    "  --out FILE|DIR/|-       where the CSV goes (default: a new file in results/)\n"
    "  --label TEXT            the name of this run in tables and charts\n"
    "  --anonymous             leave out host name, UUID and PCI address\n"
    "  --seed N                for the random inputs (default 1)\n"
    "  --counters auto|on|off  hardware counters. With on, a run without them fails\n"
    "  --profile               launch each case once, for Nsight: no timing, counters or file\n"
    "  --timeout SECONDS       fail a case that makes no progress for so long (default 60)\n"
    "  --table FILE            texture/search on your own keys, one number a line\n"
    "  --queries FILE          and on your own queries\n"
    "  --column N              the column to take from those files, counted from 1\n"
    "\n"
    "Exit status: 0 done; 1 a case failed or output could not be written; 2 bad usage or input;\n"
    "3 no usable GPU, or no counters under --counters on.\n";

enum { LONGEST_LABEL_BYTES = 200 };

static const struct option known_options[] = {
    {"suite", required_argument, NULL, 's'},
    {"experiment", required_argument, NULL, 'e'},
    {"variant", required_argument, NULL, 'v'},
    {"set", required_argument, NULL, 'S'},
    {"quick", no_argument, NULL, 'q'},
    {"smoke", no_argument, NULL, 'k'},
    {"device", required_argument, NULL, 'd'},
    {"out", required_argument, NULL, 'o'},
    {"label", required_argument, NULL, 'l'},
    {"anonymous", no_argument, NULL, 'a'},
    {"seed", required_argument, NULL, 'r'},
    {"counters", required_argument, NULL, 'c'},
    {"profile", no_argument, NULL, 'p'},
    {"timeout", required_argument, NULL, 'w'},
    {"table", required_argument, NULL, 't'},
    {"queries", required_argument, NULL, 'Q'},
    {"column", required_argument, NULL, 'n'},
    {"help", no_argument, NULL, 'h'},
    {NULL, 0, NULL, 0},
};

static bool parse_whole(const char *name, const char *text, double min, double max, double *number,
                        Problem *problem) {
    if (parse_count(text, number) && *number >= min && *number <= max &&
        *number == floor(*number)) {
        return true;
    }
    *number = min;
    return problem_set(problem, "--%s cannot be '%s': it takes a whole number from %.0f to %.0f",
                       name, text, min, max);
}

static bool parse_counter_mode(const char *text, CounterMode *mode, Problem *problem) {
    static const char *const names[] = {
        [COUNTERS_AUTO] = "auto", [COUNTERS_ON] = "on", [COUNTERS_OFF] = "off"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcasecmp(text, names[i]) == 0) {
            *mode = (CounterMode)i;
            return true;
        }
    }
    return problem_unknown_name(problem, "--counters mode", text, names, COUNT_OF(names));
}

static bool check_device(const char *text, Problem *problem) {
    bool is_index = strspn(text, "0123456789") == strlen(text);
    bool is_uuid = strncasecmp(text, "GPU-", 4) == 0 || strncasecmp(text, "MIG-", 4) == 0;
    return is_index || is_uuid || strcmp(text, "all") == 0 ||
           problem_set(problem,
                       "--device cannot be '%s': it takes an index, a UUID (GPU-...) or all. "
                       "`bench doctor` lists the GPUs",
                       text);
}

static bool check_label(const char *text, Problem *problem) {
    bool is_fit = strlen(text) <= LONGEST_LABEL_BYTES && is_utf8(text);
    for (const char *letter = text; *letter; letter++) {
        is_fit &= !iscntrl((unsigned char)*letter);
    }
    return is_fit || problem_set(problem, "--label takes one line of UTF-8 text, at most %d bytes",
                                 LONGEST_LABEL_BYTES);
}

static bool set_input(const char *name, const char **path, const char *value, Problem *problem) {
    if (*path) {
        return problem_set(problem, "--%s takes one file, and was given twice", name);
    }
    *path = value;
    return true;
}

static bool apply(RunOptions *options, int key, const char *value, Problem *problem) {
    Selection *selection = &options->selection;
    double number = 0;
    bool ok = true;
    switch (key) {
    case 's':
        list_add_split(&selection->suites, value, ", ");
        break;
    case 'e':
        list_add_split(&selection->experiment_globs, value, ", ");
        break;
    case 'v':
        list_add_split(&selection->variant_globs, value, ", ");
        break;
    case 'S':
        list_add_once(&selection->settings, value);
        break;
    case 'q':
        selection->sizes = selection->sizes == SIZES_SMOKE ? SIZES_SMOKE : SIZES_QUICK;
        break;
    case 'k':
        selection->sizes = SIZES_SMOKE;
        break;
    case 'd':
        options->settings.device = value;
        return check_device(value, problem);
    case 'o':
        options->out = value;
        break;
    case 'l':
        options->label = value;
        return check_label(value, problem);
    case 'a':
        options->anonymous = true;
        break;
    case 'r':
        ok = parse_whole("seed", value, 0, UINT32_MAX, &number, problem);
        options->settings.seed = (uint32_t)number;
        break;
    case 'c':
        return parse_counter_mode(value, &options->settings.counters, problem);
    case 'p':
        options->settings.profile = true;
        break;
    case 'w':
        return parse_whole("timeout", value, 1, 1e6, &options->settings.stall_seconds, problem);
    case 't':
        return set_input("table", &options->table_path, value, problem);
    case 'Q':
        return set_input("queries", &options->queries_path, value, problem);
    case 'n':
        ok = parse_whole("column", value, 1, 1000, &number, problem);
        options->column = (unsigned)number;
        break;
    default:
        options->wants_help = true;
    }
    return ok;
}

// In `--out --quick` the value was forgotten. `--label=--quick` means what it says.
static bool is_missing(const char *value, const char *typed) {
    return value[strspn(value, ", ")] == '\0' ||
           (strncmp(value, "--", 2) == 0 && !strchr(typed, '='));
}

static bool check_spared(const char *input, const char *out, Problem *problem) {
    struct stat from, to;
    bool is_same = input && out && stat(input, &from) == 0 && stat(out, &to) == 0 &&
                   S_ISREG(to.st_mode) && from.st_dev == to.st_dev && from.st_ino == to.st_ino;
    return !is_same || problem_set(problem, "--out would overwrite %s", input);
}

static bool check_together(const RunOptions *options, Problem *problem) {
    if (!options->table_path && (options->queries_path || options->column)) {
        return problem_set(problem, "--queries and --column need --table");
    }
    if (options->settings.profile && (options->out || options->settings.counters == COUNTERS_ON)) {
        return problem_set(problem, "--profile writes no file and reads no counters: leave out "
                                    "--out and --counters on");
    }
    if (strcmp(options->settings.device, "all") == 0 && options->out &&
        !is_standard_output(options->out) && !is_result_folder(options->out)) {
        return problem_set(problem, "--device all writes a file for each GPU: give --out a "
                                    "folder, ending in /");
    }
    return check_spared(options->table_path, options->out, problem) &&
           check_spared(options->queries_path, options->out, problem);
}

bool run_options_parse(RunOptions *options, int argc, char **argv, Problem *problem) {
    *options = (RunOptions){.settings = {.device = "0", .seed = 1, .stall_seconds = 60}};
    optind = 0;
    for (;;) {
        const char *typed = argv[optind ? optind : 1];
        int position = -1;
        int key = getopt_long(argc, argv, "+:h", known_options, &position);
        if (key == -1) {
            break;
        }
        if (key == '?') {
            return refuse_option(typed, known_options, problem);
        }
        if (key == ':' ||
            (position >= 0 && known_options[position].has_arg && is_missing(optarg, typed))) {
            return problem_set(problem, "%s needs a value", typed);
        }
        if (!apply(options, key, optarg, problem)) {
            return false;
        }
    }
    if (optind < argc) {
        return problem_set(problem, "unexpected argument '%s': see `bench --help`", argv[optind]);
    }
    return check_together(options, problem);
}
