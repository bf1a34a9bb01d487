#include "harness/analysis/series.h"

#include "harness/analysis/case_list.h"
#include "harness/analysis/sweep.h"
#include "harness/support/memory.h"

#include <stdlib.h>

static void fold_into_models(Report *report) {
    size_t count = report->machines.count;
    report->models = allocate_zeroed(count, sizeof(MedianRun));
    report->model_labels = allocate_zeroed(count, sizeof(char *));
    for (size_t i = 0; i < count; i++) {
        Rows rows = report->machines.at[i];
        size_t runs = count_groups(rows, BY_LABEL);
        report->model_labels[i] =
            allocate_text("%s (%zu run%s)", rows.at[0]->gpu, runs, plural(runs));
        report->models[i] = median_run(rows, report->model_labels[i]);
        rows_extend(&report->rows, report->models[i].rows);
    }
}

static void list_revised_cases(List *warnings, Rows median, Rows run) {
    Pairs pairs = match_cases(median, run);
    Rows revised = {0};
    for (size_t i = 0; i < pairs.count; i++) {
        if (pairs.at[i].row && !same_revision(pairs.at[i])) {
            rows_append(&revised, pairs.at[i].row);
        }
    }
    list_cases(warnings, run.at[0]->label, "of another revision, left out of the median", revised);
    free(revised.at);
    free(pairs.at);
}

// A median, or a finding that the page folds away, must not hide a bad card.
static void gather_warnings(Report *report) {
    for (size_t i = 0; i < report->machines.count; i++) {
        Groups runs = group_rows(report->machines.at[i], BY_LABEL);
        for (const Rows *run = runs.at; run < runs.at + runs.count; run++) {
            warn_of_run(&report->warnings, *run);
            if (report->models) {
                list_revised_cases(&report->warnings, report->models[i].rows, *run);
            }
        }
        free(runs.at);
    }
}

bool report_prepare(Report *report, const ResultSet *set, Problem *problem) {
    if (!sweeps_fit(set->rows, problem)) {
        return false;
    }
    bool by_model = set->runs.count > MAX_SEPARATE_RUNS;
    report->machines = group_rows(set->rows, by_model ? BY_GPU : BY_LABEL);
    if (report->machines.count > MAX_MODELS) {
        return problem_set(problem, "the files hold %zu GPU models, and the limit is %d",
                           report->machines.count, MAX_MODELS);
    }
    if (by_model) {
        fold_into_models(report);
    } else {
        rows_extend(&report->rows, set->rows);
    }
    report->series = group_rows(report->rows, BY_LABEL);
    gather_warnings(report);
    return true;
}

void report_free(Report *report) {
    for (size_t i = 0; report->models && i < report->machines.count; i++) {
        median_run_free(&report->models[i]);
        free(report->model_labels[i]);
    }
    list_free(&report->warnings);
    free(report->models);
    free(report->model_labels);
    free(report->machines.at);
    free(report->series.at);
    free(report->rows.at);
}
