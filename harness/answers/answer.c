#include "harness/answers/answer.h"

#include "harness/answers/analyses.h"
#include "harness/answers/script.h"
#include "harness/results/meaning.h"
#include "harness/results/sweep.h"
#include "harness/support/memory.h"

#include <math.h>
#include <string.h>

// What a reader must know before trusting an answer.

// The cases of one variant to which something applies.
typedef struct {
    const char *reason; // the first one's; NULL if there are none
    bool reasons_differ, is_everywhere;
    Phrase places;
} Occurrence;

static Occurrence find_cases(const Sweep *sweep, size_t variant, bool (*applies)(const Row *)) {
    bool *chosen = pool_zeroed(sweep->point_count, sizeof *chosen);
    Occurrence found = {.is_everywhere = true};
    for (size_t i = 0; i < sweep->point_count; i++) {
        const Row *row = sweep->points[i].cases.at[variant];
        chosen[i] = applies(row);
        found.is_everywhere &= chosen[i];
        if (chosen[i]) {
            const char *own = applies == is_refuted ? row->expected : row->note;
            found.reasons_differ |= found.reason && !same_text(found.reason, own);
            found.reason = found.reason ? found.reason : own;
        }
    }
    found.places = found.reason ? sweep_name_points(sweep, chosen) : no_phrase;
    return found;
}

// A line for each variant with such cases, with the first one's reason.
static void describe_cases(List *caveats, const Sweep *sweep, const char *opening,
                           bool (*applies)(const Row *)) {
    for (size_t variant = 0; variant < sweep->variants.count; variant++) {
        Occurrence found = find_cases(sweep, variant, applies);
        if (found.reason) {
            list_add(caveats, "%s %s %s%s%s%s", opening, sweep->variants.at[variant]->variant,
                     found.places.text, found.reasons_differ ? "; the first" : "",
                     *found.reason ? ": " : "", found.reason);
        }
    }
}

typedef struct {
    bool (*applies)(const Row *);
    const char *of_one, *of_several;
} Exclusion;

// Moves the variants from `first` on that have its places and its reason into one phrase.
static Phrase take_alike(const Sweep *sweep, Occurrence *found, size_t first, size_t *count) {
    enum { MOST_NAMED = 4 };
    Occurrence model = found[first];
    Rows alike = {0};
    for (size_t i = first; i < sweep->variants.count; i++) {
        if (found[i].reason && same_text(found[i].reason, model.reason) &&
            same_text(found[i].places.text, model.places.text)) {
            rows_append(&alike, sweep->variants.at[i]);
            found[i].reason = NULL;
        }
    }
    *count = alike.count;
    size_t shown = alike.count < MOST_NAMED ? alike.count : MOST_NAMED;
    Phrase names = no_phrase;
    for (size_t i = 0; i < shown; i++) {
        bool is_rest = i + 1 == shown && shown < alike.count;
        names = phrase("%s%s%s", names.text, joiner(i, shown),
                       is_rest ? phrase("%zu others", alike.count - i).text : alike.at[i]->variant);
    }
    return names;
}

static void describe_exclusion(List *sentences, const Sweep *sweep, const Exclusion *kind) {
    enum { MOST_SENTENCES = 3 };
    Occurrence *found = pool_zeroed(sweep->variants.count, sizeof *found);
    for (size_t i = 0; i < sweep->variants.count; i++) {
        found[i] = find_cases(sweep, i, kind->applies);
    }
    size_t said = 0, unsaid = 0;
    for (size_t i = 0; i < sweep->variants.count; i++) {
        const char *reason = found[i].reason;
        if (reason && said++ < MOST_SENTENCES) {
            size_t count;
            Phrase names = take_alike(sweep, found, i, &count);
            list_add(sentences, "%s %s%s%s%s%s", names.text,
                     count > 1 ? kind->of_several : kind->of_one,
                     found[i].is_everywhere ? "" : phrase(" %s", found[i].places.text).text,
                     *reason ? ": " : "", reason, ends_with(reason, ".") ? "" : ".");
        } else if (reason) {
            unsaid++;
        }
    }
    if (unsaid) {
        list_add(sentences, "%zu more %s.", unsaid, unsaid > 1 ? kind->of_several : kind->of_one);
    }
}

// Sentences that name the variants that failed, were too fast or are unverified, and say why.
static List list_exclusions(const Sweep *sweep) {
    static const Exclusion kinds[] = {
        {is_failed, "FAILED", "FAILED"},
        {is_over_limit, "is faster than the hardware allows",
         "are faster than the hardware allows"},
        {is_unverified, "is unverified", "are unverified"},
    };
    List sentences = {0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        describe_exclusion(&sentences, sweep, &kinds[i]);
    }
    return sentences;
}

static void describe_flags(List *caveats, const Sweep *sweep) {
    static const char *const flags[] = {"contended", "throttled",  "noisy",
                                        "placement", "host-bound", "single"};
    char line[1024] = "";
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        Rows flagged = {0};
        for (size_t j = 0; j < sweep->rows.count; j++) {
            if (has_word(sweep->rows.at[j]->flags, flags[i])) {
                rows_append(&flagged, sweep->rows.at[j]);
            }
        }
        Groups variants = group_rows(flagged, BY_VARIANT);
        if (flagged.count) {
            append_text(line, sizeof line, "%s%zu %s",
                        *line ? ", " : "Flagged cases: ", flagged.count, flags[i]);
        }
        for (size_t j = 0; variants.count < sweep->variants.count && j < variants.count; j++) {
            append_text(line, sizeof line, "%s%s%s", j ? ", " : " (", variants.at[j].at[0]->variant,
                        j + 1 == variants.count ? ")" : "");
        }
    }
    if (*line) {
        list_add(caveats, "%s", make_printable(line));
    }
}

static void add_warnings(List *caveats, const Sweep *sweep) {
    describe_cases(caveats, sweep, "FAILED:", is_failed);
    describe_cases(caveats, sweep, "Warning: the counters refute", is_refuted);
    describe_cases(caveats, sweep, "Warning: the hardware does not allow the rate of",
                   is_over_limit);
    describe_cases(caveats, sweep, "Unverified:", is_unverified);
    if (sweep->any->extent.is_unfinished) {
        list_add(caveats, "Warning: %s", describe_extent(sweep->any).text);
    }
}

// The gravest caveats in one line, for where an answer stands alone. "" if there are none.
static Phrase name_doubt(Rows rows) {
    static const struct {
        bool (*applies)(const Row *);
        const char *what;
    } kinds[] = {{is_failed, "FAILED"},
                 {is_refuted, "refuted by the counters"},
                 {is_over_limit, "over a hardware limit"},
                 {is_unverified, "unverified"},
                 {is_contended, "contended"}};
    Phrase doubt = rows.at[0]->extent.is_unfinished ? phrase("the run is unfinished") : no_phrase;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        Rows found = rows_where(rows, kinds[i].applies);
        if (found.count) {
            doubt = phrase("%s%s%zu case%s %s", doubt.text, *doubt.text ? ", " : "", found.count,
                           plural(found.count), kinds[i].what);
        }
    }
    return doubt;
}

// What one run's rows of an experiment say to its question.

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

static Phrase name_question(const Finding *finding) {
    Phrase name = phrase("%s of %s", finding->analysis->name, finding->question.figure);
    const List *operands[] = {&finding->question.variants, &finding->filters};
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        for (size_t j = 0; j < operands[i]->count; j++) {
            append_text(name.text, sizeof name.text, " %s", operands[i]->items[j]);
        }
    }
    return name;
}

// A finding with no wording of its own takes its analysis's. One that has some says nothing of the
// outcomes that it leaves out.
static char *evaluate(const Finding *finding, Rows rows, FindingResult *result, Outcome *found) {
    Decision decision = finding_decide(finding, rows);
    const Outcome *outcome = &decision.outcome;
    *found = *outcome;
    List usual = list_split(finding->analysis->wording, "|");
    const List *wording = finding->wording.count ? &finding->wording : &usual;
    size_t line = 0;
    char *sentence = word_outcome(wording, &decision.sweep, outcome, &line);
    if (sentence && outcome->name) {
        const char *chosen = wording->items[line];
        bool has_winner = outcome->a && same_text(outcome->name, "winner");
        *result = (FindingResult){name_question(finding), outcome->name,
                                  phrase("%.*s", (int)strcspn(chosen, ":"), chosen),
                                  has_winner ? outcome->a->variant : ""};
    }
    return sentence;
}

static void append_sentence(char **text, const char *sentence) {
    *text = pool_text("%s%s%s", *text, **text ? " " : "", sentence);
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

static void add_to_answer(Answer *answer, const char *sentence, FindingResult result,
                          const Outcome *outcome) {
    append_sentence(&answer->text, sentence);
    if (result.outcome) {
        answer->results = pool_grow(answer->results, answer->result_count, sizeof result);
        answer->results[answer->result_count++] = result;
    }
    answer->subject = answer->subject ? answer->subject : outcome->a;
    if (isnan(answer->ratio) && !answer->winner) {
        answer->winner = outcome->winner;
        answer->ratio = outcome->ratio ? outcome->ratio : NAN;
    }
}

static void run_script(const Script *script, Rows rows, Answer *answer, List *notes) {
    Placement placement = PLACE_ANSWER;
    bool is_said = false;
    for (const Finding *finding = script->at; finding < script->at + script->count; finding++) {
        if (finding->placement != PLACE_ELSE) {
            placement = finding->placement;
            is_said = placement == PLACE_MAP;
        }
        FindingResult result = {0};
        Outcome outcome;
        char *sentence = is_said ? NULL : evaluate(finding, rows, &result, &outcome);
        answer->is_headline |= placement == PLACE_HEADLINE;
        is_said |= sentence != NULL;
        if (!sentence) {
            continue;
        }
        if (placement >= PLACE_ADVICE) {
            answer->verdict = combine_verdicts(answer->verdict, find_verdict(sentence));
        } else if (placement == PLACE_NOTE) {
            list_add_once(notes, sentence);
        } else if (placement != PLACE_DETAIL) {
            add_to_answer(answer, sentence, result, &outcome);
        } else if (has_room_for(&answer->details, sentence)) {
            list_add_once(&answer->details, sentence);
        }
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
}

Answer answer_of(Rows rows) {
    Rows sorted = rows_in_standard_order(rows);
    Answer answer = {sorted.at[0], pool_text("%s", ""), .ratio = NAN};
    char *text = pool_text("%s|%s", text_or(answer.any->analysis, usual_analysis(answer.any)),
                           answer.any->input_findings);
    Script script;
    Problem problem;
    bool is_understood = script_parse(&script, text, &problem);
    List notes = {0};
    run_script(&script, sorted, &answer, &notes);
    add_reservations(&answer, sorted);
    for (size_t i = 0; i < notes.count; i++) {
        append_sentence(&answer.text, notes.items[i]);
    }
    Sweep sweep = sweep_of(rows);
    add_warnings(&answer.caveats, &sweep);
    answer.doubt = name_doubt(rows);
    if (!is_understood) {
        list_add(&answer.caveats, "Part of its analysis needs a newer bench: %s",
                 make_printable(problem.text));
    }
    if (answer.any->wording == WORDING_LOST) {
        list_add(&answer.caveats, "This is a general answer: the experiment's own analysis was in "
                                  "its first row, which the file lacks");
    }
    answer.warning_count = answer.caveats.count;
    describe_cases(&answer.caveats, &sweep, "Skipped", is_skipped);
    describe_flags(&answer.caveats, &sweep);
    answer.verdict = *answer.any->advice ? answer.verdict : NO_VERDICT;
    return answer;
}

// An experiment that gives two outcomes one wording makes no difference between them.
static bool results_agree(const FindingResult *a, const FindingResult *b) {
    return same_text(a->outcome, b->outcome) ? same_text(a->winner, b->winner)
                                             : has_item(a->alike.text, ",", b->outcome) &&
                                                   has_item(b->alike.text, ",", a->outcome);
}

// An analysis may ask one question twice, with two margins.
static bool contradicts(const Answer *answer, const FindingResult *result) {
    bool is_asked = false, agrees = false;
    for (size_t i = 0; i < answer->result_count; i++) {
        if (same_text(answer->results[i].question.text, result->question.text)) {
            is_asked = true;
            agrees |= results_agree(&answer->results[i], result);
        }
    }
    return is_asked && !agrees;
}

bool answers_disagree(const Answer *a, const Answer *b) {
    bool differ = false;
    for (size_t i = 0; i < a->result_count; i++) {
        differ |= contradicts(b, &a->results[i]);
    }
    for (size_t i = 0; i < b->result_count; i++) {
        differ |= contradicts(a, &b->results[i]);
    }
    return differ;
}
