// Charts and a page made from result files.
#pragma once

#include "harness/results/matching.h"
#include "harness/results/result_set.h"

// More runs than this are shown as the median and spread of each model.
enum { MAX_SEPARATE_RUNS = 8, MAX_MODELS = 32 };

// Begins as {0}, and borrows from the result set.
typedef struct {
    Groups series;     // what gets a line or a column of its own: a run, or a model's median
    Rows rows;         // of all series
    Groups machines;   // for each series, the rows that it was made from
    MedianRun *models; // NULL while the series are runs
    char **model_labels;
    char *warnings; // a line for each run with wrong answers, or that a median leaves out
} Report;

typedef struct {
    const char *folder;
    const char *title; // may be ""
    bool png;
} ReportOptions;

// False if the set holds more than a report can show. Free the report whatever this returns.
bool report_prepare(Report *report, const ResultSet *set, Problem *problem);
void report_free(Report *report);

// Tables, findings and the memory map of each series, as on the terminal after a run.
void report_print(FILE *out, const Report *report);

// Makes the folder the working directory, and writes the report there. If only gnuplot fails,
// the page and the charts' data are still written.
bool report_write(const Report *report, const ReportOptions *options, Problem *problem);
