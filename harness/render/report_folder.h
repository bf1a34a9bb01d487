// The files of a report. A record of their checksums tells which ones are still as they were
// written, and only those are ever replaced or removed.
#pragma once

#include "harness/support/list.h"

#include <stdio.h>

// Holds the record, and files in the making.
#define WORK_FOLDER ".bench-report/"

// Begins as {0}. Names are relative to the folder.
typedef struct {
    const char *path;
    List recorded, written; // lines of the record: all so far, and those of this report
    FILE *lock;
} ReportFolder;

typedef enum { FILE_ABSENT, FILE_UNCHANGED, FILE_EDITED, FILE_FOREIGN } FileState;

// Makes the folder if need be, and makes it the working directory. Close it whatever this returns.
bool report_folder_enter(ReportFolder *folder, const char *path, Problem *problem);

FileState report_folder_state(const ReportFolder *folder, const char *name);

// Gives the finished file at `draft` its name. If the user's file has that name, it stays, and a
// line on standard error says so.
bool report_folder_place(ReportFolder *folder, const char *draft, const char *name,
                         Problem *problem);

// Removes the unchanged files of earlier reports that were not placed again.
bool report_folder_remove_stale(ReportFolder *folder, Problem *problem);

void report_folder_close(ReportFolder *folder);
