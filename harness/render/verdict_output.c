// What `bench check` prints.
#include "harness/render/output.h"

#include "harness/render/markup.h"
#include "harness/render/table.h"

#include <math.h>

static const struct {
    const char *shown, *in_json;
} names[VERDICT_COUNT] = {{"pass", "pass"}, {"incomplete", "incomplete"}, {"FAIL", "fail"}};

static void print_heading(FILE *out, const RunVerdict *run) {
    fprintf(out, "%s: %zu card%s%s%s%s\n", run->any->gpu, run->model_cards,
            plural(run->model_cards), *run->basis ? ", against " : "", run->basis,
            run->lacks_baseline ? " (the baseline has no such model)" : "");
}

static void print_run(FILE *out, const RunVerdict *run) {
    const Row *any = run->any;
    fprintf(out, "%-10s  %s%s%s%s%s", names[run->judgement.verdict].shown, any->label,
            *any->host ? "  " : "", any->host, *any->uuid ? "  " : "", any->uuid);
    if (isfinite(run->dram_share)) {
        fprintf(out, "  %s of DRAM peak", format_percent(run->dram_share).text);
    }
    fputc('\n', out);
    print_lines(out, "            - ", &run->judgement.reasons);
    print_lines(out, "            - ", &run->judgement.notes);
}

void verdicts_print(FILE *out, const Fleet *fleet) {
    const char *model = NULL;
    for (int verdict = VERDICT_FAIL; verdict >= VERDICT_PASS; verdict--) {
        for (const RunVerdict *run = fleet->runs; run < fleet->runs + fleet->run_count; run++) {
            if (run->judgement.verdict != (Verdict)verdict) {
                continue;
            }
            if (!model || !same_text(model, run->any->gpu)) {
                fputs(model ? "\n" : "", out);
                print_heading(out, run);
            }
            model = run->any->gpu;
            print_run(out, run);
        }
    }
    fprintf(out, "\n%zu pass, %zu fail, %zu incomplete.\n", fleet->verdicts[VERDICT_PASS],
            fleet->verdicts[VERDICT_FAIL], fleet->verdicts[VERDICT_INCOMPLETE]);
    if (fleet->unreadable_files) {
        fprintf(out, "%zu file%s could not be read.\n", fleet->unreadable_files,
                plural(fleet->unreadable_files));
    }
    if (fleet->missing_cards) {
        fprintf(out, "Expected %zu cards, but the files hold %zu: %zu left no results.\n",
                fleet->cards + fleet->missing_cards, fleet->cards, fleet->missing_cards);
    }
    for (const Node *node = fleet->short_nodes; node < fleet->short_nodes + fleet->short_node_count;
         node++) {
        fprintf(out, "%s has %zu card%s instead of %zu.\n", node->host, node->cards,
                plural(node->cards), fleet->cards_per_node);
    }
}

void verdicts_write_json(FILE *out, const Fleet *fleet) {
    Json json = json_begin(out);
    json_open(&json, "runs", '[');
    for (const RunVerdict *run = fleet->runs; run < fleet->runs + fleet->run_count; run++) {
        json_open_run(&json, run->any);
        json_text(&json, "verdict", names[run->judgement.verdict].in_json);
        json_boolean(&json, "unfinished", run->any->extent.is_unfinished);
        json_text(&json, "basis", run->basis);
        json_lines(&json, "reasons", &run->judgement.reasons);
        json_lines(&json, "notes", &run->judgement.notes);
        json_number(&json, "dram_peak_pct", 100 * run->dram_share);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_open(&json, "short_nodes", '[');
    for (size_t i = 0; i < fleet->short_node_count; i++) {
        json_open(&json, NULL, '{');
        json_text(&json, "host", fleet->short_nodes[i].host);
        json_number(&json, "cards", (double)fleet->short_nodes[i].cards);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_number(&json, "cards", (double)fleet->cards);
    json_number(&json, "missing_cards", (double)fleet->missing_cards);
    json_number(&json, "unreadable_files", (double)fleet->unreadable_files);
    json_close(&json, '}');
}
