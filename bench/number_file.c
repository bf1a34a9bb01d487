#include "bench/number_file.h"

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
    char line[NUMBER_FILE_LINE_BYTES + 1];
} Reader;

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

// Cuts what `set` holds from both ends.
static char *trim(char *text, const char *set) {
    text += strspn(text, set);
    size_t length = strlen(text);
    while (length && strchr(set, text[length - 1])) {
        text[--length] = '\0';
    }
    return text;
}

// Cuts the byte-order mark, any comment, and empty cells at the end.
static char *content_of(char *line) {
    line += strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    line += strspn(line, " ");
    if (line[0] == '%' || line[0] == '!' || strncmp(line, "//", 2) == 0) {
        return line + strlen(line);
    }
    // After a comment mark comes a blank or the like; "#N/A" and "#DIV/0!" are a sheet's errors.
    char *mark = strchr(line, '#');
    if (mark && !(strpbrk(mark, "/!") && !strpbrk(mark, " ") && mark[1] >= 'A' && mark[1] <= 'Z')) {
        *mark = '\0';
    }
    size_t length = strlen(line);
    while (length && strchr(" \t,;\"", line[length - 1])) {
        line[--length] = '\0';
    }
    return line;
}

typedef struct {
    char *text; // NULL if the line has too few
    size_t cell_count;
    char separator;
} Cell;

static Cell pick_cell(char *content, unsigned column) {
    Cell cell = {.separator = ' '};
    for (const char *candidate = ",\t;"; *candidate; candidate++) {
        if (strchr(content, *candidate)) {
            cell.separator = *candidate;
        }
    }
    for (char *start = content; start;) {
        char *quote_end = start[0] == '"' ? strchr(start + 1, '"') : NULL;
        char *end = strchr(quote_end ? quote_end : start, cell.separator);
        if (end) {
            *end++ = '\0';
            end += strspn(end, " ");
        }
        if (++cell.cell_count == column) {
            cell.text = trim(start, " \t\"");
        }
        start = end;
    }
    return cell;
}

// Takes Fortran's 1.0D-5, and a decimal comma where commas do not separate the cells.
static bool parse_number(const Cell *cell, double *number) {
    char text[NUMBER_FILE_LINE_BYTES + 1];
    strcpy(text, cell->text); // NOLINT(clang-analyzer-security.insecureAPI.strcpy): part of a line
    for (char *letter = text; (letter = strpbrk(letter, "dD,")) != NULL; letter++) {
        *letter = (char)(*letter != ',' ? 'e' : cell->separator != ',' ? '.' : '?');
    }
    char *end;
    errno = 0;
    *number = strtod(text, &end);
    if (errno == ERANGE && *number == 0) {
        *number = INFINITY; // too small for a double is out of range too
    }
    return end != text && *end == '\0' && !strpbrk(text, "xX");
}

static bool refuse(const Reader *reader, const char *text, const char *cause, Problem *problem) {
    return problem_set(problem, "%s:%zu: '%.40s' %s", reader->request->path, reader->line_number,
                       text, cause);
}

// What starts like a number is never a header: it is a mistyped key, and must not get lost.
static bool may_be_header(const Reader *reader, const Cell *cell, const Numbers *numbers) {
    return numbers->count == 0 && reader->header_lines < NUMBER_FILE_HEADER_LINES &&
           (!cell->text || !cell->text[0] || !strchr("0123456789+-.#", cell->text[0]));
}

static bool take_line(Reader *reader, Numbers *numbers, Problem *problem) {
    const NumberFileRequest *request = reader->request;
    char *content = content_of(reader->line);
    content += request->column ? 0 : strspn(content, " \t");
    if (!content[0]) {
        return true;
    }
    char shown[41];
    snprintf(shown, sizeof shown, "%.40s", content);
    Cell cell = pick_cell(content, request->column ? request->column : 1);
    double number = 0;
    bool is_number = cell.text && parse_number(&cell, &number);
    bool is_data_row = !cell.text && strchr("0123456789+-.", shown[0]);
    if (!is_number && !is_data_row && may_be_header(reader, &cell, numbers)) {
        reader->header_lines++;
        numbers->last_header_line = reader->line_number;
        return true;
    }
    if (!cell.text) {
        return refuse(reader, shown, "has too few columns for --column", problem);
    }
    if (is_number && !request->column && cell.cell_count > 1) {
        return refuse(reader, shown,
                      cell.separator == ',' && cell.cell_count == 2
                          ? "has two columns or a decimal comma. Pick one with --column N, or "
                            "save with decimal points"
                          : "has several columns. Pick one with --column N",
                      problem);
    }
    if (!is_number || isnan(number)) {
        return refuse(reader, request->column ? cell.text : shown, "is not a number", problem);
    }
    if (isinf(number)) {
        return refuse(reader, cell.text, "is out of range", problem);
    }
    float rounded = (float)number;
    if (request->must_fit_float && (isinf(rounded) || (rounded == 0 && number != 0))) {
        return refuse(reader, cell.text, "is out of range for float. Use --set type=f64", problem);
    }
    if (numbers->count == request->most_numbers) {
        return problem_set(problem, "%s has more than %s numbers, which is the limit",
                           request->path, format_count((double)request->most_numbers).text);
    }
    numbers->values = grow_by_one(numbers->values, numbers->count, sizeof number);
    numbers->values[numbers->count++] = number;
    return true;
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
    return numbers->count > 0 ||
           problem_set(problem, "%s holds no numbers%s", path,
                       reader->header_lines ? " in that column. Pick another with --column N" : "");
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
    fclose(reader.file);
    return ok;
}
