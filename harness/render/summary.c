// Answers on a terminal, as plain text within 100 columns, and as JSON.
#include "harness/render/output.h"

#include "harness/answers/answer.h"
#include "harness/render/table.h"
#include "harness/support/memory.h"

static void print_table(FILE *out, const char *title, Table table) {
    if (table_line_count(&table)) {
        fputc('\n', out);
        print_wrapped(out, "  ", title);
        table_print(out, &table);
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
        print_table(out, caption_values(sweep.any).text, sweep_table(&sweep, &overflow));
        print_lines(out, "  ", &overflow);
        Phrase title;
        Table traffic = traffic_table(&sweep, &title);
        print_table(out, title.text, traffic);
        print_lines(out, "  ! ", &answer.caveats);
        fputc('\n', out);
    }
}

void summary_print_ending(FILE *out, Rows run) {
    fputs("Answers\n\n", out);
    Groups experiments = group_rows(run, BY_EXPERIMENT);
    for (size_t i = 0; i < experiments.count; i++) {
        Answer answer = answer_of(experiments.at[i]);
        print_answer(out, &answer);
        print_wrapped(out, "  ! ", answer.doubt.text);
    }
    MemoryMap map = memory_map_of(run);
    if (map.count || map.notes.count) {
        fputs("\nMemory map\n", out);
        print_table(out, "", map_table(&map));
        fputc('\n', out);
        print_lines(out, "  * ", &map.notes);
        print_wrapped(out, "  ", map_legend);
    }
    fputc('\n', out);
}

void summary_print_report(FILE *out, const Report *report) {
    for (const Rows *rows = report->series.at; rows < report->series.at + report->series.count;
         rows++) {
        fprintf(out, "=== %s ===\n\n", rows->at[0]->label);
        summary_print_experiments(out, *rows);
        summary_print_ending(out, *rows);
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
