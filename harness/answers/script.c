#include "harness/answers/script.h"

#include "harness/results/meaning.h"
#include "harness/results/rows.h"
#include "harness/support/memory.h"

#include <stdlib.h>
#include <string.h>

// Fills the blanks of an outcome's wording.

// `text` starts at the blank's opening brace.
static Blank read_blank(const char *text) {
    int length = (int)strcspn(++text, "}"), owner_length = (int)strcspn(text, ":}");
    return owner_length == length
               ? (Blank){no_phrase, phrase("%.*s", length, text)}
               : (Blank){phrase("%.*s", owner_length, text),
                         phrase("%.*s", length - owner_length - 1, text + owner_length + 1)};
}

static const Row *find_owner(const char *owner, const Outcome *outcome) {
    for (size_t i = 0; i < outcome->point.count; i++) {
        const Row *row = outcome->point.at[i];
        if (is_measured(row) && !has_word("a b", owner) && same_text(row->variant, owner)) {
            return row;
        }
    }
    return same_text(owner, "a") ? outcome->a : same_text(owner, "b") ? outcome->b : NULL;
}

static Phrase describe_case(const Sweep *sweep, const Row *row, const char *name) {
    const Column *column = find_column(same_text(name, "name") ? "variant" : name);
    if (same_text(name, "at")) {
        return sweep_name_point(sweep, row);
    }
    if (has_word("x number", name)) {
        return *name == 'x' ? name_x(row) : phrase("%s", format_x(row).text);
    }
    if (column && column->is_text) {
        return phrase("%s", row_text(row, column));
    }
    Formatter format = has_word("value low high why", name) ? format_figure : formatter_for(name);
    return phrase("%s", format_if_known(row_figure(row, name), format).text);
}

// Speed is never praised without the error that it costs.
static Phrase describe_figures(const Sweep *sweep, const Row *a, const Row *b) {
    if (!a || !b) {
        return no_phrase;
    }
    return phrase("%s against %s %s at %s%s%s", format_figure(a->value).text,
                  format_figure(b->value).text, a->unit, sweep_name_point(sweep, a).text,
                  a->max_error > 0 ? ", with errors of up to " : "",
                  a->max_error > 0 ? phrase("%.2g", a->max_error).text : "");
}

static Phrase fill(Blank blank, const Sweep *sweep, const Outcome *outcome) {
    if (*blank.owner.text) {
        const Row *row = find_owner(blank.owner.text, outcome);
        return row ? describe_case(sweep, row, blank.name.text) : no_phrase;
    }
    size_t length = strlen(blank.name.text);
    for (size_t i = 0; i < outcome->blanks.count; i++) {
        const char *filled = outcome->blanks.items[i];
        if (strncmp(filled, blank.name.text, length) == 0 && filled[length] == '=') {
            return phrase("%s", filled + length + 1);
        }
    }
    return same_text(blank.name.text, "figures") ? describe_figures(sweep, outcome->a, outcome->b)
                                                 : no_phrase;
}

char *write_sentence(const char *wording, const Sweep *sweep, const Outcome *outcome) {
    char sentence[2048] = "";
    char *optional = NULL; // where the open bracket's text begins
    bool is_whole = true, is_optional_whole = true;
    for (const char *at = wording; *at; at++) {
        if (*at == '[') {
            optional = sentence + strlen(sentence);
            is_optional_whole = true;
        } else if (*at == ']' && optional) {
            *optional = (char)(is_optional_whole ? *optional : '\0');
            optional = NULL;
        } else if (*at == '{' && strchr(at, '}')) {
            Phrase text = fill(read_blank(at), sweep, outcome);
            *(optional ? &is_optional_whole : &is_whole) &= *text.text != '\0';
            append_text(sentence, sizeof sentence, "%s", text.text);
            at = strchr(at, '}');
        } else {
            append_text(sentence, sizeof sentence, "%c", *at);
        }
    }
    return is_whole ? pool_text("%s", make_printable(sentence)) : NULL;
}

// Reads an experiment's `analysis`: a line for each finding, and below it the wording of its
// outcomes.

static const Analysis *const analyses[] = {
    &duel_analysis, &ranking_analysis,  &payback_analysis, &cost_analysis,   &onset_analysis,
    &rise_analysis, &plateaus_analysis, &levels_analysis,  &values_analysis, &errors_analysis,
    &knee_analysis, &step_analysis,     &drop_analysis,    &edge_analysis,   &size_analysis,
    &chip_analysis, &spread_analysis,
};

const char *usual_analysis(const Row *row) {
    return measures(row, MB_ERROR_RATE)
               ? "errors"
               : "ranking|else plateaus|else values|detail cost margin 50%|costs: {a:name} goes "
                 "from {b:value} {a:unit} at {b:at} to {a:value} at {a:x}.";
}

static bool find_analysis(const char *name, const Analysis **found, Problem *problem) {
    const char *names[COUNT_OF(analyses)];
    for (size_t i = 0; i < COUNT_OF(analyses); i++) {
        names[i] = analyses[i]->name;
        *found = same_text(names[i], name) ? analyses[i] : *found;
    }
    return *found || problem_unknown_name(problem, "analysis", name, names, COUNT_OF(names));
}

// VARIANT... [of FIGURE] [margin PCT%] [where AXIS=V,V...] [as PARAMETER]
static bool parse_operands(Finding *finding, const char **word, Problem *problem) {
    const char **end = finding->words.items + finding->words.count;
    Question *question = &finding->question;
    *question = (Question){.figure = "", .margin = TIE_FRACTION};
    for (; word < end; word++) {
        if (same_text(*word, "of") && word + 1 < end) {
            question->figure = *++word;
        } else if (same_text(*word, "as") && word + 1 < end) {
            finding->parameter = *++word;
        } else if (same_text(*word, "margin") && word + 1 < end) {
            char *rest;
            question->margin = strtod(*++word, &rest) / 100;
            if (!(question->margin > 0) || !same_text(rest, "%")) {
                return problem_set(problem, "a margin is written as 5%%, not as '%s'", *word);
            }
        } else if (!same_text(*word, "where")) {
            list_add_once(strchr(*word, '=') ? &finding->filters : &question->variants, *word);
        }
    }
    return true;
}

const struct VerdictNames advice_verdicts[] = {
    {"", ""}, {"holds", "holds"}, {"no-longer", "no longer"}, {"depends", "depends"}};

AdviceVerdict find_verdict(const char *key) {
    AdviceVerdict verdict = ADVICE_DEPENDS;
    while (verdict && !same_text(advice_verdicts[verdict].key, key)) {
        verdict--;
    }
    return verdict;
}

AdviceVerdict combine_verdicts(AdviceVerdict a, AdviceVerdict b) {
    if (a && b && a != b) {
        return ADVICE_DEPENDS;
    }
    return a ? a : b;
}

// [PLACEMENT] ANALYSIS, and its operands.
static bool parse_finding(Finding *finding, Problem *problem) {
    const char *names[] = {"and", "else", "detail", "note", "map", "advice", "headline"};
    const char **word = finding->words.items;
    size_t found = list_find(&(List){names, COUNT_OF(names)}, *word);
    bool is_placed = found < COUNT_OF(names) && finding->words.count > 1;
    finding->placement = is_placed ? (Placement)found : PLACE_ANSWER;
    word += is_placed;
    const Question *question = &finding->question;
    if (!find_analysis(*word, &finding->analysis, problem) ||
        !parse_operands(finding, word + 1, problem)) {
        return false;
    }
    const Analysis *analysis = finding->analysis;
    if (question->variants.count < analysis->fewest_variants ||
        question->variants.count > analysis->most_variants) {
        return problem_set(problem, "%s takes %s%zu variant%s", analysis->name,
                           analysis->fewest_variants ? "" : "at most ", analysis->most_variants,
                           plural(analysis->most_variants));
    }
    if (finding->placement == PLACE_MAP && !finding->parameter) {
        return problem_set(problem, "a finding for the map needs 'as PARAMETER'");
    }
    return !analysis->needs_figure || *question->figure ||
           problem_set(problem, "%s needs 'of FIGURE'", analysis->name);
}

bool script_parse(Script *script, const char *text, Problem *problem) {
    *script = (Script){0};
    List lines = list_split(text, "\n|");
    bool ok = true;
    for (size_t i = 0; ok && i < lines.count; i++) {
        const char *line = lines.items[i] + strspn(lines.items[i], " ");
        if (line[strcspn(line, ": ")] == ':') {
            ok = script->count || problem_set(problem, "'%.40s' comes before any analysis", line);
            if (ok) {
                list_add(&script->at[script->count - 1].wording, "%s", line);
            }
        } else if (*line) {
            Finding finding = {.words = list_split(line, " ")};
            ok = parse_finding(&finding, problem);
            if (ok) {
                script->at = pool_grow(script->at, script->count, sizeof finding);
                script->at[script->count++] = finding;
            }
        }
    }
    return ok;
}

bool script_gives_parameters(const Script *script) {
    bool gives = false;
    for (size_t i = 0; i < script->count; i++) {
        gives |= script->at[i].parameter != NULL;
    }
    return gives;
}

ChartChoice chart_choice_parse(const char *text) {
    ChartChoice choice = {.finding = {.question.figure = "", .words = list_split(text, " ")}};
    const List *words = &choice.finding.words;
    if (words->count) {
        choice.bars = same_text(words->items[0], "bars");
        parse_operands(&choice.finding, words->items + choice.bars, &(Problem){""});
    }
    return choice;
}

const char *wording_for(const char *line, const char *outcome) {
    size_t length = strcspn(line, ":");
    bool is_for_it = has_item(phrase("%.*s", (int)length, line).text, ",", outcome);
    return is_for_it ? line + length + 1 + strspn(line + length + 1, " ") : NULL;
}

// `known` has its names between spaces.
static bool check_known(const char *kind, const char *name, const char *known, const List *more,
                        Problem *problem) {
    if (has_word(known, name) || (more && list_has(more, name))) {
        return true;
    }
    List names = list_split(known, " ");
    for (size_t i = 0; more && i < more->count; i++) {
        list_add_once(&names, more->items[i]);
    }
    return problem_unknown_name(problem, kind, name, names.items, names.count);
}

static bool check_figure(const char *name, const Vocabulary *vocabulary, Problem *problem) {
    return find_column(name) ||
           check_known("figure", name, CASE_BLANKS, &vocabulary->figures, problem);
}

static bool check_wording(const char *line, const Analysis *analysis, const Vocabulary *vocabulary,
                          Problem *problem) {
    List outcomes = list_split(phrase("%.*s", (int)strcspn(line, ":"), line).text, ",");
    bool ok = true;
    for (size_t i = 0; ok && i < outcomes.count; i++) {
        ok = check_known("outcome", outcomes.items[i],
                         phrase("%s missing", analysis->outcomes).text, NULL, problem);
    }
    for (const char *at = line; ok && (at = strpbrk(at, "{[")); at++) {
        char closing = *at == '{' ? '}' : ']';
        ok = strchr(at, closing) || problem_set(problem, "'%.40s' lacks its %c", at, closing);
        if (ok && *at == '{') {
            Blank blank = read_blank(at);
            ok = *blank.owner.text
                     ? check_known("variant", blank.owner.text, "a b", &vocabulary->variants,
                                   problem) &&
                           check_figure(blank.name.text, vocabulary, problem)
                     : check_known("blank", blank.name.text,
                                   phrase("%s figures", analysis->blanks).text, NULL, problem);
        }
    }
    return ok;
}

static bool check_finding(const Finding *finding, const Vocabulary *vocabulary, Problem *problem) {
    const Question *question = &finding->question;
    bool ok = !*question->figure || check_figure(question->figure, vocabulary, problem);
    for (size_t i = 0; ok && i < question->variants.count; i++) {
        ok =
            check_known("variant", question->variants.items[i], "", &vocabulary->variants, problem);
    }
    for (size_t i = 0; ok && i < finding->filters.count; i++) {
        const char *filter = finding->filters.items[i];
        ok = check_known("axis", phrase("%.*s", (int)strcspn(filter, "="), filter).text, "",
                         &vocabulary->axes, problem);
    }
    for (size_t i = 0; ok && i < finding->wording.count; i++) {
        const char *line = finding->wording.items[i], *text = strchr(line, ':') + 1;
        ok = check_wording(line, finding->analysis, vocabulary, problem) &&
             (finding->placement < PLACE_ADVICE ||
              check_known("verdict", text + strspn(text, " "), "holds no-longer depends", NULL,
                          problem));
    }
    return ok;
}

bool script_check(const char *text, const Vocabulary *vocabulary, Problem *problem) {
    Script script;
    Problem cause;
    bool ok = script_parse(&script, text, &cause);
    for (size_t i = 0; ok && i < script.count; i++) {
        ok = check_finding(&script.at[i], vocabulary, &cause);
    }
    return ok || problem_set(problem, "in .analysis, %s", cause.text);
}

bool chart_choice_check(const char *text, const Vocabulary *vocabulary, Problem *problem) {
    ChartChoice choice = chart_choice_parse(text);
    Problem cause;
    bool ok = check_finding(&choice.finding, vocabulary, &cause);
    return ok || problem_set(problem, "in .chart, %s", cause.text);
}

// Applies one finding of a script to an experiment's rows.

static int in_standard_order(const void *left, const void *right) {
    const Row *a = *(const Row *const *)left, *b = *(const Row *const *)right;
    int order = strverscmp(a->params, b->params);
    order = order ? order : (a->x > b->x) - (a->x < b->x);
    order = order ? order : same_text(b->role, "baseline") - same_text(a->role, "baseline");
    return order ? order : strverscmp(a->variant, b->variant);
}

Rows rows_in_standard_order(Rows rows) {
    Rows sorted = {0};
    rows_extend(&sorted, rows);
    qsort(sorted.at, sorted.count, sizeof(const Row *), in_standard_order);
    return sorted;
}

Decision finding_decide(const Finding *finding, Rows rows) {
    Decision decision = {rows_passing(rows, &finding->filters)};
    if (decision.rows.count) {
        decision.sweep = sweep_of(decision.rows);
        Question question = finding->question;
        question.sweep = &decision.sweep;
        question.barred = barred_variants(rows);
        finding->analysis->decide(&question, &decision.outcome);
    }
    return decision;
}
