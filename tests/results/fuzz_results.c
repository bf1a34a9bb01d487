// The target of test_damaged_files.c, and of libFuzzer (docs/reports.md has the command).
#include "tests/results/fuzz_results.h"

#include "harness/render/chart.h"
#include "harness/render/output.h"
#include "harness/render/report.h"
#include "harness/results/result_set.h"
#include "harness/support/memory.h"

static void exercise_report(FILE *out, const ResultSet *set, Problem *problem) {
    Report report = {0};
    if (report_prepare(&report, set, problem)) {
        summary_print_report(out, &report);
        summary_write_json(out, set->runs);
        ChartContext context = {.report = &report, .note = ""};
        Groups experiments = group_rows(report.rows, BY_EXPERIMENT);
        for (size_t i = 0; i < experiments.count; i++) {
            if (chart_can_show(experiments.at[i])) {
                chart_write_data(out, experiments.at[i], i % 2 ? NARROW_CHART : WIDE_CHART,
                                 &context);
            }
            page_write(out, &report, "", &(Exhibit){.rows = experiments.at[i]}, 1);
        }
    }
}

bool exercise_results(const char *text, size_t bytes, Problem *problem) {
    FILE *out = must_have(fopen("/dev/null", "w"));
    Pool pool;
    pool_begin(&pool);
    ResultSet set = {0};
    bool read = result_set_add(&set, "fuzz.csv", text, bytes, out, problem);
    if (read) {
        result_set_name_runs(&set);
        exercise_report(out, &set, problem);
        maps_print(out, set.runs);
        Comparison comparison = {set.runs, 0.02};
        if (set.runs.count > 1 && sweeps_fit(set.rows, problem) &&
            comparison_make(&comparison, problem)) {
            comparison_print(out, &comparison, true);
            comparison_write_json(out, &comparison, true);
            comparison_write_csv(out, &comparison);
        }
        PackedRuns runs = {0};
        packed_runs_add(&runs, &set, problem);
        for (int basis = 0; basis < 3; basis++) { // peers, a baseline, a reference
            FleetRules rules = {basis ? set.runs.at[0] : (Rows){0}, basis == 2, .tolerance = 0.05};
            Fleet fleet = fleet_judge(&runs, &rules);
            verdicts_print(out, &fleet);
            verdicts_write_json(out, &fleet);
        }
        packed_runs_free(&runs);
        anonymize(&set, "");
    }
    pool_end(&pool);
    fclose(out);
    return read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    Problem problem;
    exercise_results((const char *)data, bytes, &problem);
    return 0;
}
