#include "harness/results/csv.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"
#include "tests/unit.h"

#include <stdlib.h>

#define assert_writes(write, argument, expected)                                                   \
    do {                                                                                           \
        char written[64] = "";                                                                     \
        FILE *stream = fmemopen(written, sizeof written, "w");                                     \
        write(stream, argument);                                                                   \
        fclose(stream);                                                                            \
        assert_string_equal(written, expected);                                                    \
    } while (0)

UNIT_TEST(text_is_quoted_and_never_a_formula) {
    assert_writes(csv_write_text, "H100", "H100");
    assert_writes(csv_write_text, "a,\"b\"", "\"a,\"\"b\"\"\"");
    assert_writes(csv_write_text, " a", "\" a\"");
    assert_writes(csv_write_text, "=1+1", "'=1+1");
    assert_writes(csv_write_text, "@a;b", "\"'@a;b\"");
    assert_writes(csv_write_text, "'a", "''a");
}

UNIT_TEST(whole_numbers_are_exact_and_missing_ones_empty) {
    assert_writes(csv_write_number, 4294967297.0, "4294967297");
    assert_writes(csv_write_number, 0, "0");
    assert_writes(csv_write_number, 1.0 / 3, "0.333333");
    assert_writes(csv_write_number, NAN, "");
    assert_writes(csv_write_number, INFINITY, "");
}

UNIT_TEST(malformed_utf8_is_told_from_sound) {
    assert_true(is_utf8("a\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80"));
    const char *const malformed[] = {"\xe9",     "\xc3",         "\x80",
                                     "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80"};
    for (size_t i = 0; i < COUNT_OF(malformed); i++) {
        assert_false(is_utf8(malformed[i]));
    }
}

enum { ROWS = 300, TEXT_BYTES = 64 };

typedef struct {
    Row rows[ROWS];
    char texts[ROWS][sizeof(Row) / sizeof(double)][TEXT_BYTES];
    size_t read_count;
} Sample;

static void fill_at_random(Row *row, char texts[][TEXT_BYTES], unsigned *seed) {
    static const char *const pieces[] = {",",   ";", "\t",  "\"", "'",           "=",  "+",
                                         "-",   "@", " ",   "\n", "\r",          "\\", "`id`",
                                         "<b>", "é", "1.5", "NA", "\xef\xbb\xbf"};
    for (size_t i = 0; i < result_column_count; i++) {
        const Column *column = &result_columns[i];
        if (column->is_text) {
            for (int left = rand_r(seed) % 5; left > 0; left--) {
                append_text(texts[i], TEXT_BYTES, "%s", pieces[rand_r(seed) % COUNT_OF(pieces)]);
            }
            row_set_text(row, column, texts[i]);
        } else {
            double number = rand_r(seed) * pow(10, rand_r(seed) % 30 - 20);
            row_set_number(row, column, rand_r(seed) % 4 ? number : NAN);
        }
    }
    row->format = RESULT_FORMAT;
    row->experiment = "a/b";
    row->variant = "-c";
    row->status = "skipped";
    row->role = row->evidence = row->quantity = row->better = row->alike = "";
    row->x = rand_r(seed) * 1024.0;
}

static bool compare_with_sample(void *context, const Row *read, size_t line, Problem *problem) {
    (void)line;
    (void)problem;
    Sample *sample = context;
    assert_true(sample->read_count < ROWS);
    const Row *written = &sample->rows[sample->read_count++];
    assert_near(read->x, written->x, 0);
    for (const Column *column = result_columns; column < result_columns + result_column_count;
         column++) {
        if (column->is_text) {
            assert_string_equal(row_text(read, column), row_text(written, column));
        } else if (isnan(row_number(written, column))) {
            assert_true(isnan(row_number(read, column)));
        } else {
            double number = row_number(written, column);
            assert_near(row_number(read, column), number, number * 1e-5);
        }
    }
    return true;
}

UNIT_TEST(random_rows_read_back_as_written) {
    Sample *sample = allocate_zeroed(1, sizeof *sample);
    char *text;
    size_t bytes;
    FILE *out = open_memstream(&text, &bytes);
    csv_write_header(out);
    unsigned seed = 1;
    for (size_t i = 0; i < ROWS; i++) {
        fill_at_random(&sample->rows[i], sample->texts[i], &seed);
        csv_write_row(out, &sample->rows[i]);
    }
    fclose(out);
    Problem problem = {""};
    FILE *in = fmemopen(text, bytes, "r");
    csv_read(in, &(CsvSource){"sample", stderr, compare_with_sample, sample}, &problem);
    fclose(in);
    assert_string_equal(problem.text, "");
    assert_int_equal(sample->read_count, ROWS);
    free(text);
    free(sample);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_quoted_and_never_a_formula),
        cmocka_unit_test(whole_numbers_are_exact_and_missing_ones_empty),
        cmocka_unit_test(malformed_utf8_is_told_from_sound),
        cmocka_unit_test(random_rows_read_back_as_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
