#include "harness/analysis/answer.h"

#include "harness/analysis/caveats.h"
#include "harness/analysis/script.h"
#include "harness/analysis/sentence.h"
#include "harness/data/meaning.h"
#include "harness/support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// One of a filter's values: a word, a number, or a range such as 4Ki..1Mi that may lack either end.
static bool admits(const char *allowed, const char *value) {
    const char *dots = strstr(allowed, "..");
    Phrase from = phrase("%.*s", dots ? (int)(dots - allowed) : (int)strlen(allowed), allowed);
    const char *to = dots ? dots + 2 : allowed;
    double number, low = -INFINITY, high = INFINITY;
    return same_text(allowed, value) ||
           (parse_count(value, &number) && (!*from.text || parse_count(from.text, &low)) &&
            (!*to || parse_count(to, &high)) && number >= low && number <= high);
}

static bool passes(const Row *row, const char *filter) {
    List settings = list_split(row->params, " "), allowed = list_split(strchr(filter, '='), "=,");
    list_add(&settings, "%s=%s", row->x_name, text_or(row->x_text, format_count(row->x).text));
    size_t length = strcspn(filter, "=") + 1;
    bool found = false;
    for (size_t i = 0; i < settings.count; i++) {
        for (size_t j = 0; strncmp(settings.items[i], filter, length) == 0 && j < allowed.count;
             j++) {
            found |= admits(allowed.items[j], settings.items[i] + length);
        }
    }
    list_free(&settings);
    list_free(&allowed);
    return found;
}

// The first line for the outcome whose blanks can all be filled, or NULL.
static char *word_outcome(const List *wording, const char *name, const Sweep *sweep,
                          const Outcome *outcome) {
    char *sentence = NULL;
    for (size_t i = 0; !sentence && i < wording->count; i++) {
        const char *text = wording_for(wording->items[i], name);
        sentence = text ? write_sentence(text, sweep, outcome) : NULL;
    }
    return sentence;
}

// A finding with no wording of its own takes its analysis's. One that has some says nothing of the
// outcomes that it leaves out.
static char *evaluate(const Finding *finding, Rows rows, const char **outcome_name) {
    Rows chosen = {0};
    for (size_t i = 0; i < rows.count; i++) {
        size_t passed = 0;
        while (passed < finding->filters.count &&
               passes(rows.at[i], finding->filters.items[passed])) {
            passed++;
        }
        if (passed == finding->filters.count) {
            rows_append(&chosen, rows.at[i]);
        }
    }
    Sweep sweep = chosen.count ? sweep_of(chosen) : (Sweep){0};
    Outcome outcome = {0};
    Question question = finding->question;
    question.sweep = &sweep;
    if (chosen.count) {
        finding->analysis->decide(&question, &outcome);
    }
    List usual = list_split(finding->analysis->wording, "|");
    *outcome_name = text_or(outcome.name, "missing");
    char *sentence = word_outcome(finding->wording.count ? &finding->wording : &usual,
                                  *outcome_name, &sweep, &outcome);
    list_free(&usual);
    list_free(&outcome.blanks);
    sweep_free(&sweep);
    free(chosen.at);
    return sentence;
}

// Rising x with the baseline first, so that no answer depends on how a file is sorted.
static int in_standard_order(const void *left, const void *right) {
    const Row *a = *(const Row *const *)left, *b = *(const Row *const *)right;
    int order = strverscmp(a->params, b->params);
    order = order ? order : (a->x > b->x) - (a->x < b->x);
    order = order ? order : same_text(b->role, "baseline") - same_text(a->role, "baseline");
    return order ? order : strverscmp(a->variant, b->variant);
}

static void append_sentence(char **text, const char *sentence) {
    char *longer = allocate_text("%s%s%s", *text, **text ? " " : "", sentence);
    free(*text);
    *text = longer;
}

static void run_script(const Script *script, Rows rows, Answer *answer) {
    bool is_detail = false, is_said = false;
    for (const Finding *finding = script->at; finding < script->at + script->count; finding++) {
        if (finding->placement != PLACE_ELSE) {
            is_detail = finding->placement == PLACE_DETAIL;
            is_said = false;
        }
        const char *outcome;
        char *sentence = is_said ? NULL : evaluate(finding, rows, &outcome);
        if (sentence && !is_detail) {
            append_sentence(&answer->text, sentence);
            append_sentence(&answer->verdict, outcome);
        } else if (sentence && answer->details.count < MAX_DETAILS) {
            list_add_once(&answer->details, sentence);
        }
        is_said |= sentence != NULL;
        free(sentence);
    }
}

Answer answer_of(Rows rows) {
    Rows sorted = {0};
    rows_extend(&sorted, rows);
    qsort(sorted.at, sorted.count, sizeof(const Row *), in_standard_order);
    Answer answer = {sorted.at[0], allocate_text("%s", ""), allocate_text("%s", "")};
    const char *usual =
        measures(answer.any, MB_ERROR_RATE)
            ? "errors"
            : "ranking|else plateaus|else values|detail cost margin 50%|costs: {a:name} goes from "
              "{b:value} {a:unit} at {b:at} to {a:value} at {a:x}.";
    Script script;
    Problem problem;
    bool is_understood = script_parse(&script, text_or(answer.any->analysis, usual), &problem);
    run_script(&script, sorted, &answer);
    if (!*answer.text) {
        append_sentence(&answer.text,
                        "Not answered: this run lacks the cases that would decide it.");
    }
    Sweep sweep = sweep_of(rows);
    answer.caveats = list_caveats(&sweep);
    answer.doubt = name_doubt(rows);
    if (!is_understood) {
        list_add(&answer.caveats, "Part of its analysis needs a newer bench: %s",
                 make_printable(problem.text));
    }
    sweep_free(&sweep);
    script_free(&script);
    free(sorted.at);
    return answer;
}

void answer_free(Answer *answer) {
    free(answer->text);
    free(answer->verdict);
    list_free(&answer->details);
    list_free(&answer->caveats);
}
