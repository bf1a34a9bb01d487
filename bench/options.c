#include "bench/options.h"

#include "harness/answers/answer.h"
#include "harness/results/meaning.h"
#include "harness/suite/descriptor.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"

#include <stdlib.h>
#include <string.h>

bool refuse_option(const char *typed, const struct option *options, Problem *problem) {
    char *name = must_have(strndup(typed, strcspn(typed, "=")));
    List all = {0}, completions = {0};
    for (; options->name; options++) {
        char *spelling = allocate_text("--%s", options->name);
        list_add_once(&all, spelling);
        if (strlen(name) > 2 && strncmp(spelling, name, strlen(name)) == 0) {
            list_add_once(&completions, spelling);
        }
        free(spelling);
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

int next_option(int argc, char **argv, const struct option *options, Problem *problem) {
    int option = getopt_long(argc, argv, ":h", options, NULL);
    if (option == ':') {
        problem_set(problem, "%s needs a value", argv[optind - 1]);
        return OPTION_BAD;
    }
    if (option == OPTION_BAD) {
        const char letter[] = {'-', (char)optopt, '\0'};
        bool is_long = strncmp(argv[optind - 1], "--", 2) == 0;
        refuse_option(is_long ? argv[optind - 1] : letter, options, problem);
    }
    return option;
}

bool parse_json_option(int argc, char **argv, const char *usage, bool *as_json, ExitStatus *status,
                       Problem *problem) {
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'}, {"help", no_argument, NULL, OPTION_HELP}, {0}};
    int option;
    while ((option = next_option(argc, argv, options, problem)) == 'j') {
        *as_json = true;
    }
    if (option == OPTION_HELP) {
        fputs(usage, stdout);
    } else if (option == OPTION_END && optind < argc) {
        problem_set(problem, "%s takes no arguments, but was given '%s'", argv[0], argv[optind]);
    }
    *status = *problem->text ? EXIT_USAGE : EXIT_DONE;
    return option == OPTION_END && *status == EXIT_DONE;
}

bool parse_percent_option(const char *name, double *fraction, Problem *problem) {
    char *end;
    *fraction = strtod(optarg, &end) / 100;
    bool valid = end > optarg && !end[*end == '%'] && *fraction >= 0 && *fraction < 1;
    return valid || problem_set(problem, "%s takes a percentage from 0 to under 100, not '%s'",
                                name, optarg);
}

void parse_choice_option(int option, Choice *choice) {
    if (option == OPTION_SUITE || option == OPTION_EXPERIMENT) {
        list_add_split(option == OPTION_SUITE ? &choice->suites : &choice->experiments, optarg,
                       ", ");
    }
}

bool check_operands(int argc, char **argv, Problem *problem) {
    return optind < argc ||
           problem_set(problem, "no result file given. See `bench %s --help`", argv[0]);
}

bool load_operands(ResultSet *set, int argc, char **argv, Problem *problem) {
    bool loaded = check_operands(argc, argv, problem) &&
                  result_set_load(set, argv + optind, (size_t)(argc - optind), stderr, problem);
    mark_extents(set->runs);
    use_own_wording(set->runs, registered_experiments());
    return loaded;
}
