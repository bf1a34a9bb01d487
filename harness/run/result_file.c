#include "harness/run/result_file.h"

#include "harness/data/csv_write.h"
#include "harness/run/identity.h"
#include "harness/support/folders.h"
#include "harness/support/memory.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool is_standard_output(const char *destination) {
    return destination && strcmp(destination, "-") == 0;
}

bool is_result_folder(const char *destination) {
    struct stat status;
    return destination[strlen(destination) - 1] == '/' ||
           (stat(destination, &status) == 0 && S_ISDIR(status.st_mode));
}

static bool cannot_write(const char *path, Problem *problem) {
    return problem_set(problem, "cannot write %s: %s", path, strerror(errno));
}

// The run's random id keeps the names apart when many hosts share a folder.
static char *path_in_folder(const char *folder, const Row *row) {
    char name[128];
    shorten_gpu_name(row->gpu, name, sizeof name);
    append_text(name, sizeof name, "-%.10s-%.2s%.2s%.2s-%s", row->started, row->started + 11,
                row->started + 14, row->started + 17, row->run);
    for (char *letter = name; *letter; letter++) {
        *letter = isalnum((unsigned char)*letter) ? (char)tolower(*letter) : '-';
    }
    return allocate_text("%s%s%s.csv", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

// One write a row, so that a killed process leaves no half. A full disk can, and is undone.
static bool write_row(ResultFile *file, const Row *row) {
    char *text = NULL;
    size_t length = 0;
    FILE *buffer = must_have(open_memstream(&text, &length));
    if (!file->has_header) {
        csv_write_header(buffer);
    }
    csv_write_row(buffer, row);
    fclose(buffer);

    size_t written = 0;
    ssize_t step = 0;
    while (written < length &&
           (step = write(file->descriptor, text + written, length - written)) > 0) {
        written += (size_t)step;
    }
    int cause = errno;
    if (written > 0 && written < length) {
        (void)!ftruncate(file->descriptor, lseek(file->descriptor, -(off_t)written, SEEK_CUR));
    }
    free(text);
    errno = cause;
    file->has_header = true;
    return written == length;
}

// Writes the first row beside `path`, and only then takes its name.
static bool create_with_row(ResultFile *file, const Row *row) {
    char *linked = realpath(file->path, NULL);
    const char *target = linked ? linked : file->path;
    char *temporary = allocate_text("%s.%s.part", target, row->run);
    Problem unused; // a folder that cannot be made shows when the file is opened
    make_folders_of(temporary, &unused);
    bool may_replace = !linked || access(linked, W_OK) == 0;
    file->descriptor = may_replace ? open(temporary, O_WRONLY | O_CREAT | O_EXCL, 0666) : -1;
    bool created = file->descriptor >= 0 && write_row(file, row) && rename(temporary, target) == 0;
    int cause = errno;
    unlink(temporary);
    free(temporary);
    free(linked);
    errno = cause;
    return created;
}

static bool open_with_row(ResultFile *file, const Row *row) {
    if (is_standard_output(file->destination)) {
        file->path = allocate_text("to standard output");
        file->descriptor = dup(STDOUT_FILENO);
        return write_row(file, row);
    }
    file->path = is_result_folder(file->destination) ? path_in_folder(file->destination, row)
                                                     : allocate_text("%s", file->destination);
    struct stat status;
    if (stat(file->path, &status) == 0 && !S_ISREG(status.st_mode)) {
        file->descriptor = open(file->path, O_WRONLY);
        return file->descriptor >= 0 && write_row(file, row);
    }
    return create_with_row(file, row);
}

bool result_file_append(ResultFile *file, const Row *row, Problem *problem) {
    bool written = file->path ? write_row(file, row) : open_with_row(file, row);
    return written || cannot_write(file->path, problem);
}

bool result_file_close(ResultFile *file, Problem *problem) {
    bool closed = !file->path || file->descriptor < 0 || close(file->descriptor) == 0 ||
                  cannot_write(file->path, problem);
    free(file->path);
    file->path = NULL;
    return closed;
}
