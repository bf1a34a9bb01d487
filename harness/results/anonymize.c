// Takes out of result rows what would tell a stranger whose machines they are from.
#include "harness/results/result_set.h"

#include "harness/support/memory.h"

#include <ctype.h>
#include <regex.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// The others hold numbers, keywords, or the names by which rows are matched.
static const Column prose_columns[] = {
    TEXT_COLUMN_OF(run),    TEXT_COLUMN_OF(note),  TEXT_COLUMN_OF(expected),
    TEXT_COLUMN_OF(input),  TEXT_COLUMN_OF(about), TEXT_COLUMN_OF(question),
    TEXT_COLUMN_OF(advice),
};

#define HEX "[0-9a-f]"
#define IN_PATH "[^] \"'`,;)]"
#define BEFORE_PATH "(^|[[ \"'`=:(,;])"
#define PATH_ROOT "((~[a-z0-9_-]*|\\$[a-z_]+|\\.\\.?)?/|[a-z]:\\\\)"

// Group 1 stays, and the rest of the match is replaced. They also find what no column names, as in
// a run with --anonymous.
static const struct {
    const char *signs; // a text with none of them is not searched
    const char *expression, *replacement;
} patterns[] = {
    {"/\\", "(['\"`])" PATH_ROOT "[^'\"`]+", "[path]"},
    // It goes on after a space if the next word has a slash too.
    {"/\\", BEFORE_PATH PATH_ROOT IN_PATH "+( " IN_PATH "*[/\\]" IN_PATH "*)*", "[path]"},
    // Only its extension tells a relative path from GB/s or the name of an experiment.
    {"/", BEFORE_PATH "([a-z0-9_.-]+/)+" IN_PATH "+\\.[a-z][a-z0-9]*", "[path]"},
    {"-", "()(gpu-|mig-)?" HEX "{8}(-" HEX "{4}){3}-" HEX "{12}", "[UUID]"},
    {"-", "()(gpu|mig)(-" HEX "{4,})+", "[UUID]"},
    {":", "()(" HEX "{4,8}:)?" HEX "{2}:[01]" HEX "\\.[0-7]", "[PCI address]"},
};

// What a column gives away. It is the start of `text`, in either case.
typedef struct {
    const char *text;
    size_t length;
    ShortText replacement;
} Name;

typedef struct {
    const char *before, *after;
} Change;

typedef struct {
    regex_t expressions[COUNT_OF(patterns)];
    void *names, *changes; // trees: a fleet has thousands of names, and most texts recur
    size_t longest_name, host_count;
} Anonymizer;

static int compare_names(const void *left, const void *right) {
    const Name *a = left, *b = right;
    return a->length == b->length ? strncasecmp(a->text, b->text, a->length)
                                  : (int)a->length - (int)b->length;
}

static void add_name(Anonymizer *anonymizer, Name name) {
    Name *kept = pool_zeroed(1, sizeof *kept);
    *kept = name;
    must_have(tsearch(kept, &anonymizer->names, compare_names));
    if (name.length > anonymizer->longest_name) {
        anonymizer->longest_name = name.length;
    }
}

static void learn_names(Anonymizer *anonymizer, const Row *row) {
    bool is_address = !row->host[strspn(row->host, "0123456789.")];
    Name host = {row->host, strcspn(row->host, is_address ? "" : ".")};
    // A host that is called h100 or gpu cannot be told from the word, and gives nothing away.
    bool is_common = strcasestr(phrase(" GPU %s ", row->gpu).text,
                                phrase(" %.*s ", (int)host.length, host.text).text);
    if (host.length && !is_common && !tfind(&host, &anonymizer->names, compare_names)) {
        append_text(host.replacement.text, sizeof host.replacement, "[host %zu]",
                    ++anonymizer->host_count);
        add_name(anonymizer, host);
    }
    // Cards are often known by the first eight digits of their UUID.
    const char *digits = strchr(row->uuid, '-');
    if (digits && strspn(digits + 1, "0123456789abcdef") == 8) {
        add_name(anonymizer, (Name){digits + 1, 8, {"[UUID]"}});
    }
}

// Takes over `text`, and returns the new one.
static char *replace_pattern(char *text, const regex_t *expression, const char *replacement) {
    char *changed;
    size_t bytes;
    FILE *out = must_have(open_memstream(&changed, &bytes));
    const char *rest = text;
    for (regmatch_t match[2];
         regexec(expression, rest, COUNT_OF(match), match, rest > text ? REG_NOTBOL : 0) == 0;
         rest += match[0].rm_eo) {
        fwrite(rest, 1, (size_t)match[1].rm_eo, out);
        fputs(replacement, out);
    }
    fputs(rest, out);
    fclose(out);
    free(text);
    return changed;
}

// Its domain goes with a name.
static const char *skip_domain(const char *at) {
    while (at[0] == '.' && isalnum((unsigned char)at[1])) {
        for (at++; isalnum((unsigned char)*at) || *at == '-'; at++) {
        }
    }
    return at;
}

// Whether it goes on with a word or a number. node1 is in node1-gpu0 and node1gpu0, but not in
// node12.
static bool continues_word(const char *at) {
    return (isalpha((unsigned char)at[-1]) && isalpha((unsigned char)*at)) ||
           (isdigit((unsigned char)at[-1]) && isdigit((unsigned char)*at));
}

// The longest, or NULL.
static const Name *name_at(const Anonymizer *anonymizer, const char *at) {
    for (Name key = {at, strnlen(at, anonymizer->longest_name)}; key.length; key.length--) {
        Name *const *found =
            continues_word(at + key.length) ? NULL : tfind(&key, &anonymizer->names, compare_names);
        if (found) {
            return *found;
        }
    }
    return NULL;
}

static void put_without_names(FILE *out, const char *text, const Anonymizer *anonymizer) {
    for (const char *at = text; *at;) {
        const Name *name = at > text && continues_word(at) ? NULL : name_at(anonymizer, at);
        if (name) {
            fputs(name->replacement.text, out);
            at = skip_domain(at + name->length);
        } else {
            fputc(*at++, out);
        }
    }
}

static int compare_changes(const void *a, const void *b) {
    return strcmp(((const Change *)a)->before, ((const Change *)b)->before);
}

static const char *anonymize_text(Anonymizer *anonymizer, const char *before) {
    Change *const *known = tfind(&(Change){before}, &anonymizer->changes, compare_changes);
    if (known) {
        return (*known)->after;
    }
    char *text = must_have(strdup(before)), *after;
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        if (strpbrk(text, patterns[i].signs)) {
            text = replace_pattern(text, &anonymizer->expressions[i], patterns[i].replacement);
        }
    }
    size_t bytes;
    FILE *out = must_have(open_memstream(&after, &bytes));
    put_without_names(out, text, anonymizer);
    fclose(out);
    Change *change = pool_zeroed(1, sizeof *change);
    *change = (Change){before, pool_text("%s", after)};
    free(after);
    free(text);
    must_have(tsearch(change, &anonymizer->changes, compare_changes));
    return change->after;
}

const char *anonymize(ResultSet *set, const char *title) {
    Anonymizer anonymizer = {0};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        if (regcomp(&anonymizer.expressions[i], patterns[i].expression, REG_EXTENDED | REG_ICASE)) {
            must_have(NULL); // a sound expression fails only for lack of memory
        }
    }
    Groups cards = group_rows(set->rows, BY_HOST | BY_UUID);
    for (size_t i = 0; i < cards.count; i++) {
        learn_names(&anonymizer, cards.at[i].at[0]);
    }

    for (size_t i = 0; i < set->rows.count; i++) {
        Row *row = (Row *)set->rows.at[i]; // the set's own
        row->host = row->uuid = row->pci_address = "";
        for (const Column *column = prose_columns; column < prose_columns + COUNT_OF(prose_columns);
             column++) {
            row_set_text(row, column, anonymize_text(&anonymizer, row_text(row, column)));
        }
    }
    for (size_t run = 0; run < set->runs.count; run++) {
        set->run_labels[run] = anonymize_text(&anonymizer, set->run_labels[run]);
        // Files are often named after hosts, which an anonymous run cannot even tell.
        const char *id = set->runs.at[run].at[0]->run;
        set->run_paths[run] =
            ends_in_run_id(set->run_paths[run], id) ? id : pool_text("run %zu", run + 1);
    }
    result_set_name_runs(set);
    title = anonymize_text(&anonymizer, title);

    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        regfree(&anonymizer.expressions[i]);
    }
    free_tree(anonymizer.changes);
    free_tree(anonymizer.names);
    return title;
}
