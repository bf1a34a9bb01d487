// Finds the command, and sees that its output was written.
#include "bench/command.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"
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
    Command *run;
} commands[] = {
    {"run", "measure a GPU (the default)", run_command},
    {"list", "show the experiments, with their questions, variants and axes", list_command},
    {"doctor", "show what this machine allows, and a remedy for each problem", doctor_command},
    {"report", "give the answers, charts and a page of result files", report_command},
    {"map", "give the hardware's parameters: cache sizes, latencies and rates", map_command},
    {"health", "test every GPU in a few seconds, and give each a verdict", health_command},
    {"compare", "compare result files with the first", compare_command},
    {"check", "give a verdict for each GPU of a fleet", check_command},
};

static volatile sig_atomic_t is_pipe_closed;

static void note_closed_pipe(int signal_number) {
    is_pipe_closed = signal_number;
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
    if (strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0) {
        puts("cuda-membench answers questions about GPU memory on the GPU at hand.\n\n"
             "Commands (each takes --help):");
        for (size_t i = 0; i < count; i++) {
            printf("  bench %-8s %s\n", commands[i].name, commands[i].summary);
        }
        puts("\n`bench --version` prints the version.\n");
    }
    if (first[0] == '-') {
        return run_command(argc, argv, problem);
    }
    const char *names[COUNT_OF(commands)];
    for (size_t i = 0; i < count; i++) {
        names[i] = commands[i].name;
        if (strcmp(first, names[i]) == 0) {
            return commands[i].run(argc - 1, argv + 1, problem);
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
