// Seeded nonsense for the reader and all that follows it. It has most teeth under the sanitizers.
#include "harness/support/memory.h"
#include "tests/results/fuzz_results.h"
#include "tests/unit.h"

#include <stdio.h>
#include <stdlib.h>

// Each column's name, and then the cells that it may get.
static const char *const columns[][8] = {
    {"format", "1"},
    {"run", "a", "b", "c"},
    {"gpu", "A", "A", "B"},
    {"experiment", "a/b", "a/b", "a/b", "../é"},
    {"variant", "p", "q", "r", "s"},
    {"role", "baseline", "candidate", "candidate", "reference", "undefined", ""},
    {"versus", "", "p", "q", "nobody"},
    {"x_name", "bytes", "bytes", "keys", ""},
    {"x", "0", "-1", "0.5", "4096", "4097", "1048576", "1e300"},
    {"params", "", "", "a=1", "b=2 a=1"},
    {"value", "0", "1e-300", "30", "31", "500", "3000", "1e308"},
    {"low", "", "0", "29"},
    {"high", "", "32"},
    {"unit", "GB/s", "G/s", "cycles", "cycles", "us", "%", ""},
    {"status", "ok", "ok", "ok", "ok", "skipped", "failed"},
    {"flags", "", "", "contended", "host-bound throttled inferred"},
    {"space", "", "global"},
    {"level", "", "L1", "L2", "L1+L2", "DRAM"},
    {"peak_pct", "", "0", "95"},
    {"evidence", "", "confirmed", "refuted"},
    {"max_error", "", "0", "1e-7"},
    {"local_bytes", "0", "32"},
    {"index_bytes", "", "1e9"},
    {"build_us", "", "0", "5"},
    {"l2_bytes", "", "65536"},
    {"quantity", "", "", "score", "rate", "latency"},
    {"better", "higher", "lower"},
    {"chart", "", "bars", "bars p q of a where a=1", "of max_error", "of", "margin where ="},
    {"default_params", "", "c=3"},
    {"input", "", "a.txt", "/a b/c", "a.b-"},
    {"host", "", "a", "a.b", "."},
    {"x_text", "", "", "1d"},
    {"figures", "", "a=1 b_us=", "= =3 a"},
    {"analysis", "", "duel p q|detail cost|detail levels|and errors",
     "ranking q p margin 9% where a=1..|else plateaus",
     "payback of build_us|and onset p q of a|detail rise of local_bytes",
     "values|measured: {p:value} [{b:at} {x] {",
     "yes: no|duel|cost where =", "ranking|missing: {a:at}{figures}"},
    {"pcie_width", "", "8", "16", "1e9"},
};

static char *random_file(unsigned *seed, size_t *bytes) {
    char *text;
    FILE *out = must_have(open_memstream(&text, bytes));
    for (int line = 0, lines = 2 + rand_r(seed) % 40; line < lines; line++) {
        for (size_t i = 0; i < COUNT_OF(columns); i++) {
            size_t choices = 1;
            while (choices + 1 < COUNT_OF(columns[i]) && columns[i][choices + 1]) {
                choices++;
            }
            fputs(columns[i][line ? 1 + (size_t)rand_r(seed) % choices : 0], out);
            fputc(i + 1 < COUNT_OF(columns) ? ',' : '\n', out);
        }
    }
    fclose(out);
    return text;
}

// Counts the files that were read. Each of the others must be refused with its line.
static int count_read(int trials, int damaged_bytes) {
    static const char damage[] = ",;\t\"\r\n'.e-9 \xff";
    unsigned seed = 1;
    int read = 0;
    for (int trial = 0; trial < trials; trial++) {
        size_t bytes;
        char *text = random_file(&seed, &bytes);
        for (int i = 0; i < damaged_bytes; i++) {
            size_t at = (size_t)rand_r(&seed) % bytes;
            text[at] = damage[(size_t)rand_r(&seed) % sizeof damage];
        }
        Problem problem = {""};
        if (exercise_results(text, bytes, &problem)) {
            read++;
        } else {
            assert_contains(problem.text, "fuzz.csv:");
            assert_true(strtol(problem.text + strlen("fuzz.csv:"), NULL, 10) > 0);
        }
        free(text);
    }
    return read;
}

UNIT_TEST(senseless_rows_are_reported_without_harm) {
    assert_in_range(count_read(600, 0), 300, 600);
}

UNIT_TEST(damaged_text_is_read_or_refused_with_its_line) {
    assert_in_range(count_read(2000, 2), 1, 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(senseless_rows_are_reported_without_harm),
        cmocka_unit_test(damaged_text_is_read_or_refused_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
