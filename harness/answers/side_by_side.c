#include "harness/answers/side_by_side.h"

#include <ctype.h>
#include <string.h>

// Of a number with its prefix or percent sign, or a size: 4M, 2.6e-07, 95%, 16 KiB. Else 0.
static size_t number_length(const char *text) {
    if (!isdigit((unsigned char)*text)) {
        return 0;
    }
    const char *end = text;
    while (isdigit((unsigned char)*end) || (*end == '.' && isdigit((unsigned char)end[1])) ||
           (*end == 'e' && (end[1] == '-' || end[1] == '+') && isdigit((unsigned char)end[2]))) {
        end += *end == 'e' ? 2 : 1;
    }
    static const char *const endings[] = {" KiB", " MiB", " GiB", " B", "Ki", "Mi",
                                          "Gi",   "K",    "M",    "G",  "%",  ""};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        size_t length = strlen(endings[i]);
        if (strncmp(end, endings[i], length) == 0 && !isalnum((unsigned char)end[length]) &&
            end[length] != '-') {
            return (size_t)(end - text) + length;
        }
    }
    return 0;
}

// A range is one figure.
static size_t figure_length(const char *text) {
    size_t length = number_length(text);
    size_t more =
        length && strncmp(text + length, " to ", 4) == 0 ? number_length(text + length + 4) : 0;
    return more ? length + 4 + more : length;
}

static size_t word_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) ||
           (length && text[length] == '.' && isdigit((unsigned char)text[length + 1]))) {
        length++;
    }
    return length ? length : *text != '\0';
}

char *merge_figures(const char *const *texts, size_t count) {
    const char **at = memcpy(pool_zeroed(count, sizeof *at), texts, count * sizeof *at);
    char merged[4096] = "";
    for (bool is_at_end = false; !is_at_end;) {
        char all[1024] = "";
        const char *first = at[0];
        size_t first_length = 0;
        bool are_figures = true, are_same = true;
        is_at_end = !*first;
        for (size_t i = 0; i < count; i++) {
            size_t figure = figure_length(at[i]), length = figure ? figure : word_length(at[i]);
            first_length = i ? first_length : length;
            are_figures &= figure > 0;
            are_same &= length == first_length && strncmp(at[i], first, length) == 0;
            append_text(all, sizeof all, "%s%.*s%s", before_figure(i), (int)length, at[i],
                        i && i + 1 == count ? ")" : "");
            at[i] += length;
        }
        if (!are_same && !are_figures) {
            return NULL;
        }
        append_text(merged, sizeof merged, "%.*s", (int)(are_same ? first_length : sizeof all),
                    are_same ? first : all);
    }
    return strlen(merged) + 1 < sizeof merged ? pool_text("%s", merged) : NULL;
}

const char *explain_parentheses(Groups series) {
    const char *text = " Figures in parentheses are those of ";
    for (size_t i = 1; i < series.count; i++) {
        text =
            pool_text("%s%s%s", text, joiner(i - 1, series.count - 1), series.at[i].at[0]->label);
    }
    return series.count > 1 ? pool_text("%s.", text) : "";
}

SideBySide side_by_side(Rows experiment) {
    Groups series = group_rows(experiment, BY_LABEL);
    SideBySide all = {pool_zeroed(series.count, sizeof(Answer)), series.count};
    const char **texts = pool_zeroed(series.count, sizeof *texts);
    bool verdicts_differ = false;
    for (size_t i = 0; i < series.count; i++) {
        Answer *answer = &all.answers[i];
        *answer = answer_of(series.at[i]);
        texts[i] = answer->text;
        for (size_t j = 0; j < i; j++) {
            all.differ |= answers_disagree(answer, &all.answers[j]);
        }
        verdicts_differ |= all.verdict && answer->verdict && answer->verdict != all.verdict;
        all.verdict = combine_verdicts(all.verdict, answer->verdict);
    }
    // The verdict may be all that differs, so each card names its own.
    for (Answer *a = all.answers; verdicts_differ && a < all.answers + all.count; a++) {
        if (a->verdict) {
            a->text = pool_text("%s Old advice: %s.", a->text, advice_verdicts[a->verdict].words);
        }
    }
    all.differ |= verdicts_differ;
    all.merged = all.differ ? NULL : merge_figures(texts, series.count);
    return all;
}
