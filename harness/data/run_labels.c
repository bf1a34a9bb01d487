#include "harness/data/run_labels.h"

#include "harness/data/rows.h"
#include "harness/data/wording.h"
#include "harness/support/memory.h"

#include <stdlib.h>
#include <string.h>

enum { WITH_FILE, WITH_FOLDER, WITH_NUMBER, ATTEMPT_COUNT };

static const char *path_tail(const char *path, int components) {
    const char *tail = path + strlen(path);
    while (tail > path && (tail[-1] != '/' || --components > 0)) {
        tail--;
    }
    return tail;
}

bool ends_in_run_id(const char *path, const char *id) {
    return ends_with(path, phrase("-%s.csv", id).text);
}

static const char *longer_label(const Row *head, const char *path, size_t run, int attempt,
                                List *texts) {
    const char *file = path_tail(path, attempt == WITH_FOLDER ? 2 : 1);
    file = is_utf8(file) ? file : "file";
    // The names that bench gives are too long for a legend.
    if (attempt == WITH_FILE && ends_in_run_id(file, head->run)) {
        file = head->run;
    }
    list_add(texts, "%s (%s%s)", text_or(head->label, head->gpu), file,
             attempt == WITH_NUMBER ? phrase(", run %zu", run + 1).text : "");
    return make_printable((char *)texts->items[texts->count - 1]);
}

void label_runs(Row *heads, const char *const *paths, size_t count, List *texts) {
    Row *names = allocate_zeroed(count, sizeof *names);
    for (size_t run = 0; run < count; run++) {
        names[run].label = text_or(heads[run].label, heads[run].gpu);
    }
    Rows all = rows_of(names, count);
    for (int attempt = 0; attempt < ATTEMPT_COUNT; attempt++) {
        Groups alike = group_rows(all, BY_LABEL);
        for (const Rows *group = alike.at; group < alike.at + alike.count; group++) {
            for (size_t i = 0; group->count > 1 && i < group->count; i++) {
                size_t run = (size_t)(group->at[i] - names);
                names[run].label = longer_label(&heads[run], paths[run], run, attempt, texts);
            }
        }
        free(alike.at);
    }
    for (size_t run = 0; run < count; run++) {
        heads[run].label = names[run].label;
    }
    free(all.at);
    free(names);
}
