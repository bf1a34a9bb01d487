#include "harness/data/number_file.h"

#include "harness/data/cells.h"
#include "harness/data/wording.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const double LARGEST_FILE_BYTES = 16.0 * (1 << 30);

typedef struct {
    const NumberFileRequest *request;
    FILE *file;
    size_t line_number;
    size_t header_lines;
    size_t first_line_number; // that holds a number
    Cells first_cells;        // of that line
    char separator, mark;     // of the cells and of the decimals; '\0' until one is seen
    bool has_column_names;    // a header line has text in the wanted column, and in another
    Problem gap;              // set while a line below that one has nothing there
    Problem doubt;            // set while every mark so far could be a thousands separator
    char line[NUMBER_FILE_LINE_BYTES + 1];
} Reader;

typedef struct {
    char text[41];
} ShownText;

typedef enum { LINE_READ, LINE_NONE, LINE_TOO_LONG, LINE_NOT_TEXT } LineStatus;

// A line ends in LF, CRLF or CR.
static LineStatus read_line(Reader *reader) {
    size_t length = 0;
    int byte;
    reader->line_number++;
    while ((byte = getc_unlocked(reader->file)) != EOF && byte != '\n' && byte != '\r') {
        if (byte == '\0') {
            return LINE_NOT_TEXT;
        }
        if (length == NUMBER_FILE_LINE_BYTES) {
            return LINE_TOO_LONG;
        }
        reader->line[length++] = (char)byte;
    }
    reader->line[length] = '\0';
    if (byte == '\r' && (byte = getc_unlocked(reader->file)) != '\n') {
        ungetc(byte, reader->file);
    }
    return byte == EOF && length == 0 ? LINE_NONE : LINE_READ;
}

static ShownText shown(const char *text) {
    ShownText result;
    size_t length = strnlen(text, sizeof result.text - 1);
    while (length && continues_character(text[length])) {
        length--;
    }
    snprintf(result.text, sizeof result.text, "%.*s", (int)length, text);
    make_printable(result.text);
    return result;
}

static bool refuse(const Reader *reader, const char *text, const char *cause, Problem *problem) {
    return problem_set(problem, "%s:%zu: '%s' %s", reader->request->path, reader->line_number,
                       shown(text).text, cause);
}

// Takes Fortran's 1.0D-5 and a decimal comma. NaN if the text is no number.
static double parse_number(const char *cell) {
    char text[NUMBER_FILE_LINE_BYTES + 1];
    memcpy(text, cell, strlen(cell) + 1);
    for (char *letter = text; (letter = strpbrk(letter, "dD,")) != NULL; letter++) {
        *letter = *letter == ',' ? '.' : 'e';
    }
    char *end;
    errno = 0;
    double number = strtod(text, &end);
    if (end == text || *end || strpbrk(text, "xX")) {
        return NAN;
    }
    return errno == ERANGE && number == 0 ? INFINITY : number; // too small is out of range too
}

static bool is_one_of(const char *text, size_t length, const char *const *words) {
    while (*words && (strlen(*words) != length || strncasecmp(text, *words, length) != 0)) {
        words++;
    }
    return *words;
}

static bool starts_like_number(const char *text) {
    bool is_full_width = strncmp(text, "\xEF\xBC", 2) == 0; // as East Asian keyboards type digits
    return is_full_width || (text[0] && strchr(DIGITS "+-.#", text[0]));
}

// Such text is never a header: it is a mistyped or missing key, and must not get lost.
static bool resembles_number(const char *text) {
    static const char *const gaps[] = {"nan", "na", "n/a", "null", "none", NULL};
    const char *last_word = strrchr(text, ' ');
    if (starts_like_number(text) || is_one_of(text, strlen(text), gaps) ||
        (last_word && !isnan(parse_number(last_word + 1)))) {
        return true;
    }
    // As in $5, l0 or O.5, with letters that are exponents or pass for digits; or as in q1.5.
    return strpbrk(text, DIGITS) &&
           (!strpbrk(text, "abcfghijkmnpqrstuvwxyzABCFGHJKLMNPQRSTUVWXYZ") ||
            (strchr(text, '.') && !isnan(parse_number(text + 1))));
}

// Whether the mark could as well part thousands, as in 1,234 and not in 0,234 or 1,23.
static bool may_part_thousands(const char *text, const char *mark) {
    text += strspn(text, "+-");
    return mark > text && mark - text <= 3 && text[0] != '0' && strspn(mark + 1, DIGITS) == 3 &&
           !mark[4];
}

// A file has one decimal mark. A point is taken on trust, except among semicolons, which go with
// countries that write 1.234 for a thousand and more.
static bool check_mark(Reader *reader, const char *text, Problem *problem) {
    const char *mark = strpbrk(text, ".,");
    if (!mark) {
        return true;
    }
    if (reader->mark && reader->mark != *mark) {
        return refuse(reader, text,
                      "mixes commas and points with the numbers above it. Save them with one "
                      "decimal mark and no thousands separators",
                      problem);
    }
    bool is_doubtful = (*mark == ',' || reader->separator == ';') && may_part_thousands(text, mark);
    if (!is_doubtful) {
        reader->doubt.text[0] = '\0';
    } else if (!reader->mark) {
        refuse(reader, text,
               "has a decimal mark or a thousands separator, and no other number shows which. "
               "Take out the separators, or add a 0 to these decimals",
               &reader->doubt);
    }
    reader->mark = *mark;
    return true;
}

// A line with more or fewer cells than the first may have its number split or moved.
static bool check_columns(Reader *reader, const char *line, char separator, const Cells *cells,
                          Problem *problem) {
    if (!reader->request->column && cells->filled_count > 1) {
        return refuse(reader, line,
                      separator == ','
                          ? "has several columns, or commas in a number. Pick one with --column N, "
                            "or save with decimal points and no thousands separators"
                          : "has several columns. Pick one with --column N",
                      problem);
    }
    if (!reader->first_line_number) {
        reader->first_line_number = reader->line_number;
        reader->first_cells = *cells;
    }
    if (cells->filled_count > reader->first_cells.count ||
        cells->count < reader->first_cells.filled_count) {
        char cause[160];
        snprintf(cause, sizeof cause,
                 "has %zu columns, and line %zu has %zu. Even them out, or put # before a line "
                 "that holds no data",
                 cells->filled_count, reader->first_line_number, reader->first_cells.filled_count);
        return refuse(reader, line, cause, problem);
    }
    if (!reader->separator) {
        reader->separator = separator;
    }
    return true;
}

static bool add_number(const Reader *reader, const char *text, double number, Numbers *numbers,
                       Problem *problem) {
    const NumberFileRequest *request = reader->request;
    if (isinf(number)) {
        return refuse(reader, text, "is out of range", problem);
    }
    float rounded = (float)number;
    if (request->float_axis && (isinf(rounded) || (rounded == 0 && number != 0))) {
        return refuse(
            reader, text,
            phrase("is out of range for float. Use --set %s=f64", request->float_axis).text,
            problem);
    }
    if (numbers->count == request->most_numbers) {
        return problem_set(problem, "%s has more than %s numbers, which is the limit",
                           request->path, format_count((double)request->most_numbers).text);
    }
    numbers->values = grow_by_one(numbers->values, numbers->count, sizeof number);
    numbers->values[numbers->count++] = number;
    return true;
}

static bool refuse_empty_cell(const Reader *reader, const char *line, Problem *problem) {
    return refuse(reader, line,
                  reader->request->column ? "has too few columns, or nothing in that --column"
                                          : "has several columns. Pick one with --column N",
                  problem);
}

// A title comes above the columns' names. Below them, such a line is a row without its number.
static void watch_for_gap(Reader *reader, const char *line, char separator, const Cells *cells) {
    if (cells->picked_bytes) {
        reader->has_column_names |= cells->filled_count > 1 && separator != ' ';
        reader->gap.text[0] = '\0';
    } else if (reader->has_column_names && !reader->gap.text[0]) {
        refuse_empty_cell(reader, line, &reader->gap);
    }
}

// `cell` is no number, and may be empty.
static bool take_header(Reader *reader, const char *line, const char *cell, Numbers *numbers,
                        Problem *problem) {
    const char *start = line + strspn(line, FILLER);
    bool is_data = starts_like_number(start) || resembles_number(cell) ||
                   (!reader->request->column && resembles_number(start));
    if (!numbers->count && reader->header_lines < NUMBER_FILE_HEADER_LINES && !is_data) {
        append_text(numbers->header, sizeof numbers->header, "%sline %zu '%s'",
                    reader->header_lines++ ? ", " : "", reader->line_number, shown(line).text);
        return true;
    }
    if (!cell[0]) {
        return refuse_empty_cell(reader, line, problem);
    }
    return refuse(reader, reader->request->column ? cell : line,
                  numbers->count ? "is not a number"
                                 : "is not a number. If the line is a header, put # before it",
                  problem);
}

static bool take_line(Reader *reader, Numbers *numbers, Problem *problem) {
    const NumberFileRequest *request = reader->request;
    bool has_comment;
    const char *line = line_content(reader->line, &has_comment);
    if (!line[0]) {
        numbers->comment_count += has_comment;
        return true;
    }
    // The first numbers settle the separator, so that a decimal comma is never taken for it later.
    char separator = reader->separator;
    if (!separator) {
        separator = find_separator(line);
    }
    if (separator == ',' && request->has_decimal_commas && may_be_one_decimal(line)) {
        separator = '\0';
    }
    bool takes_first = !request->column || (request->may_have_one_column && !separator);
    Cells cells = cut_cells(line, separator, takes_first ? 1 : request->column);
    char cell[NUMBER_FILE_LINE_BYTES + 1];
    memcpy(cell, cells.picked ? cells.picked : "", cells.picked_bytes);
    cell[cells.picked_bytes] = '\0';

    double number = parse_number(cell);
    if (isnan(number)) {
        watch_for_gap(reader, line, separator, &cells);
        return take_header(reader, line, cell, numbers, problem);
    }
    if (reader->gap.text[0]) {
        *problem = reader->gap;
        return false;
    }
    numbers->may_be_split = (numbers->count ? numbers->may_be_split : !reader->has_column_names) &&
                            separator == ',' && may_be_one_decimal(line);
    static const char *const totals[] = {"total", "sum", NULL};
    const char *start = line + strspn(line, FILLER);
    if (is_one_of(start, strcspn(start, FILLER ":"), totals)) {
        return refuse(reader, line, "is a total, not a key. Put # before it", problem);
    }
    return check_columns(reader, line, separator, &cells, problem) &&
           check_mark(reader, cell, problem) && add_number(reader, cell, number, numbers, problem);
}

static bool take_lines(Reader *reader, Numbers *numbers, Problem *problem) {
    const char *path = reader->request->path;
    LineStatus status;
    while ((status = read_line(reader)) == LINE_READ) {
        if (!take_line(reader, numbers, problem)) {
            return false;
        }
    }
    if (status == LINE_TOO_LONG) {
        return problem_set(problem, "%s:%zu: the line is over %d bytes. Put one number on a line",
                           path, reader->line_number, NUMBER_FILE_LINE_BYTES);
    }
    if (status == LINE_NOT_TEXT) {
        return problem_set(problem, "%s:%zu: this is UTF-16 or binary. Save it as UTF-8 text", path,
                           reader->line_number);
    }
    if (ferror(reader->file)) {
        return problem_set(problem, "cannot read %s: %s", path, strerror(errno));
    }
    if (reader->doubt.text[0]) {
        *problem = reader->doubt;
        return false;
    }
    return numbers->count > 0 ||
           problem_set(problem, "%s holds no numbers%s", path,
                       reader->header_lines ? ", only text. Is another --column meant?" : "");
}

bool number_file_read(const NumberFileRequest *request, Numbers *numbers, Problem *problem) {
    *numbers = (Numbers){0};
    Reader reader = {.request = request, .file = fopen(request->path, "r")};
    if (!reader.file) {
        return problem_set(problem, "cannot read %s: %s", request->path, strerror(errno));
    }
    struct stat status;
    bool ok = fstat(fileno(reader.file), &status) != 0 ||
              (double)status.st_size <= LARGEST_FILE_BYTES ||
              problem_set(problem, "%s is larger than the limit of %s", request->path,
                          format_bytes(LARGEST_FILE_BYTES).text);
    ok = ok && take_lines(&reader, numbers, problem);
    numbers->column_count = reader.first_cells.filled_count;
    numbers->has_decimal_commas = reader.mark == ',';
    fclose(reader.file);
    return ok;
}
