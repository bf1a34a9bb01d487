#include "harness/run/progress.h"

#include "harness/support/clock.h"
#include "harness/support/text.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

Progress progress_begin(void) {
    return (Progress){.began = seconds_now()};
}

void progress_clear(Progress *progress) {
    if (progress->shown_width) {
        fprintf(stderr, "%*s\r", progress->shown_width, "");
        progress->shown_width = 0;
    }
}

void progress_show(Progress *progress, const char *experiment, size_t done, size_t total) {
    bool on_terminal = isatty(STDERR_FILENO);
    if (experiment == progress->experiment && (!on_terminal || done == progress->done)) {
        return;
    }
    progress->experiment = experiment;
    progress->done = done;

    char line[128] = "";
    append_text(line, sizeof line, "[%zu/%zu] %s", done, total, experiment);
    if (done > 0) {
        double seconds_per_case = (seconds_now() - progress->began) / (double)done;
        append_text(line, sizeof line, ", about %.0f s left",
                    ceil(seconds_per_case * (double)(total - done)));
    }
    if (on_terminal) {
        // The cursor is left at the start, so that a warning from the worker covers the line.
        progress->shown_width = fprintf(stderr, "%-*s\r", progress->shown_width, line) - 1;
    } else {
        fprintf(stderr, "%s\n", line);
    }
}
