// Finds the command, gives it its options, and sees that its output was written.
#include "bench/command.h"
#include "harness/answers/answer.h"
#include "harness/results/meaning.h"
#include "harness/suite/descriptor.h"
#include "harness/support/files.h"
#include "version.h"

#include <errno.h>
#include <fcntl.h>
#include <membench/experiment.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name, *summary;
    const Command *command;
} commands[] = {
    {"run", "measure a GPU (the default)", &run_command},
    {"pattern", "say what an access pattern costs; needs no GPU", &pattern_command},
    {"tile", "find the best layout of a shared tile; needs no GPU", &tile_command},
    {"list", "show the experiments, or the variants and axes of some", &list_command},
    {"doctor", "show what this machine allows, and a remedy for each problem", &doctor_command},
    {"report", "give the answers of result files, or the recorded ones, or draw a page",
     &report_command},
    {"map", "give the hardware's parameters: cache sizes, latencies and rates", &map_command},
    {"health", "test every GPU in a few seconds, and give each a verdict", &health_command},
    {"compare", "compare result files with the first", &compare_command},
    {"check", "give a verdict for each GPU of a fleet", &check_command},
};

static volatile sig_atomic_t is_pipe_closed;

static void note_closed_pipe(int signal_number) {
    is_pipe_closed = signal_number;
}

bool check_files_given(const Options *options, Problem *problem) {
    return options->file_count ||
           problem_set(problem, "no result file given. See `bench %s --help`", options->command);
}

ResultSet *load_files(const Options *options, Problem *problem) {
    ResultSet *set = LASTING(ResultSet);
    if (!check_files_given(options, problem) ||
        !result_set_load(set, options->files, options->file_count, stderr, problem)) {
        return NULL;
    }
    mark_extents(set->runs);
    use_own_wording(set->runs, registered_experiments());
    return set;
}

ResultSet *load_recorded(Problem *problem) {
    ResultSet *set = LASTING(ResultSet);
    for (const Asset *asset = assets; asset->name; asset++) {
        if (strncmp(asset->name, "recorded/", strlen("recorded/")) == 0 &&
            !result_set_add(set, asset->name, asset->text, strlen(asset->text), stderr, problem)) {
            return NULL;
        }
    }
    result_set_name_runs(set);
    mark_extents(set->runs);
    use_own_wording(set->runs, registered_experiments());
    return set;
}

static bool is_help(const char *argument) {
    return same_text(argument, "--help") || same_text(argument, "-h");
}

static ExitStatus start(const char *name, const Command *command, int argc, char **argv,
                        Problem *problem) {
    Options *options = LASTING(Options);
    options->command = name;
    if (!command->bit) {
        options->wants_help = argc > 1 && is_help(argv[1]);
    } else if (!options_parse(options, command->bit, argc, argv, problem)) {
        return EXIT_USAGE;
    }
    if (options->wants_help) {
        fputs(command->usage, stdout);
        options_print_help(command->bit);
        if (command->epilogue) {
            printf("\n%s", command->epilogue);
        }
        return EXIT_DONE;
    }
    if (options->file_count && !command->takes_files) {
        problem_set(problem, "unexpected argument '%s': see `bench %s --help`", options->files[0],
                    name);
        return EXIT_USAGE;
    }
    return !command->check || command->check(options, problem) ? command->run(options, problem)
                                                               : EXIT_USAGE;
}

static ExitStatus dispatch(int argc, char **argv, Problem *problem) {
    const size_t count = COUNT_OF(commands);
    const char *first = argc > 1 ? argv[1] : "-";

    if (!check_experiments(problem)) {
        return EXIT_USAGE;
    }
    if (strcmp(first, "--version") == 0) {
        puts("cuda-membench " MEMBENCH_VERSION);
        return EXIT_DONE;
    }
    if (is_help(first)) {
        puts("cuda-membench answers questions about GPU memory on the GPU at hand.\n\n"
             "Commands (each takes --help):");
        for (size_t i = 0; i < count; i++) {
            printf("  bench %-8s %s\n", commands[i].name, commands[i].summary);
        }
        puts("\n`bench --version` prints the version.\n");
    }
    if (first[0] == '-') {
        return start("run", &run_command, argc, argv, problem);
    }
    const char *names[COUNT_OF(commands)];
    for (size_t i = 0; i < count; i++) {
        names[i] = commands[i].name;
        if (strcmp(first, names[i]) == 0) {
            return start(first, commands[i].command, argc - 1, argv + 1, problem);
        }
    }
    problem_unknown_name(problem, "command", first, names, count);
    return EXIT_USAGE;
}

// Else a result file could open as standard output, and get the tables. Writes still fail.
static void occupy_closed_streams(void) {
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0) {
            open("/dev/null", O_RDONLY);
        }
    }
}

// The locale is never set, so numbers are read and written alike everywhere.
int mb_main(int argc, char **argv) {
    // A closed pipe or a file size limit must not kill a run that has rows to save.
    signal(SIGPIPE, note_closed_pipe);
    signal(SIGXFSZ, SIG_IGN);
    // If the caller ignores it, how a child process ended cannot be learnt.
    signal(SIGCHLD, SIG_DFL);
    occupy_closed_streams();

    Problem problem = {""};
    ExitStatus status = dispatch(argc, argv, &problem);
    errno = 0;
    // A reader such as `head` has all that it wants.
    if ((fflush(stdout) != 0 || ferror(stdout)) && !is_pipe_closed && status == EXIT_DONE) {
        problem_set(&problem, "cannot write to standard output%s%s", errno ? ": " : "",
                    errno ? strerror(errno) : "");
        status = EXIT_FAILED;
    }
    if (problem.text[0]) {
        fprintf(stderr, "bench: %s\n", problem.text);
    }
    return (int)status;
}
