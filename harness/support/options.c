#include "harness/support/options.h"

#include "harness/support/list.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"

#include <stdlib.h>
#include <string.h>

bool refuse_option(const char *typed, const struct option *options, Problem *problem) {
    char *name = must_have(strndup(typed, strcspn(typed, "=")));
    List all = {0}, completions = {0};
    for (; options->name; options++) {
        char *spelling = allocate_text("--%s", options->name);
        list_add_once(&all, spelling);
        if (strlen(name) > 2 && strncmp(spelling, name, strlen(name)) == 0) {
            list_add_once(&completions, spelling);
        }
        free(spelling);
    }
    if (completions.count == 1) {
        problem_set(problem, "%s takes no value", completions.items[0]);
    } else {
        const List *choices = completions.count ? &completions : &all;
        problem_unknown_name(problem, "option", name, choices->items, choices->count);
    }
    list_free(&completions);
    list_free(&all);
    free(name);
    return false;
}
