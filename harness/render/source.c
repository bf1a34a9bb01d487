#include "harness/render/source.h"

#include "harness/support/files.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

bool is_built_in(const Row *row) {
    return find_asset(pool_text("kernels/%s.c", row->experiment));
}

// In formatted code, each definition starts in the first column, after an empty line.
static List split_definitions(const char *text) {
    List definitions = {0};
    for (const char *end = text; *text; text = end += strspn(end, "\n")) {
        while (*end && !(strncmp(end, "\n\n", 2) == 0 && end[2] != ' ' &&
                         strncmp(end + 2, "#pragma", 7) != 0)) {
            end++;
        }
        list_add(&definitions, "%.*s", (int)(end - text), text);
    }
    return definitions;
}

// The names in the code. With `only_defined`, those that begin a function or struct.
static List names_in(const char *code, bool only_defined) {
    List names = {0};
    for (bool follows_struct = false; *code && !(only_defined && *code == '{');) {
        size_t length = strspn(code, NAME_LETTERS);
        Phrase name = phrase("%.*s", (int)length, code);
        code += length ? length : strncmp(code, "//", 2) == 0 ? strcspn(code, "\n") : 1;
        if (length && (!only_defined || follows_struct || (*code == '(' && *name.text != '_'))) {
            list_add_once(&names, name.text);
        }
        follows_struct = length ? same_text(name.text, "struct") : follows_struct;
    }
    return names;
}

// What is used is defined earlier, so one pass from the end finds it all.
static const char *cut_out(const char *text, const char *kernel) {
    List definitions = split_definitions(text), wanted = names_in(kernel, false);
    const char *excerpt = NULL;
    for (size_t i = definitions.count; wanted.count && i-- > 0;) {
        const char *code = definitions.items[i];
        List defined = names_in(code, true);
        bool is_wanted =
            !excerpt && strstr(code, "__global__") && list_has(&defined, wanted.items[0]);
        for (size_t j = 0; excerpt && j < defined.count; j++) {
            is_wanted |= list_has(&wanted, defined.items[j]) && strstr(code, "__device__");
        }
        List used = names_in(is_wanted ? code : "", false);
        for (size_t j = 0; j < used.count; j++) {
            list_add_once(&wanted, used.items[j]);
        }
        excerpt = !is_wanted ? excerpt : excerpt ? pool_text("%s\n\n%s", code, excerpt) : code;
    }
    return excerpt;
}

Excerpt kernel_source(const Row *row) {
    const char *path = pool_text("kernels/%s.cu", row->experiment), *own = find_asset(path);
    const char *name = pool_text("%.*s", (int)strspn(row->kernel, NAME_LETTERS), row->kernel);
    // Kernels of different files may have one name, so the nearest file comes first.
    const char *places[] = {
        own ? path : "none",
        pool_text("kernels/%.*s/", (int)strcspn(row->experiment, "/"), row->experiment),
        "kernels/common/", "kernels/"};
    for (size_t i = 0; is_built_in(row) && i < COUNT_OF(places); i++) {
        for (const Asset *file = assets; file->name; file++) {
            bool may_hold =
                strncmp(file->name, places[i], strlen(places[i])) == 0 && strstr(file->text, name);
            const char *text = may_hold ? cut_out(file->text, row->kernel) : NULL;
            if (text) {
                return (Excerpt){file->name, text};
            }
        }
    }
    return own ? (Excerpt){path, own} : (Excerpt){0};
}
