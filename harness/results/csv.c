#include "harness/results/csv.h"

#include "harness/results/meaning.h"
#include "harness/support/fields.h"
#include "harness/support/memory.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

// Reads result files, also as they come back from spreadsheets and scripts (docs/reports.md).

// A header has at least this many of our column names, and a title fewer filled cells.
enum { HEADER_NAMES = 5, MAX_TITLE_LINES = 20 };

// These end a pipe that does not. A spreadsheet may save all of its 1Mi lines, blank or not.
enum { MAX_FILE_MIB = 512, MAX_LINES = 2000000, MAX_HEADERS = 4096 };

static const char *const required_columns[] = {
    "format", "run",    "gpu",   "experiment", "variant", "x_name",
    "x",      "params", "value", "unit",       "status",  "role",
};

// What holds from one header to the next.
typedef struct {
    const Column *columns[MAX_RECORD_FIELDS]; // NULL for those that are not ours
    size_t width;
    char separator;
    const char *missing, *repeated; // a column name, or NULL
    DecimalMark mark;
    struct {
        ShortText text;
        double number;
    } above[sizeof(Row) / sizeof(double)]; // for each column, as most numbers repeat the row above
} Header;

typedef struct {
    const CsvSource *source;
    FILE *in;
    int read_error;
    size_t file_bytes, header_count; // so far
    CsvCursor cursor;                // in `buffer`
    char buffer[4 * MAX_RECORD_BYTES];
    CsvRecord record;
    size_t line; // where the record began
    Header header;
    size_t rounded_count, rounded_line;
    ShortText rounded_x;
} Reader;

static Reader *new_reader(FILE *in) {
    Reader *reader = allocate_zeroed(1, sizeof *reader);
    reader->in = in;
    reader->cursor = (CsvCursor){reader->buffer, reader->buffer, 1};
    reader->line = 1;
    reader->header.separator = ',';
    return reader;
}

// Keeps the longest record, with its byte order mark and line end, ahead of the cursor. That moves
// the text under any other cursor.
static bool has_more(Reader *reader) {
    CsvCursor *cursor = &reader->cursor;
    size_t left = (size_t)(cursor->end - cursor->at);
    if (left < MAX_RECORD_BYTES + sizeof "BOM\r\n" && !feof(reader->in) && !reader->read_error) {
        memmove(reader->buffer, cursor->at, left);
        size_t added = fread(reader->buffer + left, 1, sizeof reader->buffer - left, reader->in);
        reader->read_error = ferror(reader->in) ? errno : 0;
        reader->file_bytes += added;
        cursor->at = reader->buffer;
        cursor->end = reader->buffer + left + added;
    }
    return cursor->at < cursor->end && !reader->read_error;
}

static bool check_limits(const Reader *reader, size_t file_bytes, Problem *problem) {
    if (file_bytes > (size_t)MAX_FILE_MIB << 20) {
        return problem_set(problem, "the file is larger than %d MiB, which is the limit",
                           MAX_FILE_MIB);
    }
    if (reader->line > MAX_LINES) {
        return problem_set(problem, "the file has more than %d lines, which is the limit",
                           MAX_LINES);
    }
    return reader->header_count <= MAX_HEADERS ||
           problem_set(problem, "the file has more than %d headers, which is the limit",
                       MAX_HEADERS);
}

static const Column *column_named(char *name) {
    for (char *at = name; *at; at++) {
        *at = (char)(*at == ' ' || *at == '-' ? '_' : tolower((unsigned char)*at));
    }
    return find_column(name);
}

static size_t find_field(const Header *header, const char *name) {
    size_t i = 0;
    while (i < header->width &&
           !(header->columns[i] && same_text(header->columns[i]->name, name))) {
        i++;
    }
    return i;
}

static bool parse_header(CsvRecord *record, char separator, Header *header) {
    *header = (Header){.separator = separator};
    size_t known = 0;
    for (size_t i = 0; i < record->count; i++) {
        const Column *column = column_named(record->fields[i]);
        if (column && find_field(header, column->name) < header->width) {
            header->repeated = column->name;
        }
        header->columns[i] = column;
        header->width = *record->fields[i] ? i + 1 : header->width;
        known += column != NULL;
    }
    for (size_t i = COUNT_OF(required_columns); i-- > 0;) {
        if (find_field(header, required_columns[i]) == header->width) {
            header->missing = required_columns[i];
        }
    }
    return known >= HEADER_NAMES;
}

// Moves past a header at the cursor, or behind title lines there, if there is one.
static bool find_header(Reader *reader) {
    for (size_t titles = 0; titles <= MAX_TITLE_LINES && has_more(reader); titles++) {
        CsvCursor next = reader->cursor;
        for (const char *separator = ",;\t"; *separator; separator++) {
            CsvCursor cursor = reader->cursor;
            Header header;
            if (csv_next_record(&cursor, *separator, &reader->record)) {
                continue;
            }
            if (parse_header(&reader->record, *separator, &header)) {
                reader->header = header;
                reader->header_count++;
                reader->cursor = cursor;
                return true;
            }
            // A row, even one cut short, is never passed over as a title.
            if (reader->record.filled >= HEADER_NAMES || same_text(reader->record.fields[0], "1")) {
                return false;
            }
            next = cursor;
        }
        reader->cursor = next;
    }
    return false;
}

static bool means_missing(const char *field) {
    return !*field || same_text(field, "NA") || strcasecmp(field, "nan") == 0;
}

static bool parse_number(Reader *reader, const Column *column, const char *field, double *number,
                         Problem *problem) {
    Header *header = &reader->header;
    char *above = header->above[column - result_columns].text.text;
    double *number_above = &header->above[column - result_columns].number;
    *number = *field && same_text(field, above) ? *number_above : NAN;
    if (!isnan(*number) || means_missing(field)) {
        return true;
    }
    *number = *number_above = parse_decimal(field);
    *stpncpy(above, strlen(field) < sizeof(ShortText) ? field : "", sizeof(ShortText) - 1) = '\0';
    Problem cause;
    return (isfinite(*number)
                ? check_decimal_mark(&header->mark, field, reader->line, &cause)
                : problem_set(&cause, "is not a plain number (no unit or thousands separators)")) ||
           problem_set(problem, "%s is '%.40s', which %s", column->name, field, cause.text);
}

// We write whole numbers in full, so 1.34E+08 has been through a spreadsheet and lost digits.
// R writes 1e+06 only where that is exact, and printf's %g rounds to six digits.
static void note_rounding(Reader *reader, const char *field, double x) {
    size_t length = strcspn(field, "eE");
    size_t digits = length - (field[length] && strpbrk(field, ".,"));
    bool rounded = (field[length] == 'E' || (field[length] && digits > 4)) && x < 1e15 &&
                   x >= pow(10, (double)digits);
    if (rounded && reader->rounded_count++ == 0) {
        reader->rounded_line = reader->line;
        snprintf(reader->rounded_x.text, sizeof reader->rounded_x.text, "%s", field);
    }
}

// The format comes first: a newer one may have changed anything else.
static bool check_shape(const Reader *reader, Problem *problem) {
    const Header *header = &reader->header;
    const CsvRecord *record = &reader->record;
    size_t used = record->count;
    while (used > header->width && !*record->fields[used - 1]) {
        used--;
    }
    if (used != header->width) {
        return problem_set(problem, "the line has %zu column%s, but its header has %zu", used,
                           plural(used), header->width);
    }
    size_t format = find_field(header, "format");
    if (format < used && strtod(record->fields[format], NULL) > RESULT_FORMAT) {
        return problem_set(problem,
                           "format %.20s is newer than this bench, which reads format %d. Use a "
                           "newer bench",
                           record->fields[format], RESULT_FORMAT);
    }
    if (header->missing) {
        return problem_set(problem, "its header has no column '%s'", header->missing);
    }
    return !header->repeated ||
           problem_set(problem, "its header has the column '%s' twice", header->repeated);
}

// Taken for any other word, a misspelt one would change an answer in silence.
static bool check_keywords(const Row *row, Problem *problem) {
    const struct {
        const char *column, *word, *known;
        bool may_be_empty;
    } keywords[] = {
        {"role", row->role, "baseline, candidate, reference, undefined", true},
        {"evidence", row->evidence, "confirmed, refuted", true},
        {"quantity", row->quantity, "bandwidth, rate, time, latency, error-rate, score", true},
        {"alike", row->alike, "x, variant", true},
        {"better", row->better, "higher, lower", !*row->quantity},
    };
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        const char *word = keywords[i].word;
        if (*word ? !has_item(keywords[i].known, ", ", word) : !keywords[i].may_be_empty) {
            return problem_set(problem, "%s is '%.40s', and not one of %s", keywords[i].column,
                               word, keywords[i].known);
        }
    }
    return true;
}

static bool check_meaning(const Row *row, Problem *problem) {
    if (row->format != RESULT_FORMAT) {
        return problem_set(problem, "format must be %d", RESULT_FORMAT);
    }
    if (!*row->experiment || !*row->variant || isnan(row->x)) {
        return problem_set(problem, "experiment, variant and x must not be empty");
    }
    if (!same_text(row->status, "ok") && !is_skipped(row) && !is_failed(row)) {
        return problem_set(problem, "status is '%.40s', not ok, skipped or failed", row->status);
    }
    if (same_text(row->status, "ok") && !(row->value >= 0)) {
        return problem_set(problem, "status is ok, but value is empty or negative");
    }
    return check_keywords(row, problem);
}

static bool parse_row(Reader *reader, Row *row, Problem *problem) {
    const bool *is_ignored = reader->source->is_ignored;
    *row = row_blank();
    if (!check_shape(reader, problem)) {
        return false;
    }
    for (size_t i = 0; i < reader->header.width; i++) {
        const Column *column = reader->header.columns[i];
        const char *field = reader->record.fields[i];
        double number;
        if (!column || (is_ignored && is_ignored[column - result_columns])) {
            continue;
        }
        if (column->is_text) {
            if (!is_utf8(field)) {
                return problem_set(problem, "%s is not UTF-8 text. Save the file as \"CSV UTF-8\"",
                                   column->name);
            }
            row_set_text(row, column, field + (*field == '\''));
        } else if (parse_number(reader, column, field, &number, problem)) {
            row_set_number(row, column, number);
            if (column->offset == offsetof(Row, x)) {
                note_rounding(reader, field, number);
            }
        } else {
            return false;
        }
    }
    return check_meaning(row, problem);
}

static bool read_rows(Reader *reader, Problem *problem) {
    size_t row_count = 0;
    while (has_more(reader)) {
        CsvCursor start = reader->cursor;
        reader->line = start.line;
        if (!check_limits(reader, reader->file_bytes, problem)) {
            return false;
        }
        const char *fault =
            csv_next_record(&reader->cursor, reader->header.separator, &reader->record);
        Row row;
        Problem cause;
        if (fault) {
            problem_set(&cause, "%s", fault);
        } else if (reader->record.filled == 0) {
            continue;
        } else if (!reader->header.width) {
            problem_set(&cause, "expected a header with the columns of a result file, such as "
                                "experiment, variant, x and value");
        } else if (parse_row(reader, &row, &cause)) {
            row_count++;
            if (!reader->source->take_row(reader->source->context, &row, reader->line, problem)) {
                return false;
            }
            continue;
        }
        // What is not a row may be the start of another file.
        reader->cursor = start;
        if (!find_header(reader)) {
            return problem_set(problem, "%s", cause.text);
        }
    }
    return row_count || problem_set(problem, "the file ends before its first row of results");
}

bool csv_read(FILE *in, const CsvSource *source, Problem *problem) {
    Reader *reader = new_reader(in);
    reader->source = source;
    struct stat status;
    size_t known_bytes = fstat(fileno(in), &status) == 0 ? (size_t)status.st_size : 0;
    Problem cause;
    bool read = check_limits(reader, known_bytes, &cause) && read_rows(reader, &cause);
    if (reader->read_error) {
        read =
            problem_set(problem, "cannot read %s: %s", source->name, strerror(reader->read_error));
    } else if (!read) {
        problem_set(problem, "%s:%zu: %s", source->name, reader->line, cause.text);
    }
    if (reader->rounded_count) {
        fprintf(source->warnings,
                "bench: warning: %s:%zu: x is %s, which a spreadsheet may have rounded (%zu such "
                "row%s). A rounded x matches no other run's. Save it as a number with all digits\n",
                source->name, reader->rounded_line, reader->rounded_x.text, reader->rounded_count,
                plural(reader->rounded_count));
    }
    free(reader);
    return read;
}

bool csv_has_result_header(FILE *in) {
    Reader *reader = new_reader(in);
    bool has_it = find_header(reader) && !reader->header.missing;
    free(reader);
    return has_it;
}

// Writes RFC 4180 CSV.

void csv_write_text(FILE *out, const char *text) {
    // Semicolons and tabs are quoted too: some spreadsheets split on them whatever the separator.
    // Spaces at either end would otherwise be trimmed.
    bool quoted =
        *text && (strpbrk(text, ",;\t\"\r\n") || *text == ' ' || text[strlen(text) - 1] == ' ');
    if (quoted) {
        fputc('"', out);
    }
    if (*text && strchr("=+-@'\t\r", *text)) {
        fputc('\'', out);
    }
    for (; *text; text++) {
        if (*text == '"') {
            fputc('"', out);
        }
        fputc(*text, out);
    }
    if (quoted) {
        fputc('"', out);
    }
}

void csv_write_number(FILE *out, double number) {
    if (isfinite(number)) {
        fprintf(out, number == floor(number) && fabs(number) < 1e15 ? "%.0f" : "%.6g", number);
    }
}

void csv_write_header(FILE *out) {
    for (size_t i = 0; i < result_column_count; i++) {
        fprintf(out, "%s%s", i ? "," : "", result_columns[i].name);
    }
    fputc('\n', out);
}

void csv_write_row(FILE *out, const Row *row) {
    for (size_t i = 0; i < result_column_count; i++) {
        const Column *column = &result_columns[i];
        if (i) {
            fputc(',', out);
        }
        if (!column->is_text) {
            csv_write_number(out, row_number(row, column));
        } else if (row->wording != WORDING_REPEATED || !is_wording_column(column)) {
            csv_write_text(out, row_text(row, column));
        }
    }
    fputc('\n', out);
}
