// The CSV file of a run. Whatever happens, it holds only whole rows.
#pragma once

#include "harness/data/row.h"
#include "harness/support/problem.h"

typedef struct {
    const char *destination; // a file, a folder, or "-" for standard output
    bool has_header;         // start with true to go on below an earlier run's rows
    char *path;              // set once the file exists
    int descriptor;
} ResultFile;

// Whether `destination`, which may be NULL, is "-".
bool is_standard_output(const char *destination);

// Whether `destination` names a folder, in which each run gets a new file.
bool is_result_folder(const char *destination);

// Refuses a `destination` at which anything but results would be lost. It may be NULL.
bool result_file_check(const char *destination, Problem *problem);

// Nothing is created, and no earlier file is replaced, until the first row has been written. That
// makes the check above once more, and keeps earlier results as FILE~.
bool result_file_append(ResultFile *file, const Row *row, Problem *problem);

bool result_file_close(ResultFile *file, Problem *problem);
