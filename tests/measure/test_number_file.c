#include "harness/support/memory.h"
#include "harness/support/text.h"
#include "harness/table/numbers.h"
#include "tests/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    const char *text;
    int column;
    const char *expected;
} Example;

// The text is the numbers, or the problem from its line number on.
static Problem read_bytes(const char *bytes, size_t count, NumberFileRequest request) {
    int descriptor = memfd_create("table", 0);
    assert_int_equal(write(descriptor, bytes, count), count);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    request.path = path;
    Numbers numbers;
    Problem problem, outcome = {""};
    if (number_file_read(&request, &numbers, &problem)) {
        for (size_t i = 0; i < numbers.count; i++) {
            append_text(outcome.text, sizeof outcome.text, "%s%.15g", i ? " " : "",
                        numbers.values[i]);
        }
    } else {
        problem_set(&outcome, "%s", problem.text + strlen(path));
    }
    numbers_free(&numbers);
    close(descriptor);
    return outcome;
}

static Problem read_text(const char *text, int column) {
    return read_bytes(text, strlen(text),
                      (NumberFileRequest){.column = column, .most_numbers = 20});
}

static void assert_all_read(const Example *examples, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Problem outcome = read_text(examples[i].text, examples[i].column);
        assert_string_equal(outcome.text, examples[i].expected);
    }
}

static void assert_all_refused(const Example *examples, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Problem outcome = read_text(examples[i].text, examples[i].column);
        assert_contains(outcome.text, examples[i].expected);
    }
}

UNIT_TEST(one_column_is_read_as_people_save_it) {
    const Example examples[] = {
        {"1\n2.5", 0, "1 2.5"},
        {"\xEF\xBB\xBF"
         "1\r\n\r\n2\r\n",
         0, "1 2"},
        {"1\r2\r", 0, "1 2"},
        {" \t1 \t\n\t2\n", 0, "1 2"},
        {"1.0E-5\n+2.\n-.5\n1.5D+03\n007\n1.234\n", 0, "1e-05 2 -0.5 1500 7 1.234"},
        {"#1\n\t% 2\n! 3\n// 4\n5 #six\n7# eight\n#TODO/now\n", 0, "5 7"},
        {"Mesh for U235\n\nenergy (eV)\n1\n", 0, "1"},
        {"x1\n\"1\"\n\" 2 \"\n\"\"\n", 0, "1 2"},
        {"sep=,\nE,,\n1,,\n,,\n2\n", 0, "1 2"},
        {"1,5;\n2,25\n", 0, "1.5 2.25"},
        {"\"1,5\"\n\"2,125\"\n", 0, "1.5 2.125"},
    };
    assert_all_read(examples, COUNT_OF(examples));
}

UNIT_TEST(a_column_is_picked) {
    const Example examples[] = {
        {"id,key\n1,10\n2, 20\n", 2, "10 20"},
        {"Mesh,\nU235, cold\nin eV,\nid,key\n1,10\n", 2, "10"},
        {"  1   10\n  2\t20 \n", 2, "10 20"},
        {"a b\t10\n\t20\n", 2, "10 20"},
        {"\"a;b, \"\"c\"\" # d\",10\nitem#2,20\n", 2, "10 20"},
        {"1,10,\n2,20,note\n3,30\n", 2, "10 20 30"},
        {"2024-01-01 12:00,1.5\n", 2, "1.5"},
        {"1,5;\n2,5;a\n3,5\n", 1, "1.5 2.5 3.5"},
        {"1,5 2,5\n3,5 4,5\n", 1, "1.5 3.5"},
        {"a\t1,234\nb\t0,125\n", 2, "1.234 0.125"},
        {"a;1.5\nb;1.234\n", 2, "1.5 1.234"},
    };
    assert_all_read(examples, COUNT_OF(examples));
}

UNIT_TEST(cells_are_split_as_in_csv_with_one_separator) {
    const Example examples[] = {
        {"x (m), y (m)\n0.25,\t7.5\n12.5,\t8.5\n", 1, "0.25 12.5"},
        {"a,b,\t1.5\nc,d,\t2.5\n", 3, "1.5 2.5"},
        {"id,key\nrod #1,2\nrod 2 # 3,4\n", 2, "2 4"},
        {"\"two\r\nlines, 9\",1.5\r\nb,2.5\r\n", 2, "1.5 2.5"},
        {"a\tb,1.5,7\nc,2.5,8\n", 2, "1.5 2.5"},
        {"a;b,1.5,7\nc;d,2.5,8\n", 2, "1.5 2.5"},
        {"a 7\nb 8,5\nc 9,25\n", 2, "7 8.5 9.25"},
        {"Run 7\nname,key\nLot 1,10\nLot 2,20\n", 2, "10 20"},
        {"a 7 # hot, 3\nb 8 # cold, 4\n", 2, "7 8"},
        {"Run 3, 2024\n1 0.5\n2 1.5\n", 2, "0.5 1.5"},
        {"Gain: 5\nRate: 7\nBias: 9\n1,0.5\n", 2, "0.5"},
        {"1 \"\n2 \"\n3 \"\n", 1, "1 2 3"},
        {"1,5 # a, b\n2,6, # \"c\n\"3\",\"7\" # d\n", 2, "5 6 7"},
    };
    assert_all_read(examples, COUNT_OF(examples));
}

UNIT_TEST(columns_count_from_the_right) {
    const Example examples[] = {
        {"1 10\nK edge 2 20\n3 30\n", -2, "1 2 3"},
        {"a,1,\nb, c,2,\n", -1, "1 2"},
        {"1\n2\n", -1, "1 2"},
    };
    assert_all_read(examples, COUNT_OF(examples));
}

UNIT_TEST(any_number_of_lines_is_a_header) {
    const Example examples[] = {
        {"a\nb\nc\nd\ne\nf\n1\n", 0, "1"},
        {"@ width 2\n@ legend \"A, B\"\n2024-01-01 12:00\n-----\n1 9\n2 8\n", 1, "1 2"},
        {"2024-01-01\n1\n", 0, "1"},
        {"2\n1 9\n2 8\n", 2, "9 8"},
        {"id,key\nU235,\nU238,none yet\nPu,4\n", 2, "4"},
    };
    assert_all_read(examples, COUNT_OF(examples));
}

UNIT_TEST(all_columns_are_taken_in_reading_order) {
    const Example examples[] = {
        {"Edges in eV\n 9 8 7\n 6 5 4\n 3\n", ALL_COLUMNS, "9 8 7 6 5 4 3"},
        {"1.5, 2.5,\n,3.5\n", ALL_COLUMNS, "1.5 2.5 3.5"},
        {"1,5;2,5\n3,5\n", ALL_COLUMNS, "1.5 2.5 3.5"},
        {"1 2\n3 x\n", ALL_COLUMNS, ":2: 'x' is not a number"},
        {"1 x\n3 4\n", ALL_COLUMNS,
         ":1: 'x' is not a number. If line 1 holds no data, use --skip 1"},
        {"E = 1, 2\n3\n", ALL_COLUMNS,
         ":1: 'E = 1' is not a number. If line 1 holds no data, use --skip 1"},
        {"9 8\n7 6\n", 0, ":1: '9 8' has several columns. " CHOOSE_COLUMNS},
    };
    assert_all_read(examples, COUNT_OF(examples));
}

UNIT_TEST(fortran_exponents_titles_and_remarks_are_read) {
    const Example examples[] = {
        {" 3.000000-4\n-4.250000+2\n1.0000-120\n", 0, "0.0003 -425 1e-120"},
        {"Demo 8-group set\ngroup edge\n1 9.0\n", 2, "9"},
        {"8-group set\n3D mesh\n1 9.0\n", 2, "9"},
        {"1 9.0 top\n2 7.0 about 7 eV\n3 5.0\n", 2, "9 7 5"},
        {"Сетка 26 групп\n1\n", 0, "1"},
        {"\x93Mesh\x94\n1\n", 0, "1"},
    };
    assert_all_read(examples, COUNT_OF(examples));
}

UNIT_TEST(what_is_no_number_is_refused_with_its_line) {
    const char *const texts[] = {"NaN",   "abc",  "1.2.3",   "0x10",   "1e",        "5%",
                                 "1_000", "#N/A", "#DIV/0!", "#NAME?", "1.#INF",    "1.5-3",
                                 "1'000", "\"1",  "-",       "inf",    "1.0000-4-2"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        char *text = allocate_text("1\r\n\r\n%s\r\n2\r\n", texts[i]);
        char *expected = allocate_text(":3: '%s' is not a number", texts[i]);
        Problem outcome = read_text(text, 0);
        assert_string_equal(outcome.text, expected);
        free(text);
        free(expected);
    }
}

UNIT_TEST(a_mistyped_first_number_is_no_header) {
    const char *const texts[] = {"1.5x",
                                 "l.5",
                                 "O.5",
                                 "q1.5",
                                 "$5",
                                 "'1.5",
                                 "(5)",
                                 "~1e-5",
                                 "\u22121.5",
                                 "\u00a01.5",
                                 ",5",
                                 "nan",
                                 "#N/A",
                                 "1.#QNAN",
                                 "n/a",
                                 "1.5eV",
                                 "-Infinity",
                                 "1o0",
                                 "\uff11\uff0e\uff15"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        char *text = allocate_text("%s\n2\n", texts[i]);
        Problem outcome = read_text(text, 0);
        assert_contains(outcome.text, ":1: '");
        free(text);
    }
}

UNIT_TEST(separators_inside_numbers_are_never_guessed) {
    const Example examples[] = {
        {"1,5\n", 0, ":1: '1,5' has several columns, or commas in a number"},
        {"999\n1,000\n", 0, ":2: '1,000' has several columns, or commas"},
        {"999\n1 000\n", 0, ":2: '1 000' has several columns"},
        {"999\n1,000\n", 1, ":2: '1,000' has 2 columns, and line 1 has 1"},
        {"a,999\nb,1,000\n", 2, ":2: 'b,1,000' has 3 columns"},
        {"1 2 3\n4   6\n", 2, ":2: '4   6' has 2 columns"},
        {"999\n\"1,000\"\n\"12,500\"\n", 1, ":2: '1,000' has a decimal mark or a thousands"},
        {"a\t-1,234\n", 2, ":1: '-1,234' has a decimal mark or a thousands"},
        {"a;750\nb;1.000\n", 2, ":2: '1.000' has a decimal mark or a thousands"},
        {"a;0,5\nb;1.000\n", 2, ":2: '1.000' mixes commas and points"},
        {"0.5\n\"1,000\"\n", 0, ":2: '1,000' mixes commas and points"},
        {"a;1.000,5\n", 2, "no numbers in the wanted column: line 1 has '1.000,5' there"},
        {"a\t1 000\n", 2, "line 1 has '1 000' there"},
        {"a\t1,234,567\n", 2, "line 1 has '1,234,567' there"},
        {"1,000.5\n2,000.5\n", 1, ":1: '1,000.5' seems to have thousands separators"},
    };
    assert_all_refused(examples, COUNT_OF(examples));
}

UNIT_TEST(missing_and_extreme_numbers_are_refused) {
    const Example examples[] = {
        {"", 0, " holds no numbers"},
        {"a,1\nb,2\n", 0, "line 2 has 'b' there. " CHOOSE_COLUMNS},
        {"1,,3\n4,5,6\n", 2, ":1: '1,,3' has too few columns, or nothing in that --column"},
        {"1,2\n3\n", 2, ":2: '3' has too few columns"},
        {"id,key\n2,3\n1,unknown\n", 2, ":3: 'unknown' is not a number"},
        {"id,key\nPu,4\nU235,\n", 2, ":3: 'U235,' has too few columns, or nothing"},
        {"1,2,3\n4,5,\n", -1, ":2: '4,5,' has 2 columns, and line 1 has 3"},
        {"\"a,1\nb,2\n\"c\",x\n", 2, ":3: 'x' is not a number"},
        {"\"a\nb\",1\nc,x\n", 2, ":3: 'x' is not a number"},
        {"a,2\nb,3\nTotal,5\n", 2, ":3: 'Total,5' is a total"},
        {"1e999\n", 0, "is out of range"},
        {"1e-999\n", 0, "is out of range"},
        {"1\nx\x1b[2J\n", 0, ":2: 'x [2J'"},
    };
    assert_all_refused(examples, COUNT_OF(examples));
}

UNIT_TEST(limits_are_exact) {
    NumberFileRequest two_floats = {.most_numbers = 2, .types = 1 << AS_F32, .type_axis = "type"};
    const Example examples[] = {
        {"3.4e38\n1e-45\n", 0, "3.4e+38 1e-45"},
        {"3.5e38\n", 0, "out of range for float"},
        {"1e-46\n", 0, "out of range for float"},
        {"1\n2\n3\n", 0, "more than 2 numbers"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        Problem outcome = read_bytes(examples[i].text, strlen(examples[i].text), two_floats);
        assert_contains(outcome.text, examples[i].expected);
    }
    Problem utf16 = read_bytes("\xFF\xFE"
                               "1\0\n\0",
                               6, two_floats);
    assert_contains(utf16.text, "UTF-16");
}

UNIT_TEST(a_stray_byte_never_loses_or_adds_a_line) {
    const char strays[] = "0159.,;\t \"'eEdxl+-$_/\x80";
    unsigned seed = 1;
    size_t accepted = 0;
    for (int i = 0; i < 3000; i++) {
        char text[] = "12.75\n-3.5e2\n1000\n";
        char *at = text + rand_r(&seed) % (sizeof text - 2);
        if (*at != '\n') {
            *at = strays[rand_r(&seed) % (sizeof strays - 1)];
        }
        Problem outcome = read_text(text, 0);
        if (outcome.text[0] != ':') {
            accepted++;
            double numbers[4];
            int count = sscanf(outcome.text, "%lf %lf %lf %lf", numbers, numbers + 1, numbers + 2,
                               numbers + 3);
            if (count != 3) {
                fail_msg("\"%s\" is read as \"%s\"", text, outcome.text);
            }
        }
    }
    assert_in_range(accepted, 500, 2500);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_column_is_read_as_people_save_it),
        cmocka_unit_test(a_column_is_picked),
        cmocka_unit_test(cells_are_split_as_in_csv_with_one_separator),
        cmocka_unit_test(columns_count_from_the_right),
        cmocka_unit_test(any_number_of_lines_is_a_header),
        cmocka_unit_test(all_columns_are_taken_in_reading_order),
        cmocka_unit_test(fortran_exponents_titles_and_remarks_are_read),
        cmocka_unit_test(what_is_no_number_is_refused_with_its_line),
        cmocka_unit_test(a_mistyped_first_number_is_no_header),
        cmocka_unit_test(separators_inside_numbers_are_never_guessed),
        cmocka_unit_test(missing_and_extreme_numbers_are_refused),
        cmocka_unit_test(limits_are_exact),
        cmocka_unit_test(a_stray_byte_never_loses_or_adds_a_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
