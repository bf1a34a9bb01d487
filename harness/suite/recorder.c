#include "harness/suite/recorder.h"

#include "harness/render/output.h"
#include "harness/results/csv.h"
#include "harness/results/meaning.h"
#include "harness/support/clock.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Progress on standard error: one line that is rewritten on a terminal, else a line an experiment.

static Progress progress_begin(void) {
    return (Progress){.began = seconds_now()};
}

// Makes way for other output.
static void progress_clear(Progress *progress) {
    if (progress->shown_width) {
        fprintf(stderr, "%*s\r", progress->shown_width, "");
        progress->shown_width = 0;
    }
}

static void progress_show(Progress *progress, const char *experiment, size_t done, size_t total) {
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

// Turns finished measurements into rows, in plan order: into the result file, and onto the terminal
// as each experiment ends.

static void begin(Recorder *recorder) {
    const MbDevice *device = &recorder->shared->device;
    identity_begin(&recorder->identity, recorder->shared, recorder->label, recorder->settings->seed,
                   recorder->anonymous);
    recorder->identity.inputs = recorder->plan->inputs;
    recorder->rows = allocate_zeroed(recorder->plan->case_count, sizeof(Row));
    recorder->progress = progress_begin();
    fprintf(stderr, "%s: %u SMs, %s of L2, %s of memory\n", device->name, device->sm_count,
            format_bytes((double)device->l2_bytes).text,
            format_bytes((double)device->memory_bytes).text);
}

static void warn(Recorder *recorder, const Row *row, const char *what, const char *detail) {
    progress_clear(&recorder->progress);
    fprintf(stderr, "bench: %s %s at %s=%s%s%s %s: %s\n", row->experiment, row->variant,
            row->x_name, text_or(row->x_text, format_count(row->x).text), row->params[0] ? " " : "",
            row->params, what, detail);
}

// The probe finds another process only while that one has a kernel running, and so misses it at
// some of the points that it slows.
static void spread_contention(Recorder *recorder, Row *row) {
    const size_t points_after = 3;
    List *texts = &recorder->identity.texts;
    if (is_contended(row)) {
        if (!recorder->contended_count) {
            warn(recorder, row, "is contended", "another process is using the GPU");
        }
        recorder->first_trusted_point = recorder->next_point + 1 + points_after;
    } else if (is_measured(row) && recorder->next_point < recorder->first_trusted_point) {
        list_add(texts, "%s%scontended", row->flags, *row->flags ? " " : "");
        list_add(texts, "%s%sanother process was using the GPU just before", row->note,
                 *row->note ? "; " : "");
        row->flags = texts->items[texts->count - 2];
        row->note = texts->items[texts->count - 1];
    }
    recorder->contended_count += is_contended(row);
}

static bool is_in_last_experiment(const Recorder *recorder) {
    const Plan *plan = recorder->plan;
    return plan->points[recorder->next_point].experiment ==
           plan->points[plan->point_count - 1].experiment;
}

// The first case after the one being recorded that is not known to be omitted, or the number of
// cases. Only the last experiment is searched, since each experiment has a row.
static size_t find_successor(const Recorder *recorder) {
    const Plan *plan = recorder->plan;
    const Measurement *measurements = recorder->shared->measurements;
    size_t next = recorder->next_case + 1;
    while (is_in_last_experiment(recorder) && next < plan->case_count &&
           measurements[next].stage == STAGE_FINISHED && measurements[next].is_omitted) {
        next++;
    }
    return next;
}

// The run's last row must say that it is the last, which shows only when the remaining cases have
// been omitted. That takes no time, so the wait is short.
static bool should_wait(Recorder *recorder) {
    const double most_seconds = 1;
    size_t next = find_successor(recorder);
    bool is_open = is_in_last_experiment(recorder) && next < recorder->plan->case_count &&
                   recorder->shared->measurements[next].stage == STAGE_PENDING;
    if (is_open && recorder->waiting_since == 0) {
        recorder->waiting_since = seconds_now();
    }
    return is_open && seconds_now() - recorder->waiting_since < most_seconds;
}

// An omitted case has a row only where its experiment would have none, or the run no last one.
static bool needs_row(const Recorder *recorder) {
    size_t count = recorder->row_count;
    return !recorder->shared->measurements[recorder->next_case].is_omitted ||
           count == recorder->summarised_count ||
           (recorder->next_case + 1 == recorder->plan->case_count && !recorder->passed_over_count &&
            recorder->rows[count - 1].planned_rows > (double)count);
}

static bool record(Recorder *recorder, const PlannedPoint *planned, size_t index,
                   Problem *problem) {
    Row *row = &recorder->rows[recorder->row_count++];
    *row = recorder->shared->measurements[recorder->next_case].row;
    row->planned_rows = (double)(recorder->row_count + recorder->passed_over_count +
                                 recorder->plan->case_count - find_successor(recorder));
    recorder->waiting_since = 0;
    identity_stamp(&recorder->identity, planned, planned->variants[index], row);
    spread_contention(recorder, row);
    recorder->skipped_count += is_skipped(row);
    if (is_failed(row)) {
        recorder->failed_count++;
        warn(recorder, row, "failed", row->note);
    } else if (is_refuted(row)) {
        recorder->refuted_count++;
        warn(recorder, row, "is refuted by the counters", row->expected);
    } else if (is_over_limit(row)) {
        warn(recorder, row, "is faster than the hardware allows", row->note);
    } else if (recorder->settings->profile && is_skipped(row)) {
        warn(recorder, row, "is skipped", row->note);
    }
    return !recorder->file.destination || result_file_append(&recorder->file, row, problem);
}

// Without its tables the run stops, but rows that are finished still go to the file.
static void summarise(Recorder *recorder, Problem *problem) {
    size_t first = recorder->summarised_count;
    recorder->summarised_count = recorder->row_count;
    progress_clear(&recorder->progress);
    if (recorder->passed_over_count && recorder->row_count) {
        Rows run = rows_of(recorder->rows, recorder->row_count);
        mark_extent(run);
        free(run.at);
    }
    if (!recorder->tables || first == recorder->row_count) {
        return;
    }
    fputc('\n', recorder->tables);
    Rows rows = rows_of(recorder->rows + first, recorder->row_count - first);
    summary_print_experiments(recorder->tables, rows);
    free(rows.at);
    if (fflush(recorder->tables) != 0) {
        problem_set(problem, "cannot write to standard output: %s", strerror(errno));
        recorder->tables = NULL;
        recorder->is_broken = true;
    }
}

static bool record_finished(Recorder *recorder, bool pass_over_unfinished, Problem *problem) {
    const Plan *plan = recorder->plan;
    while (recorder->next_point < plan->point_count) {
        const PlannedPoint *planned = &plan->points[recorder->next_point];
        size_t index = recorder->next_case - planned->first_case;
        bool is_finished =
            recorder->shared->measurements[recorder->next_case].stage == STAGE_FINISHED;
        bool has_row = is_finished && needs_row(recorder);
        if (!pass_over_unfinished && (!is_finished || (has_row && should_wait(recorder)))) {
            return true;
        }
        if (has_row && !record(recorder, planned, index, problem)) {
            return false;
        }
        recorder->passed_over_count += !is_finished;
        recorder->next_case++;
        if (index + 1 == planned->case_count && (++recorder->next_point == plan->point_count ||
                                                 planned[1].experiment != planned->experiment)) {
            summarise(recorder, problem);
        }
    }
    return true;
}

static bool catch_up(Recorder *recorder, bool pass_over_unfinished, Problem *problem) {
    if (!recorder->rows) {
        begin(recorder);
    }
    if (!recorder->file_is_broken && !record_finished(recorder, pass_over_unfinished, problem)) {
        recorder->is_broken = recorder->file_is_broken = true;
    }
    return !recorder->is_broken;
}

bool recorder_catch_up(void *context, Problem *problem) {
    Recorder *recorder = context;
    const Plan *plan = recorder->plan;
    if (!catch_up(recorder, false, problem)) {
        return false;
    }
    for (size_t i = recorder->next_point; i < plan->point_count; i++) {
        const PlannedPoint *planned = &plan->points[i];
        size_t last_case = planned->first_case + planned->case_count - 1;
        if (recorder->shared->measurements[last_case].stage == STAGE_PENDING) {
            progress_show(&recorder->progress, planned->experiment->name, planned->first_case,
                          plan->case_count);
            break;
        }
    }
    return true;
}

static void sum_up(const Recorder *recorder) {
    if (recorder->tables) {
        Rows rows = rows_of(recorder->rows, recorder->row_count);
        fputc('\n', recorder->tables);
        summary_print_ending(recorder->tables, rows);
        free(rows.at);
        fflush(recorder->tables);
    }
    if (recorder->copy) {
        csv_write_header(recorder->copy);
        for (size_t i = 0; i < recorder->row_count; i++) {
            csv_write_row(recorder->copy, &recorder->rows[i]);
        }
    }
    if (recorder->refuted_count) {
        fprintf(stderr, "bench: the counters refute %zu of the cases\n", recorder->refuted_count);
    }
    if (recorder->contended_count) {
        fprintf(stderr,
                "bench: warning: %zu of the cases are contended, and others may be slow too. Run "
                "again when the GPU is free\n",
                recorder->contended_count);
    }
    if (recorder->skipped_count == recorder->row_count) {
        fprintf(stderr, "bench: nothing was measured: every case was skipped (%s)\n",
                recorder->rows[0].note);
    }
    if (recorder->file.path && !is_standard_output(recorder->file.destination)) {
        fprintf(stderr, "Wrote %zu rows to %s\n", recorder->row_count, recorder->file.path);
    }
}

bool recorder_finish(Recorder *recorder, Problem *problem) {
    bool written = !recorder->shared->has_started || catch_up(recorder, true, problem);
    progress_clear(&recorder->progress);
    if (!recorder->file_is_broken && recorder->row_count) {
        sum_up(recorder);
    }
    written = result_file_close(&recorder->file, problem) && written;
    if (recorder->failed_count && !problem->text[0]) {
        problem_set(problem, "%zu of %zu cases failed", recorder->failed_count,
                    recorder->row_count);
    }
    free(recorder->rows);
    list_free(&recorder->identity.texts);
    return written && !recorder->failed_count;
}
