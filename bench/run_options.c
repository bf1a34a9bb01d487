#include "bench/run_options.h"

#include "bench/options.h"
#include "harness/suite/descriptor.h"
#include "harness/suite/recorder.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char usage[] =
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
    "  --anonymous             leave out host name, UUID, PCI address and file names\n"
    "  --seed N                for the random inputs (default 1)\n"
    "  --counters auto|on|off  hardware counters. With on, a run without them fails\n"
    "  --profile               launch each case once, for Nsight: no timing, counters or file\n"
    "  --timeout SECONDS       fail a case that makes no progress for this long (default 60)\n";

enum { LONGEST_LABEL_BYTES = 200, FIRST_INPUT = 256 };

static const struct option known_options[] = {
    {"suite", required_argument, NULL, 's'},   {"experiment", required_argument, NULL, 'e'},
    {"variant", required_argument, NULL, 'v'}, {"set", required_argument, NULL, 'S'},
    {"quick", no_argument, NULL, 'q'},         {"smoke", no_argument, NULL, 'k'},
    {"device", required_argument, NULL, 'd'},  {"out", required_argument, NULL, 'o'},
    {"label", required_argument, NULL, 'l'},   {"anonymous", no_argument, NULL, 'a'},
    {"seed", required_argument, NULL, 'r'},    {"counters", required_argument, NULL, 'c'},
    {"profile", no_argument, NULL, 'p'},       {"timeout", required_argument, NULL, 'w'},
    {"column", required_argument, NULL, 'n'},  {"skip", required_argument, NULL, 'K'},
    {"sort", no_argument, NULL, 'O'},          {"help", no_argument, NULL, 'h'},
};

// Each file input of any experiment, once, in the order of their declarations. The caller frees it.
static List input_names(void) {
    List names = {0};
    for (const MbExperiment *const *next = registered_experiments(); *next; next++) {
        for (size_t i = 0; i < (*next)->inputs.count; i++) {
            list_add_once(&names, (*next)->inputs.items[i].name);
        }
    }
    return names;
}

void run_options_print_usage(FILE *out) {
    fputs(usage, out);
    List names = input_names();
    for (size_t i = 0; i < names.count; i++) {
        const MbExperiment *experiment =
            experiment_taking(registered_experiments(), names.items[i]);
        fprintf(out, "  %-23s %s: %s\n", phrase("--%s FILE", names.items[i]).text, experiment->name,
                experiment_input(experiment, names.items[i])->about);
    }
    if (names.count) {
        fputs(
            "  --column N              their column, from 1 on the left or from -1 on the right;\n"
            "                          or all, for every number in reading order\n"
            "  --skip N                pass over the first N lines of the table\n"
            "  --sort                  accept a table in any order\n",
            out);
    }
    list_free(&names);
    fputs("\nExit status: 0 done; 1 a case failed or output could not be written; 2 bad usage or "
          "input;\n"
          "3 no usable GPU, or no counters under --counters on.\n",
          out);
}

bool check_input_names(Problem *problem) {
    for (size_t i = 0; i < COUNT_OF(known_options); i++) {
        const MbExperiment *experiment =
            experiment_taking(registered_experiments(), known_options[i].name);
        if (experiment) {
            return problem_set(
                problem,
                "the descriptor of %s is wrong: --%s is an option already, and cannot be an input",
                experiment->name, known_options[i].name);
        }
    }
    return true;
}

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

static bool parse_column(const char *text, int *column, Problem *problem) {
    double number = ALL_COLUMNS;
    bool is_from_right = *text == '-';
    bool ok = strcasecmp(text, "all") == 0 ||
              parse_whole("column", text + is_from_right, 1, 1000, &number, problem);
    *column = (int)(is_from_right ? -number : number);
    return ok ||
           problem_set(problem,
                       "--column cannot be '%s': it takes all, a whole number from 1 to 1000, "
                       "or from -1 to -1000 to count from the right",
                       text);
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

static bool set_input(Input *input, const char *path, Problem *problem) {
    if (input->path) {
        return problem_set(problem, "--%s takes one file, and was given twice", input->name);
    }
    input->path = path;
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
    case 'n':
        return parse_column(value, &options->inputs.column, problem);
    case 'K':
        ok = parse_whole("skip", value, 0, UINT32_MAX, &number, problem);
        options->inputs.skip = (size_t)number;
        break;
    case 'O':
        options->inputs.accepts_any_order = true;
        break;
    case 'j':
        options->as_json = true;
        break;
    case 'x':
        ok = parse_whole("expect", value, 1, MAX_RUNS, &number, problem);
        options->expected_cards = (size_t)number;
        break;
    case 'h':
        options->wants_help = true;
        break;
    default:
        return set_input(&options->inputs.at[key - FIRST_INPUT], value, problem);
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
    const Inputs *inputs = &options->inputs;
    if (!inputs->count && (inputs->column || inputs->skip || inputs->accepts_any_order)) {
        return problem_set(problem, "%s needs a file of numbers",
                           inputs->column ? "--column"
                           : inputs->skip ? "--skip"
                                          : "--sort");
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
    bool ok = true;
    for (size_t i = 0; ok && i < inputs->count; i++) {
        ok = check_spared(inputs->at[i].path, options->out, problem);
    }
    return ok;
}

static bool apply_all(RunOptions *options, const struct option *all, int argc, char **argv,
                      Problem *problem) {
    optind = 0;
    for (;;) {
        const char *typed = argv[optind ? optind : 1];
        int position = -1;
        int key = getopt_long(argc, argv, "+:h", all, &position);
        if (key == -1) {
            break;
        }
        if (key == '?') {
            return refuse_option(typed, all, problem);
        }
        if (key == ':' || (position >= 0 && all[position].has_arg && is_missing(optarg, typed))) {
            return problem_set(problem, "%s needs a value", typed);
        }
        if (!apply(options, key, optarg, problem)) {
            return false;
        }
    }
    return optind == argc ||
           problem_set(problem, "unexpected argument '%s': see `bench --help`", argv[optind]);
}

bool run_options_parse(RunOptions *options, int argc, char **argv, Problem *problem) {
    *options = (RunOptions){.settings = {.device = "0", .seed = 1, .stall_seconds = 60}};
    List names = input_names();
    Inputs *inputs = &options->inputs;
    inputs->at = allocate_zeroed(names.count, sizeof(Input));
    struct option *all = allocate_zeroed(COUNT_OF(known_options) + names.count + 1, sizeof *all);
    memcpy(all, known_options, sizeof known_options);
    for (size_t i = 0; i < names.count; i++) {
        const MbExperiment *experiment =
            experiment_taking(registered_experiments(), names.items[i]);
        inputs->at[i].name = experiment_input(experiment, names.items[i])->name;
        all[COUNT_OF(known_options) + i] =
            (struct option){inputs->at[i].name, required_argument, NULL, FIRST_INPUT + (int)i};
    }
    bool ok = apply_all(options, all, argc, argv, problem);
    for (size_t i = 0; i < names.count; i++) {
        if (inputs->at[i].path) {
            inputs->at[inputs->count++] = inputs->at[i];
        }
    }
    free(all);
    list_free(&names);
    return ok && check_together(options, problem);
}

bool health_options_parse(RunOptions *options, int argc, char **argv, Problem *problem) {
    static const struct option health_options[] = {
        {"device", required_argument, NULL, 'd'},  {"expect", required_argument, NULL, 'x'},
        {"json", no_argument, NULL, 'j'},          {"out", required_argument, NULL, 'o'},
        {"timeout", required_argument, NULL, 'w'}, {"label", required_argument, NULL, 'l'},
        {"anonymous", no_argument, NULL, 'a'},     {"seed", required_argument, NULL, 'r'},
        {"help", no_argument, NULL, 'h'},          {0},
    };
    *options = (RunOptions){
        .settings = {.device = "all", .seed = 1, .counters = COUNTERS_OFF, .stall_seconds = 5}};
    return apply_all(options, health_options, argc, argv, problem);
}

void run_options_free(RunOptions *options) {
    selection_free(&options->selection);
    for (size_t i = 0; i < options->inputs.count; i++) {
        numbers_free(&options->inputs.at[i].numbers);
    }
    free(options->inputs.at);
    options->inputs = (Inputs){0};
}
