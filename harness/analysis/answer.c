#include "harness/analysis/answer.h"

#include "harness/analysis/caveats.h"
#include "harness/analysis/finding.h"
#include "harness/analysis/sentence.h"
#include "harness/data/meaning.h"
#include "harness/support/memory.h"

#include <stdlib.h>
#include <string.h>

// The first line for the outcome whose blanks can all be filled, or NULL.
static char *word_outcome(const List *wording, const Sweep *sweep, const Outcome *outcome,
                          size_t *line) {
    char *sentence = NULL;
    for (size_t i = 0; !sentence && i < wording->count; i++) {
        const char *text = wording_for(wording->items[i], text_or(outcome->name, "missing"));
        *line = i;
        sentence = text ? write_sentence(text, sweep, outcome) : NULL;
    }
    return sentence;
}

// A finding with no wording of its own takes its analysis's. One that has some says nothing of the
// outcomes that it leaves out.
static char *evaluate(const Finding *finding, Rows rows, Phrase *verdict) {
    Decision decision = finding_decide(finding, rows);
    const Outcome *outcome = &decision.outcome;
    List usual = list_split(finding->analysis->wording, "|");
    size_t line = 0;
    char *sentence = word_outcome(finding->wording.count ? &finding->wording : &usual,
                                  &decision.sweep, outcome, &line);
    bool has_winner = outcome->a && same_text(text_or(outcome->name, ""), "winner");
    *verdict =
        outcome->name ? phrase("%zu%s", line, has_winner ? outcome->a->variant : "") : no_phrase;
    list_free(&usual);
    decision_free(&decision);
    return sentence;
}

static void append_sentence(char **text, const char *sentence) {
    char *longer = allocate_text("%s%s%s", *text, **text ? " " : "", sentence);
    free(*text);
    *text = longer;
}

// Details take at most four lines of a terminal. A line that is broken loses about a word.
static bool has_room_for(const List *details, const char *sentence) {
    enum { MOST_LINES = 4, LINE_BYTES = 96, BROKEN_LINE_BYTES = 88 };
    size_t lines = 0;
    for (size_t i = 0; i <= details->count; i++) {
        size_t bytes = strlen(i < details->count ? details->items[i] : sentence);
        lines += bytes <= LINE_BYTES ? 1 : bytes / BROKEN_LINE_BYTES + 1;
    }
    return !details->count || lines <= MOST_LINES;
}

static void run_script(const Script *script, Rows rows, Answer *answer, List *notes) {
    bool is_detail = false, is_said = false;
    for (const Finding *finding = script->at; finding < script->at + script->count; finding++) {
        if (finding->placement != PLACE_ELSE) {
            is_detail = finding->placement == PLACE_DETAIL;
            is_said = finding->placement == PLACE_MAP;
        }
        Phrase verdict = no_phrase;
        char *sentence = is_said ? NULL : evaluate(finding, rows, &verdict);
        if (sentence && finding->placement == PLACE_NOTE) {
            list_add_once(notes, sentence);
        } else if (sentence && !is_detail) {
            append_sentence(&answer->text, sentence);
            if (*verdict.text) {
                list_add(&answer->verdicts, "%td=%s", finding - script->at, verdict.text);
            }
        } else if (sentence && has_room_for(&answer->details, sentence)) {
            list_add_once(&answer->details, sentence);
        }
        is_said |= sentence != NULL;
        free(sentence);
    }
}

// The answer is often all that is read, so it names the variants that could not win, and says
// if cases are missing.
static void add_reservations(Answer *answer, Rows sorted) {
    Sweep sweep = sweep_of(sorted);
    List sentences = list_exclusions(&sweep);
    if (!*answer->text) {
        append_sentence(&answer->text,
                        sentences.count
                            ? "Not answered."
                            : "Not answered: this run lacks the cases that would decide it.");
    }
    for (size_t i = 0; i < sentences.count; i++) {
        append_sentence(&answer->text, sentences.items[i]);
    }
    if (sorted.at[0]->extent.stops_here) {
        append_sentence(&answer->text, "More cases could change this, as the run is unfinished.");
    }
    list_free(&sentences);
    sweep_free(&sweep);
}

Answer answer_of(Rows rows) {
    Rows sorted = rows_in_standard_order(rows);
    Answer answer = {sorted.at[0], allocate_text("%s", "")};
    const char *usual = measures(answer.any, MB_ERROR_RATE) ? "errors" : USUAL_ANALYSIS;
    Script script;
    Problem problem;
    bool is_understood = script_parse(&script, text_or(answer.any->analysis, usual), &problem);
    List notes = {0};
    run_script(&script, sorted, &answer, &notes);
    add_reservations(&answer, sorted);
    for (size_t i = 0; i < notes.count; i++) {
        append_sentence(&answer.text, notes.items[i]);
    }
    list_free(&notes);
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

bool answers_disagree(const Answer *a, const Answer *b) {
    bool differ = false;
    for (size_t i = 0; same_text(a->any->analysis, b->any->analysis) && i < a->verdicts.count;
         i++) {
        const char *own = a->verdicts.items[i];
        for (size_t j = 0; j < b->verdicts.count; j++) {
            const char *other = b->verdicts.items[j];
            differ |= strncmp(own, other, strcspn(own, "=") + 1) == 0 && !same_text(own, other);
        }
    }
    return differ;
}

void answer_free(Answer *answer) {
    free(answer->text);
    list_free(&answer->verdicts);
    list_free(&answer->details);
    list_free(&answer->caveats);
}
