#include "harness/suite/recorder.h"

#include "harness/results/csv.h"
#include "harness/results/meaning.h"
#include "harness/support/clock.h"
#include "harness/support/memory.h"

#include <stdlib.h>

static const Measurement *measurement_of(const Recorder *recorder, size_t case_number) {
    return &recorder->card->shared->measurements[case_number];
}

void recorder_begin(Recorder *recorder, const char *label, bool anonymous) {
    const Plan *plan = recorder->plan;
    RunIdentity *identity = &recorder->identity;
    identity_begin(identity, recorder->card->shared, label, recorder->card->settings.seed,
                   anonymous);
    identity->inputs = plan->inputs;
    for (size_t i = 0; plan->is_for_health && i < plan->case_count; i++) {
        identity->health_rows += measurement_has_row(measurement_of(recorder, i));
    }
    recorder->rows = allocate_zeroed(plan->case_count, sizeof(Row));
}

// The probe finds another process only while that one has a kernel running, and so misses it at
// some of the points that it slows.
static void spread_contention(Recorder *recorder, Row *row) {
    const size_t points_after = 3;
    List *texts = &recorder->identity.texts;
    if (is_contended(row)) {
        recorder->first_trusted_point = recorder->next_point + 1 + points_after;
    } else if (is_measured(row) && recorder->next_point < recorder->first_trusted_point) {
        list_add(texts, "%s%scontended", row->flags, *row->flags ? " " : "");
        list_add(texts, "%s%sanother process was using the GPU just before", row->note,
                 *row->note ? "; " : "");
        row->flags = texts->items[texts->count - 2];
        row->note = texts->items[texts->count - 1];
    }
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
    const Measurement *measurements = recorder->card->shared->measurements;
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
                   measurement_of(recorder, next)->stage == STAGE_PENDING;
    if (is_open && recorder->waiting_since == 0) {
        recorder->waiting_since = seconds_now();
    }
    return is_open && seconds_now() - recorder->waiting_since < most_seconds;
}

// An omitted case has a row only where its experiment would have none, or the run no last one.
// `bench health` has counted its rows, and needs neither.
static bool needs_row(const Recorder *recorder) {
    size_t count = recorder->row_count;
    bool is_omitted = measurement_of(recorder, recorder->next_case)->is_omitted;
    if (!is_omitted || recorder->plan->is_for_health) {
        return !is_omitted;
    }
    return count == recorder->ended_count ||
           (recorder->next_case + 1 == recorder->plan->case_count && !recorder->passed_over_count &&
            recorder->rows[count - 1].planned_rows > (double)count);
}

static void record(Recorder *recorder, const PlannedPoint *planned, size_t variant,
                   Problem *problem) {
    Row *row = &recorder->rows[recorder->row_count++];
    *row = measurement_of(recorder, recorder->next_case)->row;
    identity_stamp(&recorder->identity, planned, variant, row);
    if (recorder->plan->is_for_health) {
        row->planned_rows = row->health_rows;
    } else {
        row->planned_rows = (double)(recorder->row_count + recorder->passed_over_count +
                                     recorder->plan->case_count - find_successor(recorder));
        spread_contention(recorder, row);
    }
    recorder->waiting_since = 0;
    result_file_append(recorder->file, row, problem);
}

static void end_experiment(Recorder *recorder) {
    recorder->ended_count = recorder->row_count;
    if (recorder->passed_over_count && recorder->row_count) {
        Rows run = rows_of(recorder->rows, recorder->row_count);
        mark_extent(run);
    }
}

bool recorder_advance(Recorder *recorder, Problem *problem) {
    const Plan *plan = recorder->plan;
    if (recorder->next_point == plan->point_count) {
        return false;
    }
    const PlannedPoint *planned = &plan->points[recorder->next_point];
    size_t index = recorder->next_case - planned->first_case;
    bool is_finished = measurement_of(recorder, recorder->next_case)->stage == STAGE_FINISHED;
    bool has_row = is_finished && needs_row(recorder);
    if (recorder->card->state == CARD_RUNNING &&
        (!is_finished || (has_row && should_wait(recorder)))) {
        return false;
    }
    if (has_row) {
        record(recorder, planned, planned->variants[index], problem);
    }
    recorder->passed_over_count += !is_finished;
    recorder->next_case++;
    if (index + 1 == planned->case_count && (++recorder->next_point == plan->point_count ||
                                             planned[1].experiment != planned->experiment)) {
        end_experiment(recorder);
    }
    return true;
}

const PlannedPoint *recorder_point_at_work(const Recorder *recorder) {
    for (size_t i = recorder->next_point; i < recorder->plan->point_count; i++) {
        const PlannedPoint *planned = &recorder->plan->points[i];
        size_t last_case = planned->first_case + planned->case_count - 1;
        if (measurement_of(recorder, last_case)->stage == STAGE_PENDING) {
            return planned;
        }
    }
    return NULL;
}

bool recorder_read_back(const Recorder *recorder, ResultSet *set, Problem *problem) {
    char *csv;
    size_t bytes;
    FILE *out = must_have(open_memstream(&csv, &bytes));
    csv_write_header(out);
    for (size_t i = 0; i < recorder->row_count; i++) {
        csv_write_row(out, &recorder->rows[i]);
    }
    fclose(out);
    bool ok = !recorder->row_count || result_set_add(set, "the run", csv, bytes, stderr, problem);
    free(csv);
    return ok;
}

void recorder_free(Recorder *recorder) {
    free(recorder->rows);
    list_free(&recorder->identity.texts);
    *recorder = (Recorder){0};
}
