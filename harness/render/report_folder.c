#include "harness/render/report_folder.h"

#include "harness/data/wording.h"
#include "harness/support/folders.h"
#include "harness/support/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

// Each line is a checksum, a space and a name.
static const char RECORD[] = WORK_FOLDER "files", NEW_RECORD[] = WORK_FOLDER "files.new";
enum { NAME_AT = 17 };

// The record's line for the file at `path` under `name`, with its FNV-1a hash.
static Phrase line_for(const char *path, const char *name) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        return no_phrase;
    }
    uint64_t hash = 0xcbf29ce484222325;
    for (int byte; (byte = getc(file)) != EOF;) {
        hash = (hash ^ (uint64_t)byte) * 0x100000001b3;
    }
    fclose(file);
    return phrase("%016" PRIx64 " %s", hash, name);
}

static void read_record(List *lines) {
    FILE *record = fopen(RECORD, "r");
    if (!record) {
        return;
    }
    for (Phrase line; fgets(line.text, sizeof line.text, record);) {
        line.text[strcspn(line.text, "\r\n")] = '\0';
        // A folder may come from anyone, so no name may lead out of it.
        if (strlen(line.text) > NAME_AT && line.text[NAME_AT] != '/' && !strstr(line.text, "..")) {
            list_add(lines, "%s", line.text);
        }
    }
    fclose(record);
}

static bool write_record(const char *path, const char *mode, const char *const *lines,
                         size_t count) {
    FILE *record = fopen(path, mode);
    if (!record) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        fprintf(record, "%s\n", lines[i]);
    }
    bool written = !ferror(record);
    return fclose(record) == 0 && written;
}

static bool cannot(const char *verb, const ReportFolder *folder, const char *name,
                   Problem *problem) {
    return problem_set(problem, "cannot %s %s/%s: %s", verb, folder->path, name, strerror(errno));
}

bool report_folder_enter(ReportFolder *folder, const char *path, Problem *problem) {
    folder->path = path;
    char *inside = allocate_text("%s/", path);
    bool made = make_folders_of(inside, problem);
    free(inside);
    if (!made) {
        return false;
    }
    if (chdir(path) != 0 || !(folder->lock = fopen(".", "re"))) {
        return problem_set(problem, "cannot enter %s: %s", path, strerror(errno));
    }
    flock(fileno(folder->lock), LOCK_EX); // two reports take turns
    read_record(&folder->recorded);
    return true;
}

FileState report_folder_state(const ReportFolder *folder, const char *name) {
    struct stat status;
    if (lstat(name, &status) != 0) {
        return FILE_ABSENT;
    }
    for (size_t i = 0; i < folder->recorded.count; i++) {
        if (same_text(folder->recorded.items[i] + NAME_AT, name)) {
            return S_ISREG(status.st_mode) && list_has(&folder->recorded, line_for(name, name).text)
                       ? FILE_UNCHANGED
                       : FILE_EDITED;
        }
    }
    return FILE_FOREIGN;
}

bool report_folder_place(ReportFolder *folder, const char *draft, const char *name,
                         Problem *problem) {
    Phrase line = line_for(draft, name);
    if (!*line.text) {
        return cannot("read", folder, draft, problem);
    }
    list_add(&folder->recorded, "%s", line.text);
    FileState state = report_folder_state(folder, name);
    if (state == FILE_EDITED) {
        fprintf(stderr, "Kept your %s/%s. Delete it to have it written afresh\n", folder->path,
                name);
        unlink(draft);
        return true;
    }
    struct stat status;
    if (stat(name, &status) == 0) {
        chmod(draft, status.st_mode & 0777);
    }
    list_add(&folder->written, "%s", line.text);
    // The record comes first, so that an interrupted report leaves no file that looks edited.
    return make_folders_of(name, problem) &&
           ((write_record(RECORD, "a", &(const char *){line.text}, 1) &&
             rename(draft, name) == 0) ||
            cannot("write", folder, name, problem));
}

bool report_folder_remove_stale(ReportFolder *folder, Problem *problem) {
    for (size_t i = 0; i < folder->recorded.count; i++) {
        const char *line = folder->recorded.items[i], *name = line + NAME_AT;
        FileState state = report_folder_state(folder, name);
        if (state == FILE_EDITED) {
            list_add_once(&folder->written, line);
        } else if (state == FILE_UNCHANGED &&
                   !list_has(&folder->written, line_for(name, name).text) && unlink(name) != 0) {
            return cannot("remove", folder, name, problem);
        }
    }
    return (write_record(NEW_RECORD, "w", folder->written.items, folder->written.count) &&
            rename(NEW_RECORD, RECORD) == 0) ||
           cannot("write", folder, RECORD, problem);
}

void report_folder_close(ReportFolder *folder) {
    if (folder->lock) {
        fclose(folder->lock);
    }
    list_free(&folder->recorded);
    list_free(&folder->written);
}
