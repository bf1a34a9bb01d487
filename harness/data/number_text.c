// Takes numbers from a text file, as people and their programs save them.
#include "harness/data/csv_record.h"
#include "harness/data/decimal.h"
#include "harness/data/number_file.h"
#include "harness/data/wording.h"
#include "harness/support/memory.h"

#include <ctype.h>
#include <math.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define FILLER " \t,;\"" // all that a line of empty cells holds

enum { HEADER_LINES = 4, SHOWN_BYTES = 40, LONGEST_LINE_MIB = 256 };

typedef struct {
    size_t line, count;
    size_t filled;      // without the empty cells at the end
    size_t numbers_end; // of those that stand together from the wanted cell on
    bool has_label;     // the first cell is no number
} Shape;

typedef struct {
    const NumberFileRequest *request;
    Numbers *numbers;
    char *line, *copy, **cells; // the cells are cut from the copy
    size_t room, header_lines;
    Shape shape, first; // of this line, and of the first with numbers
    char separator;     // '\0' until one is seen
    DecimalMark mark;
    bool has_decimal_points, has_true_commas; // that cannot be anything else
    char names_separator;                     // of a header that has the wanted cell, and another
    size_t integers_end;                      // behind the last number written as an integer
    Problem gap; // set while a line below the columns' names lacks the wanted cell
} Reader;

static Phrase shown(const char *text) {
    size_t length = strnlen(text, SHOWN_BYTES);
    while (length && continues_character(text[length])) {
        length--;
    }
    Phrase result = phrase("%.*s", (int)length, text);
    make_printable(result.text);
    return result;
}

static bool refuse(const Reader *reader, const char *text, const char *cause, Problem *problem) {
    return problem_set(problem, "%s:%zu: '%s' %s", reader->request->path, reader->shape.line,
                       shown(text).text, cause);
}

// Returns the byte that ended the line: LF, CR (also for CRLF), NUL, EOF, or one past the limit.
static int read_line(Reader *reader, FILE *file) {
    reader->shape = (Shape){.line = reader->shape.line + 1};
    for (size_t length = 0;; length++) {
        if (length == reader->room) {
            reader->line = must_have(realloc(reader->line, reader->room = 2 * length + 256));
            reader->copy = must_have(realloc(reader->copy, reader->room));
        }
        int byte = getc_unlocked(file);
        if (byte <= 0 || byte == '\n' || byte == '\r' || length == LONGEST_LINE_MIB << 20) {
            reader->line[length] = '\0';
            int next = byte == '\r' ? getc_unlocked(file) : EOF;
            ungetc(next == '\n' ? EOF : next, file);
            return byte;
        }
        reader->line[length] = (char)byte;
    }
}

// A # that touches text on both sides is part of it. #N/A and #DIV/0! stand where a number failed.
static char *find_comment(char *start) {
    bool is_quoted = false;
    for (char *at = start; (at = strpbrk(at, "\"#")) != NULL; at++) {
        is_quoted ^= *at == '"';
        size_t word = strspn(at + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
        bool is_error = (word && strspn(at + 1 + word, "!?")) || (word == 3 && at[2] == '/');
        if (*at == '#' && !is_quoted && !is_error &&
            (at == start || isblank(at[-1]) || isblank(at[1]))) {
            return at;
        }
    }
    return NULL;
}

// How many commas there are, if all stand inside numbers as in "1,5 2,5"; otherwise -1.
static long count_inner_commas(const char *line) {
    long count = 0;
    for (const char *at = line; (at = strchr(at, ',')) != NULL; at++, count++) {
        if (at == line || !isdigit(at[-1]) || !isdigit(at[1])) {
            return -1;
        }
    }
    return line[strspn(line, DIGITS " \t,.+-eEdD")] ? -1 : count;
}

// '\0' if nothing parts the line. Blanks at either end part nothing.
static char find_separator(const char *line) {
    const char *order = count_inner_commas(line) < 0 ? ";\t, " : ";\t ,";
    for (line += strspn(line, " \t"); *order; order++) {
        CsvCursor cursor = {line, line + strlen(line), 0};
        if (strchr(line, *order) && !csv_next_field(&cursor, *order).is_last &&
            (*order != '\t' || cursor.at[strspn(cursor.at, " \t")])) {
            break;
        }
    }
    return *order;
}

static void cut_cells(Reader *reader, const char *line, char separator) {
    CsvCursor cursor = {reader->copy, stpcpy(reader->copy, line), 0};
    Shape *shape = &reader->shape;
    for (CsvField field = {0}; !field.is_last;) {
        field = csv_next_field(&cursor, separator);
        char *cell = (char *)field.text;
        while (field.bytes && isblank(cell[field.bytes - 1])) {
            field.bytes--;
        }
        cell[field.bytes] = '\0';
        reader->cells = grow_by_one(reader->cells, shape->count, sizeof cell);
        reader->cells[shape->count++] = cell + strspn(cell, " \t");
        shape->filled = field.bytes ? shape->count : shape->filled;
    }
}

// A damaged or missing key is never a header: nan, #N/A, $5, 1.5eV, l.5, but not 4-band or U235.
static bool resembles_number(const char *text) {
    regex_t form;
    regcomp(&form,
            "^(-|-?nan|[-+]?inf(inity)?|n/"
            "?a|null|none|#.*|[^a-z]{0,3}[0-9][^a-df-z]*|[0-9]([a-z]?[^a-z])*[a-z]?|"
            "[-+0-9]*\\.([0-9#].*)?|.[0-9]*\\.[0-9][-+0-9e]*)$",
            REG_EXTENDED | REG_ICASE | REG_NOSUB);
    bool matches = regexec(&form, shown(text).text, 0, NULL, 0) == 0;
    regfree(&form);
    return matches;
}

// `cell` is no number, and may be empty.
static bool take_header(Reader *reader, const char *line, const char *cell, char separator,
                        Problem *problem) {
    const char *cause = *cell ? "is not a number"
                        : reader->request->column
                            ? "has too few columns, or nothing in that --column"
                            : "has several columns. " CHOOSE_COLUMNS;
    // A title comes above the columns' names. Below them, such a line is a row without its number.
    if (*cell) {
        if (reader->shape.filled > 1 && separator != ' ') {
            reader->names_separator = separator;
        }
        reader->gap.text[0] = '\0';
    } else if (reader->names_separator && !reader->gap.text[0]) {
        refuse(reader, line, cause, &reader->gap);
    }
    for (size_t i = 0; reader->request->column == ALL_COLUMNS && i < reader->shape.filled; i++) {
        if (!isnan(parse_decimal(reader->cells[i]))) {
            return refuse(reader, line,
                          "has text beside its numbers. Take out the text, or the whole line if it "
                          "is a title",
                          problem);
        }
    }
    Numbers *numbers = reader->numbers;
    if (!numbers->count && reader->header_lines < HEADER_LINES && reader->shape.has_label &&
        !resembles_number(cell) &&
        !(strpbrk(line, DIGITS) && resembles_number(line + strspn(line, FILLER)))) {
        append_text(numbers->header, sizeof numbers->header, "%sline %zu '%s'",
                    reader->header_lines++ ? ", " : "", reader->shape.line, shown(line).text);
        return true;
    }
    const char *advice = numbers->count ? "" : ". If the line holds no data, put # before it";
    return refuse(reader, *cell && reader->request->column ? cell : line,
                  phrase("%s%s", cause, advice).text, problem);
}

static bool is_total(const char *line) {
    const char *start = line + strspn(line, FILLER);
    size_t label = strcspn(start, FILLER ":");
    return (label == 5 && !strncasecmp(start, "total", 5)) ||
           (label == 3 && !strncasecmp(start, "sum", 3));
}

// A line with more or fewer cells than the first may have its number split or moved. Remarks behind
// the numbers may have any length.
static bool check_shape(Reader *reader, const char *line, Problem *problem) {
    const Shape *shape = &reader->shape, *first = &reader->first;
    if (!reader->request->column && shape->filled > 1) {
        return refuse(reader, line,
                      reader->separator == ','
                          ? "has several columns, or commas in a number. Save such numbers with "
                            "decimal points and no thousands separators. " CHOOSE_COLUMNS
                          : "has several columns. " CHOOSE_COLUMNS,
                      problem);
    }
    reader->first = first->line ? *first : *shape;
    return reader->request->column == ALL_COLUMNS || shape->numbers_end == first->numbers_end ||
           (shape->filled <= first->count && shape->count >= first->filled) ||
           refuse(reader, line,
                  phrase("has %zu columns, and line %zu has %zu. If every number is wanted, use "
                         "--column all. Otherwise even them out, or put # before a line that holds "
                         "no data",
                         shape->filled, first->line, first->filled)
                      .text,
                  problem);
}

// A point is taken on trust, except among semicolons, which go with countries that write 1.234 for
// a thousand and more. 0,234 and 1,23 cannot be thousands.
static bool take_number(Reader *reader, const char *cell, double value, Problem *problem) {
    const char *digits = cell + strspn(cell, "+-"), *mark = strpbrk(digits, ".,");
    if (mark &&
        !((*mark == ',' || reader->separator == ';') && mark > digits && mark - digits <= 3 &&
          *digits != '0' && strspn(mark + 1, DIGITS) == 3 && !mark[4])) {
        *(*mark == ',' ? &reader->numbers->has_decimal_commas : &reader->has_decimal_points) = true;
    }
    reader->integers_end =
        strpbrk(digits, ".,eEdD") ? reader->integers_end : reader->numbers->count + 1;
    long double exact =
        reader->request->types >> AS_I32 || fabs(value) >= 0x1p53 ? parse_exactly(cell) : value;
    Problem cause;
    return (numbers_add(reader->numbers, value, exact, reader->request, &cause) &&
            check_decimal_mark(&reader->mark, cell, reader->shape.line, &cause)) ||
           refuse(reader, cell, cause.text, problem);
}

static bool take_line(Reader *reader, Problem *problem) {
    const NumberFileRequest *request = reader->request;
    char *line = reader->line + (strncmp(reader->line, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
    char *start = line + strspn(line, " \t");
    char *comment = strspn(start, "%!") || strspn(start, "/") > 1 ? start : find_comment(start);
    if (comment) {
        *comment = '\0';
    }
    if (!line[strspn(line, FILLER)]) {
        reader->numbers->comment_count += comment != NULL;
        return true;
    }
    // The first numbers settle the separator, so that a decimal comma is never taken for it later.
    char separator = (char)(reader->separator ? reader->separator : find_separator(line));
    bool may_be_decimal = separator == ',' && count_inner_commas(line) == 1 && !strchr(line, '.');
    separator = (char)(may_be_decimal && request->has_decimal_commas ? '\0' : separator);
    cut_cells(reader, line, separator);

    Shape *shape = &reader->shape;
    bool takes_all = request->column == ALL_COLUMNS;
    bool takes_first =
        takes_all || !request->column || (request->may_have_one_column && !separator);
    size_t at = takes_first ? 0 : request->column - 1;
    while (takes_all && at + 1 < shape->count && !*reader->cells[at]) {
        at++;
    }
    const char *cell = at < shape->count ? reader->cells[at] : "";
    double value = parse_decimal(cell);
    shape->has_label = isnan(at ? parse_decimal(reader->cells[0]) : value);
    if (isnan(value)) {
        return take_header(reader, line, cell, separator, problem);
    }
    if (reader->gap.text[0]) {
        *problem = reader->gap;
        return false;
    }
    if (is_total(line)) {
        return refuse(reader, line, "is a total, not a key. Put # before it", problem);
    }
    reader->separator = (char)(reader->separator ? reader->separator : separator);
    reader->has_true_commas |= !may_be_decimal && strchr(line, ',');
    bool ok = take_number(reader, cell, value, problem);
    for (shape->numbers_end = ++at; ok && at < shape->filled; at++) {
        value = parse_decimal(cell = reader->cells[at]);
        shape->numbers_end += at == shape->numbers_end && !isnan(value);
        ok = !takes_all || !*cell || take_number(reader, cell, value, problem);
    }
    return ok && check_shape(reader, line, problem);
}

static void warn_of_doubts(const Reader *reader, bool ends_with_label) {
    Numbers *numbers = reader->numbers;
    double first = numbers->count > 2 && reader->integers_end ? numbers->values[0] : NAN;
    const char *guess = first == (double)(numbers->count - 1)         ? "a count"
                        : first == 0 && reader->integers_end == 1     ? "a header from pandas"
                        : reader->first.has_label && !ends_with_label ? "a title"
                                                                      : NULL;
    if (reader->separator == ',' && !reader->has_true_commas && reader->names_separator != ',') {
        problem_set(&numbers->warning,
                    "its commas were taken to part columns. If they are decimal marks or part "
                    "thousands, these are "
                    "not your numbers: save them with points, and leave out --column");
    } else if (guess) {
        problem_set(
            &numbers->warning,
            "line %zu looks like %s, but was read as data. If it is not data, put # before it",
            reader->first.line, guess);
    }
}

static bool take_lines(Reader *reader, FILE *file, Problem *problem) {
    const char *path = reader->request->path;
    Numbers *numbers = reader->numbers;
    bool ends_with_label = false;
    for (int end = '\n'; end != EOF;) {
        end = read_line(reader, file);
        if (end != '\n' && end != '\r' && end != EOF) {
            return problem_set(
                problem, "%s:%zu: %s", path, reader->shape.line,
                end ? phrase("the line is over %d MiB. Break it up", LONGEST_LINE_MIB).text
                    : "this is UTF-16 or binary. Save it as UTF-8 text or as .npy");
        }
        if (!take_line(reader, problem)) {
            return false;
        }
        ends_with_label = reader->shape.count ? reader->shape.has_label : ends_with_label;
    }
    if (!numbers->count) {
        return problem_set(problem, "%s holds no numbers%s", path,
                           reader->header_lines ? ", only text. Is another --column meant?" : "");
    }
    numbers->column_count = reader->first.filled;
    warn_of_doubts(reader, ends_with_label);
    reader->shape.line = reader->mark.line;
    return !reader->mark.mark ||
           (reader->mark.mark == ',' ? numbers->has_decimal_commas : reader->has_decimal_points) ||
           refuse(reader, reader->mark.number.text,
                  "has a decimal mark or a thousands separator, and no other number shows "
                  "which. Take out the separators, or add a 0 to these decimals",
                  problem);
}

bool read_number_text(FILE *file, const NumberFileRequest *request, Numbers *numbers,
                      Problem *problem) {
    Reader reader = {.request = request, .numbers = numbers};
    bool ok = take_lines(&reader, file, problem);
    free(reader.line);
    free(reader.copy);
    free(reader.cells);
    return ok;
}
