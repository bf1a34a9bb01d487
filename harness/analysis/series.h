// What a report shows side by side: runs, or the median of each model's.
#pragma once

#include "harness/analysis/matching.h"
#include "harness/data/result_set.h"
#include "harness/support/list.h"

// More runs than this are shown as the median and spread of each model.
enum { MAX_SEPARATE_RUNS = 8, MAX_MODELS = 32 };

// Begins as {0}, and borrows from the result set.
typedef struct {
    Groups series;     // what gets a line or a column of its own: a run, or a model's median
    Rows rows;         // of all series
    Groups machines;   // for each series, the rows that it was made from
    MedianRun *models; // NULL while the series are runs
    char **model_labels;
    List warnings; // a line for each run with wrong answers or missing rows, or that a median
                   // leaves out
} Report;

// False if the set holds more than a report can show. Free the report whatever this returns.
bool report_prepare(Report *report, const ResultSet *set, Problem *problem);
void report_free(Report *report);
