#include "harness/render/gnuplot.h"

#include "harness/support/text.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// gnuplot exits 0 even if the disk filled up under it.
static bool is_whole(const char *path) {
    const char *ending = ends_with(path, ".svg") ? "</svg>" : "IEND";
    char tail[16] = "";
    FILE *file = fopen(path, "rb");
    if (!file) {
        return false;
    }
    bool read = fseek(file, -(long)sizeof tail, SEEK_END) == 0 && fread(tail, sizeof tail, 1, file);
    fclose(file);
    return read && memmem(tail, sizeof tail, ending, strlen(ending));
}

bool gnuplot_draw(const char *data, const char *picture, const char *name, Problem *problem) {
    unlink(picture);
    // -d leaves out the user's start-up file.
    char *const command[] = {"gnuplot",       "-d", "-c", "plots/chart.gp", (char *)data,
                             (char *)picture, NULL};
    pid_t child;
    int error = posix_spawnp(&child, command[0], NULL, NULL, command, environ);
    if (error == ENOENT) {
        return problem_set(problem,
                           "gnuplot is not installed (Debian: gnuplot-nox; conda-forge: gnuplot)");
    }
    if (error) {
        return problem_set(problem, "cannot run gnuplot: %s", strerror(error));
    }
    int status;
    bool drawn = waitpid(child, &status, 0) == child && status == 0 && is_whole(picture);
    return drawn || problem_set(problem, "gnuplot could not draw %s", name);
}
