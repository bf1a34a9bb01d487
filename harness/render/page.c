// Writes the report's page: a first screen, and then a line for each answer, which opens.
#include "harness/render/report.h"

#include "harness/answers/side_by_side.h"
#include "harness/render/markup.h"
#include "harness/render/output.h"
#include "harness/render/pattern_output.h"
#include "harness/render/source.h"
#include "harness/results/meaning.h"
#include "harness/support/files.h"

#include <ctype.h>

// The answers of further series are folded away with their tables.
enum { MOST_CARDS = 4 };

typedef struct {
    const Exhibit *exhibit;
    const Row *any;
    SideBySide all;
} Topic;

static void put_verdict(FILE *out, AdviceVerdict verdict) {
    if (verdict) {
        fprintf(out, "<span class=\"verdict %s\">%s</span>", advice_verdicts[verdict].key,
                advice_verdicts[verdict].words);
    }
}

// Cards that agree in all but their words get the first one's answer, until it is opened.
static size_t shown_count(const Topic *topic) {
    return !topic->all.differ ? 1 : topic->all.count < MOST_CARDS ? topic->all.count : MOST_CARDS;
}

static void put_answer(FILE *out, const Answer *answer, const char *text, bool names_card) {
    fputs("<span class=answer>", out);
    if (names_card) {
        html_element(out, "b", pool_text("%s: ", answer->any->label));
    }
    html_text(out, text);
    fputs("</span>", out);
}

static void put_answers(FILE *out, const Report *report, const Topic *topic) {
    const SideBySide *all = &topic->all;
    bool merges = all->merged && all->count == report->series.count && all->count <= MOST_CARDS;
    for (size_t i = 0; i < shown_count(topic); i++) {
        put_answer(out, &all->answers[i], merges ? all->merged : all->answers[i].text,
                   !merges && report->series.count > 1);
    }
    for (size_t i = 0; i < all->count && i < MOST_CARDS; i++) {
        const Answer *answer = &all->answers[i];
        if (*answer->doubt.text) {
            html_element(out, "span class=warnings",
                         pool_text("%s: %s", answer->any->label, answer->doubt.text));
        }
    }
}

// The first screen.

static void put_heading(FILE *out, const Report *report, const char *title) {
    fputs("<header>", out);
    html_element(out, "h1", title);
    fputs(
        "<p>Much CUDA advice is older than your GPU. These answers come from verified kernels that "
        "are tuned alike, with the hardware counters that show why.</p>\n<p class=cards>Measured "
        "on ",
        out);
    for (size_t i = 0; i < report->series.count; i++) {
        const Row *any = report->series.at[i].at[0];
        fputs(joiner(i, report->series.count), out);
        html_element(out, "b", any->gpu);
        html_text(out, strstr(any->gpu, any->label) ? "" : pool_text(" (%s)", any->label));
    }
    html_text(out, pool_text(".%s", report->series.count <= MOST_CARDS
                                        ? explain_parentheses(report->series)
                                        : ""));
    fputs(" G/s is billions per second.</p></header>\n", out);
    html_list(out, "warnings", &report->warnings);
}

static void put_headline(FILE *out, const Report *report, const Topic *topic) {
    fprintf(out, "<a class=headline href=\"#%s\"><span class=advice>", topic->exhibit->stem.text);
    html_element(out, "q", topic->any->advice);
    put_verdict(out, topic->all.verdict);
    fputs("</span>", out);
    put_answers(out, report, topic);
    fputs("</a>\n", out);
}

static void put_first_screen(FILE *out, const Report *report, const Topic *topics, size_t count) {
    Groups drawn = {report->series.at,
                    report->series.count <= MOST_CARDS ? report->series.count : 1};
    fputs("<div class=first>", out);
    hierarchy_write(out, drawn, drawn.count < report->series.count);
    bool has_any = false;
    for (const Topic *topic = topics; topic < topics + count; topic++) {
        if (topic->all.answers->is_headline && topic->all.verdict) {
            fputs(has_any ? "" : "<section class=headlines><h2>Does the old advice hold?</h2>\n",
                  out);
            put_headline(out, report, topic);
            has_any = true;
        }
    }
    fputs(has_any ? "</section></div>\n" : "</div>\n", out);
}

// An answer, opened.

static void put_card(FILE *out, const Report *report, const Topic *topic, size_t card) {
    const Answer *answer = &topic->all.answers[card];
    bool is_said = card < shown_count(topic) ||
                   (topic->all.merged && topic->all.count == report->series.count &&
                    topic->all.count <= MOST_CARDS);
    if (is_said && !answer->details.count && !answer->caveats.count) {
        return;
    }
    fputs("<div>", out);
    html_element(out, "b", report->series.count > 1 ? answer->any->label : "");
    if (!is_said) {
        put_answer(out, answer, answer->text, false);
    }
    List remarks = {answer->caveats.items + answer->warning_count,
                    answer->caveats.count - answer->warning_count};
    html_list(out, "details", &answer->details);
    html_list(out, "warnings", &(List){answer->caveats.items, answer->warning_count});
    html_list(out, "note", &remarks);
    fputs("</div>\n", out);
}

static void put_variants(FILE *out, Rows rows) {
    Groups variants = group_rows(rows, BY_VARIANT);
    fputs("<details><summary>What each variant does</summary><dl>\n", out);
    for (size_t i = 0; i < variants.count; i++) {
        html_element(out, "dt", variants.at[i].at[0]->variant);
        html_element(out, "dd", variants.at[i].at[0]->about);
    }
    fputs("</dl></details>\n", out);
}

static void put_code(FILE *out, const Answer *answer) {
    const Row *row = answer->winner    ? answer->winner
                     : answer->subject ? answer->subject
                                       : answer->any;
    Excerpt code = kernel_source(row);
    if (code.text) {
        fputs("<details class=code open><summary>", out);
        html_text(out, pool_text("The code of %s%s, from %s", answer->winner ? "the winner, " : "",
                                 row->variant, code.path));
        fputs("</summary>", out);
        html_element(out, "p class=note", pool_text("%s %s", row->kernel, row->shape));
        html_element(out, "pre", code.text);
        fputs("</details>\n", out);
    }
    if (is_built_in(row)) {
        fputs("<p>To repeat it: ", out);
        html_element(out, "code",
                     pool_text("bench --experiment %s%s", row->experiment,
                               *row->input_axes ? " --table FILE" : ""));
        fputs("</p>\n", out);
    }
}

static void put_evidence(FILE *out, const Report *report, const Topic *topic) {
    const Exhibit *exhibit = topic->exhibit;
    if (*topic->any->advice) {
        fputs("<p class=advice>Old advice: ", out);
        html_element(out, "q", topic->any->advice);
        put_verdict(out, topic->all.verdict);
        fputs("</p>\n", out);
    }
    if (count_groups(exhibit->rows, BY_REVISION) > 1) {
        html_element(out, "p class=warnings",
                     "These runs hold different revisions of the experiment, so their "
                     "figures are not comparable.");
    }
    fputs("<div class=each>", out);
    for (size_t i = 0; i < topic->all.count; i++) {
        put_card(out, report, topic, i);
    }
    fputs("</div>\n", out);
    if (exhibit->wide_svg && exhibit->narrow_svg) {
        html_svg(out, exhibit->wide_svg, exhibit->narrow_svg,
                 phrase("Chart of %s", topic->any->experiment).text);
    }
    requests_write_html(out, exhibit->rows);
    List terms = explain_terms(exhibit->rows);
    html_list(out, "note", &terms);
    put_variants(out, exhibit->rows);
    Groups series = group_rows(exhibit->rows, BY_LABEL);
    for (size_t i = 0; i < series.count; i++) {
        evidence_write_html(out, series.at[i]);
    }
    put_code(out, topic->all.answers);
}

static void put_topic(FILE *out, const Report *report, const Topic *topic, bool is_open) {
    fprintf(out, "<details class=topic id=\"%s\"%s><summary><span class=question>",
            topic->exhibit->stem.text, is_open ? " open" : "");
    html_text(out, text_or(topic->any->question, topic->any->experiment));
    fputs("</span><span class=answers>", out);
    put_answers(out, report, topic);
    fputs("</span>", out);
    if (topic->all.verdict) {
        fputs("<span class=judged>", out);
        html_element(out, "q", topic->any->advice);
        put_verdict(out, topic->all.verdict);
        fputs("</span>", out);
    }
    fputs("</summary>\n<div class=opened>", out);
    put_evidence(out, report, topic);
    fputs("</div></details>\n", out);
}

// The heading that it stands under.
static Phrase subject_of(const Topic *topic) {
    const char *name = topic->any->experiment;
    Phrase subject = topic->all.differ ? phrase("Where the answers differ")
                                       : phrase("%.*s", (int)strcspn(name, "/"), name);
    subject.text[0] = (char)toupper((unsigned char)subject.text[0]);
    return subject;
}

static void put_topics(FILE *out, const Report *report, const Topic *topics, size_t count) {
    List subjects = {0};
    for (size_t i = 0; i < 2 * count; i++) {
        if (i >= count || topics[i].all.differ) {
            list_add_once(&subjects, subject_of(&topics[i % count]).text);
        }
    }
    for (size_t i = 0; i < subjects.count; i++) {
        html_element(out, "h2", subjects.items[i]);
        for (const Topic *topic = topics; topic < topics + count; topic++) {
            if (same_text(subject_of(topic).text, subjects.items[i])) {
                put_topic(out, report, topic, count == 1);
            }
        }
    }
}

// What ends the page.

static void put_machines(FILE *out, const Report *report) {
    fputs("<details id=_machines><summary>Machines</summary>\n", out);
    Table machines = setup_table(report->machines, false);
    for (size_t i = 0; report->is_by_model && i < report->series.count; i++) {
        machines.columns[machines.key_columns + i].heading = report->series.at[i].at[0]->label;
    }
    html_table(out, machines);
    if (report->is_by_model) {
        html_element(out, "p class=note",
                     "Each figure is the median of a model's runs. "
                     "bench check names a card that stands out.");
    }
    fputs("</details>\n", out);
}

static void put_memory_map(FILE *out, Rows run) {
    MemoryMap map = memory_map_of(run);
    if (map.count || map.readings.count || map.notes.count) {
        fputs("<details>", out);
        html_element(out, "summary", phrase("Memory map of %s", run.at[0]->label).text);
        html_table(out, map_table(&map));
        html_list(out, "details", &map.notes);
        html_element(out, "p class=note", map_legend);
        chip_write_html(out, map.readings.sms);
        html_table(out, parameter_table(&map, run.at[0]));
        fputs("</details>\n", out);
    }
}

void page_write(FILE *out, const Report *report, const char *title, const Exhibit *exhibits,
                size_t exhibit_count) {
    title = *title ? title : "GPU memory, measured by cuda-membench";
    Topic *topics = pool_zeroed(exhibit_count, sizeof *topics);
    for (size_t i = 0; i < exhibit_count; i++) {
        topics[i] = (Topic){&exhibits[i], exhibits[i].rows.at[0], side_by_side(exhibits[i].rows)};
    }
    fputs("<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
          "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n",
          out);
    html_element(out, "title", title);
    fprintf(out, "\n<style>\n%s</style>\n", find_asset("page.css"));
    put_heading(out, report, title);
    put_first_screen(out, report, topics, exhibit_count);
    put_topics(out, report, topics, exhibit_count);
    // No experiment's anchor starts with an underscore and a letter.
    fputs("<h2 id=_hierarchy>The hardware, and the method</h2>\n", out);
    for (size_t i = 0; i < report->series.count; i++) {
        put_memory_map(out, report->series.at[i]);
    }
    put_machines(out, report);
    fprintf(out, "%s</html>\n", find_asset("ending.html"));
}
