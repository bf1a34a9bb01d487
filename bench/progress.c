#include "bench/progress.h"

#include "harness/render/output.h"
#include "harness/results/meaning.h"
#include "harness/support/clock.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void progress_begin(Progress *progress) {
    const MbDevice *device = &progress->recorder->card->shared->device;
    progress->began = seconds_now();
    fprintf(stderr, "%s: %u SMs, %s of L2, %s of memory\n", device->name, device->sm_count,
            format_bytes((double)device->l2_bytes).text,
            format_bytes((double)device->memory_bytes).text);
}

// Makes way for other output.
static void clear_line(Progress *progress) {
    if (progress->shown_width) {
        fprintf(stderr, "%*s\r", progress->shown_width, "");
        progress->shown_width = 0;
    }
}

void progress_show(Progress *progress) {
    const PlannedPoint *point = recorder_point_at_work(progress->recorder);
    if (!point) {
        return;
    }
    const char *experiment = point->experiment->name;
    size_t done = point->first_case, total = progress->recorder->plan->case_count;
    bool on_terminal = isatty(STDERR_FILENO);
    if (experiment == progress->shown_experiment &&
        (!on_terminal || done == progress->shown_done)) {
        return;
    }
    progress->shown_experiment = experiment;
    progress->shown_done = done;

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

static void warn(Progress *progress, const Row *row, const char *what, const char *detail) {
    clear_line(progress);
    fprintf(stderr, "bench: %s %s at %s=%s%s%s %s: %s\n", row->experiment, row->variant,
            row->x_name, text_or(row->x_text, format_count(row->x).text), row->params[0] ? " " : "",
            row->params, what, detail);
}

static void note_row(Progress *progress, const Row *row) {
    if (is_contended(row) && progress->contended_count++ == 0) {
        warn(progress, row, "is contended", "another process is using the GPU");
    }
    progress->skipped_count += is_skipped(row);
    if (is_failed(row)) {
        progress->failed_count++;
        warn(progress, row, "failed", row->note);
    } else if (is_refuted(row)) {
        progress->refuted_count++;
        warn(progress, row, "is refuted by the counters", row->expected);
    } else if (is_over_limit(row)) {
        warn(progress, row, "is faster than the hardware allows", row->note);
    } else if (progress->recorder->card->settings.profile && is_skipped(row)) {
        warn(progress, row, "is skipped", row->note);
    }
}

// With the rows from `first` on. False if it could not be written.
static bool print_table(Progress *progress, void (*print)(FILE *, Rows), size_t first) {
    const Recorder *recorder = progress->recorder;
    clear_line(progress);
    if (!progress->tables || progress->is_broken) {
        return true;
    }
    Rows rows = rows_of(recorder->rows + first, recorder->row_count - first);
    fputc('\n', progress->tables);
    print(progress->tables, rows);
    return fflush(progress->tables) == 0;
}

void progress_note_case(Progress *progress, Problem *problem) {
    const Recorder *recorder = progress->recorder;
    if (progress->warned_count < recorder->row_count) {
        note_row(progress, &recorder->rows[progress->warned_count++]);
    }
    // On a terminal, the tables of many experiments would only scroll away.
    const Plan *plan = recorder->plan;
    bool is_brief = isatty(STDOUT_FILENO) &&
                    plan->points->experiment != plan->points[plan->point_count - 1].experiment;
    if (progress->tabled_count < recorder->ended_count && !recorder->file->is_broken && !is_brief &&
        !print_table(progress, summary_print_experiments, progress->tabled_count)) {
        progress->is_broken = true;
        problem_set(problem, "cannot write to standard output: %s", strerror(errno));
    }
    progress->tabled_count = recorder->ended_count;
}

void progress_end(Progress *progress) {
    const Recorder *recorder = progress->recorder;
    const ResultFile *file = recorder->file;
    clear_line(progress);
    if (!recorder->row_count || file->is_broken) {
        return;
    }
    print_table(progress, summary_print_ending, 0); // mb_main reports a failure
    if (progress->refuted_count) {
        fprintf(stderr, "bench: the counters refute %zu of the cases\n", progress->refuted_count);
    }
    if (progress->contended_count) {
        fprintf(stderr,
                "bench: warning: %zu of the cases are contended, and others may be slow too. Run "
                "again when the GPU is free\n",
                progress->contended_count);
    }
    if (progress->skipped_count == recorder->row_count) {
        fprintf(stderr, "bench: nothing was measured: every case was skipped (%s)\n",
                recorder->rows[0].note);
    }
    if (file->path && !is_standard_output(file->destination)) {
        fprintf(stderr, "Wrote %zu rows to %s\n", recorder->row_count, file->path);
    }
}
