// The CSV file of a run.
#include "harness/suite/recorder.h"

#include "harness/results/csv.h"
#include "harness/support/files.h"
#include "harness/support/memory.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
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

// Whether the file is empty or holds results, so that a run may take its place.
static bool check_expendable(const char *path, const struct stat *status, const char *role,
                             Problem *problem) {
    bool is_expendable = S_ISREG(status->st_mode);
    if (is_expendable && status->st_size) {
        FILE *in = fopen(path, "rb");
        if (!in) {
            return problem_set(problem, "cannot tell whether %s%s is a result file: %s", path, role,
                               strerror(errno));
        }
        is_expendable = csv_has_result_header(in);
        fclose(in);
    }
    return is_expendable ||
           problem_set(problem,
                       "%s%s is not a result file, so it is not replaced. Give --out another name",
                       path, role);
}

// Links stay as they are, and the file that they lead to is replaced.
static char *final_target(const char *path) {
    char *target = realpath(path, NULL);
    return target ? target : allocate_text("%s", path);
}

bool result_file_check(const char *destination, Problem *problem) {
    struct stat status;
    if (!destination || is_standard_output(destination) || stat(destination, &status) != 0 ||
        !(S_ISBLK(status.st_mode) || (S_ISREG(status.st_mode) && status.st_size))) {
        return true;
    }
    char *target = final_target(destination), *backup = allocate_text("%s~", target);
    bool is_safe =
        check_expendable(destination, &status, "", problem) &&
        (lstat(backup, &status) != 0 ||
         check_expendable(backup, &status, ", where the earlier results would be kept,", problem));
    free(backup);
    free(target);
    return is_safe;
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

static void copy_permissions(const char *path, const struct stat *status, int descriptor) {
    static const char acl_name[] = "system.posix_acl_access";
    char acl[XATTR_SIZE_MAX];
    ssize_t acl_bytes = getxattr(path, acl_name, acl, sizeof acl);
    if (acl_bytes > 0) {
        fsetxattr(descriptor, acl_name, acl, (size_t)acl_bytes, 0);
    } else {
        fremovexattr(descriptor, acl_name); // the folder's default
    }
    // Only root can give a file away. What one group was allowed does not pass to another.
    bool keeps_group = fchown(descriptor, status->st_uid, status->st_gid) == 0 ||
                       fchown(descriptor, (uid_t)-1, status->st_gid) == 0;
    fchmod(descriptor, status->st_mode & (keeps_group ? 0777 : 0707));
}

// Writes the first row beside the earlier file, and only then takes its name.
static bool replace_with_row(ResultFile *file, const struct stat *earlier, const Row *row) {
    char *target = final_target(file->path), *backup = allocate_text("%s~", target);
    char *temporary = allocate_text("%s.%s.part", target, row->run);
    close(file->descriptor);
    file->descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (file->descriptor >= 0) {
        copy_permissions(target, earlier, file->descriptor);
    }
    bool replaced = file->descriptor >= 0 && write_row(file, row) && rename(target, backup) == 0 &&
                    rename(temporary, target) == 0;
    int cause = errno;
    unlink(temporary);
    free(temporary);
    free(backup);
    free(target);
    errno = cause;
    return replaced;
}

static bool open_with_row(ResultFile *file, const Row *row, Problem *problem) {
    Problem unused; // a folder that cannot be made shows when the file is opened
    make_folders_of(file->path, &unused);
    struct stat status;
    bool is_new = lstat(file->path, &status) != 0;
    file->descriptor = open(file->path, O_WRONLY | O_CREAT, 0666);
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0) {
        return cannot_write(file->path, problem);
    }
    if (!result_file_check(file->path, problem)) {
        return false;
    }
    // An empty file is written in place, since whoever made it may hold it open.
    if (S_ISREG(status.st_mode) && status.st_size ? replace_with_row(file, &status, row)
                                                  : write_row(file, row)) {
        return true;
    }
    cannot_write(file->path, problem);
    if (is_new && !status.st_size) {
        unlink(file->path);
    }
    return false;
}

static bool append(ResultFile *file, const Row *row, Problem *problem) {
    const char *destination = file->destination;
    if (!file->path && is_standard_output(destination)) {
        file->path = allocate_text("to standard output");
        file->descriptor = dup(STDOUT_FILENO);
    } else if (!file->path) {
        file->path = is_result_folder(destination) ? path_in_folder(destination, row)
                                                   : allocate_text("%s", destination);
        file->has_header = false;
        return open_with_row(file, row, problem);
    }
    return write_row(file, row) || cannot_write(file->path, problem);
}

void result_file_append(ResultFile *file, const Row *row, Problem *problem) {
    if (file->destination && !file->is_broken) {
        file->is_broken = !append(file, row, problem);
    }
}

void result_file_close(ResultFile *file, Problem *problem) {
    if (file->path && file->descriptor >= 0 && close(file->descriptor) != 0) {
        cannot_write(file->path, problem);
        file->is_broken = true;
    }
    free(file->path);
    file->path = NULL;
}
