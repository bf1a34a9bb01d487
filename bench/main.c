#include "bench/command.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"
#include "version.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_COMMANDS = 16 };

static size_t gather_commands(const Command *commands[MAX_COMMANDS]) {
    const Command *const tables[] = {gpu_commands, result_commands};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const Command *command = tables[i]; command->name; command++) {
            commands[count++] = command;
        }
    }
    return count;
}

static ExitStatus dispatch(int argc, char **argv, Problem *problem) {
    const Command *commands[MAX_COMMANDS];
    size_t count = gather_commands(commands);
    const char *first = argc > 1 ? argv[1] : "-";

    if (strcmp(first, "--version") == 0) {
        puts("cuda-membench " MEMBENCH_VERSION);
        return EXIT_DONE;
    }
    if (strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0) {
        puts("cuda-membench answers questions about GPU memory on the GPU at hand.\n\n"
             "Commands (each takes --help):");
        for (size_t i = 0; i < count; i++) {
            printf("  bench %-8s %s\n", commands[i]->name, commands[i]->summary);
        }
        puts("\n`bench --version` prints the version.\n");
    }
    if (first[0] == '-') {
        return gpu_commands[0].run(argc, argv, problem);
    }
    const char *names[MAX_COMMANDS];
    for (size_t i = 0; i < count; i++) {
        names[i] = commands[i]->name;
        if (strcmp(first, names[i]) == 0) {
            return commands[i]->run(argc - 1, argv + 1, problem);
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
int main(int argc, char **argv) {
    // A closed pipe or a file size limit is a write error like any other.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    // If the caller ignores it, how a child process ended cannot be learnt.
    signal(SIGCHLD, SIG_DFL);
    occupy_closed_streams();

    Problem problem = {""};
    ExitStatus status = dispatch(argc, argv, &problem);
    errno = 0;
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_DONE) {
        problem_set(&problem, "cannot write to standard output%s%s", errno ? ": " : "",
                    errno ? strerror(errno) : "");
        status = EXIT_FAILED;
    }
    if (problem.text[0]) {
        fprintf(stderr, "bench: %s\n", problem.text);
    }
    return (int)status;
}
