// One table holds every option. Parsing, defaults and --help all come from it.
#include "bench/options.h"

#include "harness/pattern/pattern.h"
#include "harness/results/result_set.h"
#include "harness/suite/descriptor.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// How a value is read, and the type of the member of Options that gets it.
typedef enum {
    FLAG,     // bool; it takes no value
    WHOLE,    // size_t, from `min` to `max`
    PERCENT,  // double, as a share of 1
    COLUMN,   // int, up to `max` from either side
    CHOICE,   // unsigned or an enum: a position in `choices`
    WORDS,    // List; it is cut at commas, and may be repeated
    SETTING,  // List; it may be repeated
    TEXT,     // const char *, as are the rest
    ONE_FILE, // it may not be repeated
    LINE,     // of at most `max` bytes
    PROSE,    // control characters become spaces
    DEVICE,
} OptionType;

typedef struct {
    const char *name, *placeholder;
    unsigned commands; // of CommandBit
    OptionType type;
    size_t offset;
    const char *help;
    char *fallback; // the default, as it would be typed
    double min, max;
    bool takes_any_text;        // even if it is empty, or looks like an option
    const char *remedy;         // for a ONE_FILE that is repeated
    const char *const *choices; // ends with NULL
} Option;

// WITH_INPUTS stands for RUN in a program whose experiments take files of numbers.
enum { COSTING = PATTERN | TILE, MEASURING = RUN | MAP | HEALTH | COSTING };
enum { WITH_INPUTS = 1 << 15, EVERY_COMMAND = WITH_INPUTS - 1 };

#define AT(member) offsetof(Options, member)

static const char *const counter_modes[] = {
    [COUNTERS_AUTO] = "auto", [COUNTERS_ON] = "on", [COUNTERS_OFF] = "off", NULL};

// A name has several entries where commands give it different meanings or defaults.
static const Option table[] = {
    {"suite", "A,B", RUN | LIST, WORDS, AT(selection.suites), "only these suites"},
    {"experiment", "GLOB,...", RUN | LIST, WORDS, AT(selection.experiment_globs),
     "only these experiments, such as 'texture/*' or pitch"},
    {"variant", "GLOB,...", RUN, WORDS, AT(selection.variant_globs), "only these variants"},
    {"set", "AXIS=V,V", RUN, SETTING, AT(selection.settings),
     "these values of an axis. Counts take K, M, G, Ki, Mi and Gi"},
    {"quick", "", RUN, FLAG, AT(is_quick), "a few sizes of each experiment"},
    {"smoke", "", RUN, FLAG, AT(is_smoke), "those, and awkward sizes that test the kernels' edges"},

    {"space", "NAME", PATTERN, CHOICE, AT(space),
     "shared (the default), global (that of --indices), constant or texture",
     .choices = space_names},
    {"op", "NAME", PATTERN, CHOICE, AT(op), "load, store, atomic, ldmatrix or stmatrix",
     .fallback = "load", .choices = operation_names},
    {"bytes", "1|2|4|8|16", COSTING, WHOLE, AT(bytes),
     "of an element, which is what an index counts", .fallback = "4", .min = 1, .max = 16},
    {"access", "OP:BYTES:R,C", TILE, SETTING, AT(accesses),
     "each lane's operation, width, row and column; it may be repeated"},
    {"count", "N", PATTERN, WHOLE, AT(count),
     "accesses in global memory or a texture (default: up to 256 MiB of them)", .min = 1,
     .max = MOST_ACCESSES},
    {"threads", "N", PATTERN, WHOLE, AT(threads), "of a block (default 256)",
     .min = MB_WARP_THREADS, .max = MOST_THREADS},
    {"threads", "N", TILE, WHOLE, AT(threads), "of a block (default: as many as stay in the tile)",
     .min = MB_WARP_THREADS, .max = MOST_THREADS},
    {"loop", "N", PATTERN, WHOLE, AT(loops), "how many values k takes (default 8, if it is used)",
     .min = 1, .max = MOST_LOOPS},
    {"loop", "N", TILE, WHOLE, AT(loops),
     "how many values k takes (default: as many as stay in the tile)", .min = 1, .max = MOST_LOOPS},
    {"indices", "FILE", PATTERN, ONE_FILE, AT(indices), "a list of indices, as text or .npy"},
    {"row", "N", PATTERN, WHOLE, AT(row_length), "each of those names a row of N elements",
     .fallback = "1", .min = 1, .max = MB_MIB},
    {"spatter", "FILE", PATTERN, ONE_FILE, AT(spatter), "a suite of Spatter, as JSON"},
    {"predict", "", COSTING, FLAG, AT(predicts), "measure nothing"},

    {"device", "N|UUID", COSTING, DEVICE, AT(settings.device), "which GPU", .fallback = "0"},
    {"device", "N|UUID|all", RUN | MAP, DEVICE, AT(settings.device),
     "which GPU. With all, each gets its own file", .fallback = "0"},
    {"device", "N|UUID|all", HEALTH, DEVICE, AT(settings.device), "which GPU", .fallback = "all"},
    {"out", "FILE|DIR/|-", RUN, TEXT, AT(out),
     "where the CSV goes (default: a new file in results/)"},
    {"out", "FILE|DIR/", MAP | HEALTH | COSTING, TEXT, AT(out),
     "where the CSV goes (default: a new file for each card in results/)"},
    {"label", "TEXT", MEASURING, LINE, AT(label), "the name of this run in tables and charts",
     .max = 200},
    {"anonymous", "", MEASURING, FLAG, AT(anonymous),
     "leave out host name, UUID, PCI address and file names"},
    {"seed", "N", MEASURING, WHOLE, AT(seed), "for the random inputs", .fallback = "1",
     .max = UINT32_MAX},
    {"counters", "auto|on|off", RUN | MAP | COSTING, CHOICE, AT(settings.counters),
     "hardware counters. With on, a run without them fails", .fallback = "auto",
     .choices = counter_modes},
    {"profile", "", RUN, FLAG, AT(settings.profile),
     "launch each case once, for Nsight: no timing, counters or file"},
    {"timeout", "SECONDS", RUN | MAP | COSTING, WHOLE, AT(timeout_seconds),
     "fail a case that makes no progress for this long", .fallback = "60", .min = 1, .max = 1e6},
    {"timeout", "SECONDS", HEALTH, WHOLE, AT(timeout_seconds),
     "fail a card that makes no progress for this long", .fallback = "5", .min = 1, .max = 1e6},

    {"column", "N|all", WITH_INPUTS | PATTERN, COLUMN, AT(inputs.column),
     "their column, from 1 on the left or from -1 on the right, or every number", .max = 1000},
    {"skip", "N", WITH_INPUTS | PATTERN, WHOLE, AT(inputs.skip),
     "pass over the first N lines of the table", .max = UINT32_MAX},
    {"sort", "", WITH_INPUTS, FLAG, AT(inputs.accepts_any_order), "accept a table in any order"},

    {"out", "DIR", REPORT, TEXT, AT(report.folder),
     "where the report goes; it is created if missing"},
    {"title", "TEXT", REPORT, PROSE, AT(report.title), "heads the page, and is noted on each chart",
     .takes_any_text = true},
    {"png", "", REPORT, FLAG, AT(report.png), "draw PNG files as well as SVG"},
    {"identify", "", REPORT, FLAG, AT(identifies),
     "keep host names, UUIDs, PCI addresses and paths in the page and charts"},
    {"text", "", REPORT, FLAG, AT(as_text),
     "print answers, tables and the memory map; needs no --out and no gnuplot"},
    {"json", "", REPORT, FLAG, AT(as_json),
     "print the answers and the memory map as JSON; needs no --out"},

    {"all", "", MAP, FLAG, AT(in_full), "every parameter, with its range, and each SM"},

    {"cases", "", COMPARE, FLAG, AT(in_full), "also list every case"},
    {"csv", "", COMPARE, FLAG, AT(as_csv), "print every case as CSV, and nothing else"},
    {"threshold", "PCT", COMPARE, PERCENT, AT(threshold),
     "a smaller difference is a tie, as is one within the noise (default 2)"},

    {"baseline", "FILE", CHECK, ONE_FILE, AT(baseline), "a run of a good card of the same model",
     .remedy = ". Join several with cat"},
    {"reference", "", CHECK, FLAG, AT(by_reference),
     "judge a known model by built-in figures, and any other by hardware limits"},
    {"tolerance", "PCT", CHECK, PERCENT, AT(tolerance),
     "how much slower a group of cases may be (default 5; 10 with --reference)"},
    {"expect", "N", CHECK | HEALTH, WHOLE, AT(expected_cards),
     "fail if there are fewer than N cards", .min = 1, .max = MAX_RUNS},
    {"suite", "A,B", CHECK | COMPARE | REPORT, WORDS, AT(choice.suites), "only these suites",
     .takes_any_text = true},
    {"experiment", "GLOB,...", CHECK | COMPARE | REPORT, WORDS, AT(choice.experiments),
     "only these experiments", .takes_any_text = true},

    {"json", "", EVERY_COMMAND & ~(RUN | REPORT), FLAG, AT(as_json), "print the result as JSON"},
    {"help", "", EVERY_COMMAND, FLAG, AT(wants_help)},
};

// The options of one command.

typedef struct {
    Option *at;
    size_t count;
    List helps; // of the file inputs
} OptionSet;

static void add_option(OptionSet *set, Option option) {
    set->at = grow_by_one(set->at, set->count, sizeof option);
    set->at[set->count++] = option;
}

// Each file input of any experiment is an option, once, in the order of the declarations.
static void add_inputs(OptionSet *set) {
    const MbExperiment *const *all = registered_experiments();
    for (const MbExperiment *const *next = all; *next; next++) {
        for (size_t i = 0; i < (*next)->inputs.count; i++) {
            const MbInput *input = &(*next)->inputs.items[i];
            if (experiment_taking(all, input->name) == *next) {
                list_add(&set->helps, "%s: %s", (*next)->name, input->about);
                add_option(set, (Option){input->name, "FILE", WITH_INPUTS, ONE_FILE, AT(inputs),
                                         set->helps.items[set->helps.count - 1]});
            }
        }
    }
}

static OptionSet options_of(CommandBit command) {
    OptionSet set = {0};
    for (const Option *option = table; option < table + COUNT_OF(table); option++) {
        if (command == RUN && option->commands & WITH_INPUTS && !set.helps.count) {
            add_inputs(&set);
        }
        if (option->commands & (set.helps.count ? RUN | WITH_INPUTS : command)) {
            add_option(&set, *option);
        }
    }
    return set;
}

static void option_set_free(OptionSet *set) {
    free(set->at);
    list_free(&set->helps);
}

bool check_input_names(Problem *problem) {
    for (const Option *option = table; option < table + COUNT_OF(table); option++) {
        const MbExperiment *experiment = experiment_taking(registered_experiments(), option->name);
        if (experiment && option->commands & (RUN | WITH_INPUTS)) {
            return problem_set(
                problem,
                "the descriptor of %s is wrong: --%s is an option already, and cannot be an input",
                experiment->name, option->name);
        }
    }
    return true;
}

void options_print_help(CommandBit command) {
    OptionSet set = options_of(command);
    for (size_t i = 0; i < set.count; i++) {
        const Option *option = &set.at[i];
        if (option->help) {
            printf("%s  %-23s %s%s\n", i ? "" : "\n",
                   phrase("--%s %s", option->name, option->placeholder).text, option->help,
                   option->fallback ? phrase(" (default %s)", option->fallback).text : "");
        }
    }
    option_set_free(&set);
}

// Values.

static bool refuse_value(const Option *option, const char *text, Phrase allowed, Problem *problem) {
    return problem_set(problem, "--%s takes %s, not '%s'", option->name, allowed.text, text);
}

static bool is_whole(const char *text, double min, double max, double *number) {
    return parse_count(text, number) && *number >= min && *number <= max &&
           *number == floor(*number);
}

static bool read_whole(const Option *option, const char *text, size_t *whole, Problem *problem) {
    double number;
    if (!is_whole(text, option->min, option->max, &number)) {
        Phrase allowed = phrase("a whole number from %.0f to %.0f", option->min, option->max);
        return refuse_value(option, text, allowed, problem);
    }
    *whole = (size_t)number;
    return true;
}

static bool read_percent(const Option *option, const char *text, double *share, Problem *problem) {
    char *end;
    *share = strtod(text, &end) / 100;
    return (end > text && !end[*end == '%'] && *share >= 0 && *share < 1) ||
           refuse_value(option, text, phrase("a percentage from 0 to under 100"), problem);
}

static bool read_column(const Option *option, const char *text, int *column, Problem *problem) {
    double number = ALL_COLUMNS;
    bool is_from_right = *text == '-';
    if (strcasecmp(text, "all") != 0 && !is_whole(text + is_from_right, 1, option->max, &number)) {
        Phrase allowed = phrase("all, a whole number from 1 to %.0f, or from -1 to -%.0f to count "
                                "from the right",
                                option->max, option->max);
        return refuse_value(option, text, allowed, problem);
    }
    *column = (int)(is_from_right ? -number : number);
    return true;
}

static bool read_choice(const Option *option, const char *text, unsigned *choice,
                        Problem *problem) {
    for (*choice = 0; option->choices[*choice]; ++*choice) {
        if (strcasecmp(text, option->choices[*choice]) == 0) {
            return true;
        }
    }
    return problem_unknown_name(problem, phrase("--%s value", option->name).text, text,
                                option->choices, *choice);
}

static bool check_device(const char *text, Problem *problem) {
    bool is_index = strspn(text, "0123456789") == strlen(text);
    bool is_uuid = strncasecmp(text, "GPU-", 4) == 0 || strncasecmp(text, "MIG-", 4) == 0;
    return is_index || is_uuid || same_text(text, "all") ||
           problem_set(problem,
                       "--device takes an index, a UUID (GPU-...) or all, not '%s'. `bench doctor` "
                       "lists the GPUs",
                       text);
}

static bool check_line(const Option *option, const char *text, Problem *problem) {
    bool is_fit = (double)strlen(text) <= option->max && is_utf8(text);
    for (const char *letter = text; *letter; letter++) {
        is_fit &= !iscntrl((unsigned char)*letter);
    }
    return is_fit || problem_set(problem, "--%s takes one line of UTF-8 text, at most %.0f bytes",
                                 option->name, option->max);
}

static bool read_value(const Option *option, char *text, void *member, Problem *problem) {
    const char **kept = member;
    switch (option->type) {
    case FLAG:
        *(bool *)member = true;
        return true;
    case WHOLE:
        return read_whole(option, text, member, problem);
    case PERCENT:
        return read_percent(option, text, member, problem);
    case COLUMN:
        return read_column(option, text, member, problem);
    case CHOICE:
        return read_choice(option, text, member, problem);
    case WORDS:
        list_add_split(member, text, ", ");
        return true;
    case SETTING:
        list_add(member, "%s", text);
        return true;
    case TEXT:
        *kept = text;
        return true;
    case ONE_FILE:
        if (*kept) {
            return problem_set(problem, "--%s takes one file, and was given twice%s", option->name,
                               text_or(option->remedy, ""));
        }
        *kept = text;
        return true;
    case LINE:
        *kept = text;
        return check_line(option, text, problem);
    case PROSE:
        if (!is_utf8(text)) {
            return problem_set(problem, "--%s is not UTF-8 text", option->name);
        }
        *kept = make_printable(text);
        return true;
    case DEVICE:
        *kept = text;
        return check_device(text, problem);
    }
    return false;
}

// The command line.

// Until parsing ends, `inputs` has a place for each option of the set.
static bool apply(Options *options, const OptionSet *set, size_t index, char *text,
                  Problem *problem) {
    const Option *option = &set->at[index];
    void *member = (char *)options + option->offset;
    if (option->offset == AT(inputs)) {
        options->inputs.at[index].name = option->name;
        member = &options->inputs.at[index].path;
    }
    return read_value(option, text, member, problem);
}

// `typed` is as on the command line, with its dashes and any =VALUE.
static bool refuse_option(const char *typed, const OptionSet *set, Problem *problem) {
    char *name = must_have(strndup(typed, strcspn(typed, "=")));
    List all = {0}, completions = {0};
    for (size_t i = 0; i < set->count; i++) {
        list_add(&all, "--%s", set->at[i].name);
        if (strlen(name) > 2 && strncmp(all.items[i], name, strlen(name)) == 0) {
            list_add_once(&completions, all.items[i]);
        }
    }
    if (completions.count == 1) {
        problem_set(problem, "%s takes no value", completions.items[0]);
    } else {
        const List *choices = completions.count ? &completions : &all;
        problem_unknown_name(problem, "option", name, choices->items, choices->count);
    }
    list_free(&completions);
    list_free(&all);
    free(name);
    return false;
}

// In `--out --quick` the value was forgotten. `--label=--quick` means what it says.
static bool lacks_value(const Option *option, const char *value, const char *typed) {
    return option->type != FLAG && !option->takes_any_text &&
           (value[strspn(value, ", ")] == '\0' ||
            (strncmp(value, "--", 2) == 0 && !strchr(typed, '=')));
}

enum { FILE_KEY = 1, FIRST_OPTION_KEY = 256 }; // what getopt_long returns

static bool read_arguments(Options *options, const OptionSet *set, const struct option *known,
                           CommandBit command, int argc, char **argv, Problem *problem) {
    optind = 0;
    getopt_long(1, argv, "-:h", known, NULL); // which makes it start anew
    while (!options->wants_help && optind < argc) {
        const char *typed = argv[optind];
        if (command == PATTERN && typed[0] == '-' && typed[1] != '-' && !same_text(typed, "-h")) {
            options->files[options->file_count++] = argv[optind++]; // as in -lane+31
            continue;
        }
        int key = getopt_long(argc, argv, "-:h", known, NULL);
        size_t index = (size_t)(key - FIRST_OPTION_KEY);
        if (key == -1) {
            break;
        }
        if (key == 'h') {
            options->wants_help = true;
        } else if (key == FILE_KEY) {
            options->files[options->file_count++] = optarg;
        } else if (key == '?') {
            return refuse_option(typed, set, problem);
        } else if (key == ':' || lacks_value(&set->at[index], optarg, typed)) {
            return problem_set(problem, "%s needs a value", typed);
        } else if (apply(options, set, index, optarg, problem)) {
            list_add_once(&options->given, set->at[index].name);
        } else {
            return false;
        }
    }
    while (optind < argc) { // after "--"
        options->files[options->file_count++] = argv[optind++];
    }
    return true;
}

bool options_parse(Options *options, CommandBit command, int argc, char **argv, Problem *problem) {
    OptionSet set = options_of(command);
    Inputs *inputs = &options->inputs;
    inputs->at = allocate_zeroed(set.count, sizeof(Input));
    options->files = allocate_zeroed((size_t)argc, sizeof(char *));
    struct option *known = allocate_zeroed(set.count + 1, sizeof *known);
    for (size_t i = 0; i < set.count; i++) {
        int has_value = set.at[i].type == FLAG ? no_argument : required_argument;
        known[i] = (struct option){set.at[i].name, has_value, NULL, FIRST_OPTION_KEY + (int)i};
        if (set.at[i].fallback) {
            apply(options, &set, i, set.at[i].fallback, problem);
        }
    }
    bool ok = read_arguments(options, &set, known, command, argc, argv, problem);
    for (size_t i = 0; i < set.count; i++) {
        if (inputs->at[i].path) {
            inputs->at[inputs->count++] = inputs->at[i];
        }
    }
    options->selection.sizes = options->is_smoke   ? SIZES_SMOKE
                               : options->is_quick ? SIZES_QUICK
                                                   : SIZES_FULL;
    options->settings.seed = (uint32_t)options->seed;
    options->settings.stall_seconds = (double)options->timeout_seconds;
    free(known);
    option_set_free(&set);
    return ok;
}
