// Answers on a terminal, and as JSON.
#include "harness/render/output.h"

#include "harness/answers/side_by_side.h"
#include "harness/render/table.h"
#include "harness/results/meaning.h"
#include "harness/support/memory.h"

#include <string.h>

// With no more experiments than this, the short form has room for their questions and details.
enum { FEW_EXPERIMENTS = 12, SHORT_FORM_COLUMNS = 120 };

static void print_table(FILE *out, const char *title, Table table) {
    if (table_line_count(&table)) {
        fputc('\n', out);
        print_wrapped(out, "  ", title);
        table_print(out, &table);
    }
}

List explain_terms(Rows rows) {
    List terms = {0};
    for (size_t i = 0; i < rows.count; i++) {
        const Row *row = rows.at[i];
        if (measures(row, MB_RATE)) {
            list_add_once(&terms, phrase("G/s is billions of %s per second.",
                                         text_or(row->work_name, "operations"))
                                      .text);
        }
        if (has_item(row->level, "+", "LRC")) {
            list_add_once(&terms, "LRC is the L2 request coalescer, which merges reads of one line "
                                  "by neighbouring SMs.");
        }
        if (has_word(row->flags, "placement")) {
            list_add_once(&terms, "A placement is where the data lies in memory. The speed depends "
                                  "on it, so the interval covers several.");
        }
    }
    return terms;
}

static void print_advice(FILE *out, const Row *any, AdviceVerdict verdict) {
    if (verdict) {
        print_wrapped(out, "  ",
                      pool_text("Old advice: \"%s\" Verdict: %s.", any->advice,
                                advice_verdicts[verdict].words));
    }
}

static void print_answer(FILE *out, const Answer *answer) {
    print_wrapped(out, "", pool_text("%s: %s", answer->any->experiment, answer->any->question));
    print_wrapped(out, "  ", answer->text);
}

void summary_print_experiments(FILE *out, Rows rows) {
    Groups experiments = group_rows(rows, BY_EXPERIMENT);
    for (size_t i = 0; i < experiments.count; i++) {
        Answer answer = answer_of(experiments.at[i]);
        Sweep sweep = sweep_of(experiments.at[i]);
        List overflow = {0};
        print_answer(out, &answer);
        print_lines(out, "  * ", &answer.details);
        print_advice(out, answer.any, answer.verdict);
        print_table(out, caption_values(sweep.any).text, sweep_table(&sweep, &overflow));
        print_lines(out, "  ", &overflow);
        Phrase title;
        Table traffic = traffic_table(&sweep, &title);
        print_table(out, title.text, traffic);
        for (size_t j = 0; j < answer.caveats.count; j++) {
            print_wrapped(out, j < answer.warning_count ? "  ! " : "  - ", answer.caveats.items[j]);
        }
        List terms = explain_terms(experiments.at[i]);
        print_lines(out, "  - ", &terms);
        fputc('\n', out);
    }
}

static const char *card_of(const Answer *answer, size_t series_count) {
    return series_count > 1 ? pool_text("%s: ", answer->any->label) : "";
}

// One sentence serves for all cards if they agree, and none of them is missing.
static bool has_one_sentence(const SideBySide *all, size_t series_count) {
    return all->merged && all->count == series_count;
}

static const char *sentence_of(const SideBySide *all, size_t i, size_t series_count) {
    return has_one_sentence(all, series_count)
               ? all->merged
               : pool_text("%s%s", card_of(&all->answers[i], series_count), all->answers[i].text);
}

static void print_doubt(FILE *out, const Answer *answer, size_t series_count) {
    if (*answer->doubt.text) {
        print_wrapped(out, "  ! ",
                      pool_text("%s%s", card_of(answer, series_count), answer->doubt.text));
    }
}

// One line, or one for each card where they differ.
static void print_one_of_many(FILE *out, Rows experiment, size_t series_count) {
    SideBySide all = side_by_side(experiment);
    const Row *any = experiment.at[0];
    const char *verdict =
        all.verdict && !all.differ
            ? pool_text(" [%s: \"%s\"]", advice_verdicts[all.verdict].words, any->advice)
            : "";
    for (size_t i = 0; i < all.count; i++) {
        if (!i || all.differ) {
            print_hanging(out, SHORT_FORM_COLUMNS,
                          pool_text("%s%s%s", i ? "  " : pool_text("%s: ", any->experiment),
                                    sentence_of(&all, i, series_count), verdict));
        }
        print_doubt(out, &all.answers[i], series_count);
    }
    print_advice(out, any, all.differ ? all.verdict : NO_VERDICT);
}

// With its question, and the first card's details.
static void print_one_of_few(FILE *out, Rows experiment, size_t series_count) {
    SideBySide all = side_by_side(experiment);
    const Row *any = experiment.at[0];
    print_wrapped(out, "", pool_text("%s: %s", any->experiment, any->question));
    for (size_t i = 0; i < all.count; i++) {
        const Answer *answer = &all.answers[i];
        if (!i || !has_one_sentence(&all, series_count)) {
            print_hanging(out, SHORT_FORM_COLUMNS,
                          pool_text("  %s", sentence_of(&all, i, series_count)));
        }
        for (size_t j = 0; !i && j < answer->details.count; j++) {
            print_wrapped(
                out, "  * ",
                pool_text("%s%s", card_of(answer, series_count), answer->details.items[j]));
        }
        print_doubt(out, answer, series_count);
    }
    print_advice(out, any, all.verdict);
}

void summary_print_answers(FILE *out, Rows rows) {
    Groups experiments = group_rows(rows, BY_EXPERIMENT), series = group_rows(rows, BY_LABEL);
    const char *heading = "Answers on ";
    for (size_t i = 0; i < series.count; i++) {
        const Row *any = series.at[i].at[0];
        heading = pool_text("%s%s%s%s", heading, joiner(i, series.count), any->gpu,
                            strstr(any->gpu, any->label) ? "" : pool_text(" (%s)", any->label));
    }
    bool are_few = experiments.count <= FEW_EXPERIMENTS;
    print_hanging(out, SHORT_FORM_COLUMNS,
                  pool_text("%s.%s%s G/s is billions per second.", heading,
                            explain_parentheses(series),
                            are_few ? "" : " [Brackets] judge the old advice."));
    fputc('\n', out);
    for (size_t i = 0; i < experiments.count; i++) {
        (are_few ? print_one_of_few : print_one_of_many)(out, experiments.at[i], series.count);
    }
}

static void print_map(FILE *out, Rows run) {
    MemoryMap map = memory_map_of(run);
    if (map.count || map.notes.count) {
        fputs("Memory map\n", out);
        print_table(out, "", map_table(&map));
        fputc('\n', out);
        print_lines(out, "  * ", &map.notes);
        print_wrapped(out, "  ", map_legend);
        fputc('\n', out);
    }
}

// A lone experiment's answer stands just above.
void summary_print_ending(FILE *out, Rows run) {
    if (count_groups(run, BY_EXPERIMENT) == 1) {
        print_map(out, run);
        return;
    }
    summary_print_answers(out, run);
    Table hierarchy = hierarchy_table((Groups){&run, 1});
    if (table_line_count(&hierarchy)) {
        fputs("\nMemory map\n\n", out);
        maps_print(out, (Groups){&run, 1});
    }
    fputc('\n', out);
}

void summary_print_report(FILE *out, const Report *report) {
    if (count_groups(report->rows, BY_EXPERIMENT) > FEW_EXPERIMENTS) {
        summary_print_answers(out, report->rows);
        fputc('\n', out);
    }
    for (const Rows *rows = report->series.at; rows < report->series.at + report->series.count;
         rows++) {
        fprintf(out, "=== %s ===\n\n", rows->at[0]->label);
        summary_print_experiments(out, *rows);
        print_map(out, *rows);
    }
    print_lines(out, "! ", &report->warnings);
}

static void write_answers(Json *json, Rows run) {
    Groups experiments = group_rows(run, BY_EXPERIMENT);
    Answer *answers = pool_zeroed(experiments.count, sizeof *answers);
    json_open(json, "answers", '{');
    for (size_t i = 0; i < experiments.count; i++) {
        answers[i] = answer_of(experiments.at[i]);
        json_text(json, answers[i].any->experiment, answers[i].text);
    }
    json_close(json, '}');
    json_open(json, "experiments", '{');
    for (Answer *answer = answers; answer < answers + experiments.count; answer++) {
        json_open(json, answer->any->experiment, '{');
        json_text(json, "question", answer->any->question);
        json_text(json, "outcome", answer->result_count ? answer->results->outcome : "missing");
        json_text(json, "winner", answer->winner ? answer->winner->variant : NULL);
        json_number(json, "ratio", answer->ratio);
        json_text(json, "advice", answer->any->advice);
        json_text(json, "advice_verdict", advice_verdicts[answer->verdict].key);
        json_lines(json, "details", &answer->details);
        json_lines(json, "caveats", &answer->caveats);
        json_close(json, '}');
    }
    json_close(json, '}');
}

static void write_run(Json *json, Rows run) {
    write_answers(json, run);
    map_write_json(json, run);
}

void summary_write_json(FILE *out, Groups runs) {
    json_write_runs(out, runs, write_run);
}
