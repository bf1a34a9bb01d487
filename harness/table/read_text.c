// Takes numbers from a text file, by the rules in docs/search.md.
#include "harness/table/numbers.h"

#include "harness/support/fields.h"
#include "harness/support/memory.h"

#include <ctype.h>
#include <math.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define NO_CELL "has too few columns, or nothing in that --column"
// Such as nan, #N/A, $5, 1.5eV, l.5 or full-width digits, but not U235, 4-band or a date.
static const char DAMAGED_NUMBER[] =
    "^(-?nan|[-+]?inf(inity)?|n/?a|#.*|.?[0-9]*\\.[0-9#][^ ]*|.{0,3}\xEF\xBC[\x90-\x99].*|"
    "[^a-z0-9]{0,3}[0-9][0-9.,'_ ]*([^0-9][-+]?[0-9.]+)?[^0-9]{0,2})$";
static const char DECIMALS[] = "^([^,]* )?[-+]?[0-9]+,[0-9]+(e[-+]?[0-9]+)?( .*)?$";
static const char THOUSANDS[] = "^ *[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+(\\.[0-9]*)? *$";

enum { SHOWN_LINES = 4, SHOWN_BYTES = 40, LONGEST_LINE_MIB = 256 };
enum { VOTING_LINES = 1000, VOTING_BYTES = 4096 };

typedef struct {
    const char *text;
    size_t bytes;
    double value; // NaN for text
} Cell;

typedef struct {
    Cell whole, key; // the latter is in the wanted column
    size_t line;
    size_t count, filled; // of cells; the latter without the empty ones at the end
    size_t numbers, run;  // how many cells hold one: in all, and without a gap from the key on
    bool has_label, parts_digits; // the first cell is no number; a later one starts with a digit
    bool has_commas;              // in a number
} Line;

typedef struct {
    const NumberFileRequest *request;
    Numbers *numbers;
    Problem *problem;
    char separator; // '\0' in a file of one column
    Cell *cells;    // of the current row
    size_t room;
    Line above, first, last; // the last row of the header, and the first and last with a key
    DecimalMark mark;
    bool has_decimal_points;
} Reader;

static Phrase shown(Cell cell) {
    size_t length = cell.bytes < SHOWN_BYTES ? cell.bytes : SHOWN_BYTES;
    while (length && continues_character(cell.text[length])) {
        length--;
    }
    Phrase result = phrase("%.*s", (int)length, cell.text);
    make_printable(result.text);
    return result;
}

static bool matches(Cell cell, const char *pattern) {
    regex_t form;
    regcomp(&form, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB);
    bool found = regexec(&form, shown(cell).text, 0, NULL, 0) == 0;
    regfree(&form);
    return found;
}

static bool refuse(const Reader *reader, size_t line, Cell cell, Phrase cause) {
    return problem_set(reader->problem, "%s:%zu: '%s' %s", reader->request->path, line,
                       shown(cell).text, cause.text);
}

// For a line with no key above it.
static Phrase advise_skipping(const Reader *reader, size_t line) {
    Phrase how = phrase(reader->request->is_companion ? "put # before it" : "use --skip %zu", line);
    return phrase(". If line %zu holds no data, %s", line, how.text);
}

static Cell make_cell(CsvField field) {
    size_t padding = field.is_quoted ? strspn(field.text, " \t") : 0;
    Cell cell = {field.text + padding, field.bytes - padding, NAN};
    while (cell.bytes && isblank(cell.text[cell.bytes - 1])) {
        cell.bytes--;
    }
    bool may_be_number = cell.bytes && *cell.text != ',' && cell.text[cell.bytes - 1] != ',';
    cell.value = may_be_number ? (double)parse_decimal_part(cell.text, cell.bytes, false) : NAN;
    return cell;
}

// #N/A and #DIV/0! stand where a spreadsheet's number failed.
static bool is_comment(const char *text) {
    size_t word = *text == '#' ? strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0") : 0;
    bool is_error = word && (strspn(text + 1 + word, "!?") || (word == 3 && text[2] == '/'));
    return !is_error && (strspn(text, "#%!") || strspn(text, "/") > 1);
}

// A comment is a whole line, which then has no cells, or follows a number.
static Line split_row(Reader *reader, const char *start, const char *end, char separator) {
    start += strncmp(start, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0; // a byte order mark
    CsvCursor cursor = {start, end, 0};
    Line row = {{start, (size_t)(end - start)}, {start, 0, NAN}};
    const char *text = start + strspn(start, " \t");
    for (bool is_done = is_comment(text); !is_done;) {
        CsvField field = csv_next_field(&cursor, separator);
        Cell cell = make_cell(field);
        is_done = field.is_last;
        const char *hash = field.is_quoted ? NULL : memchr(cell.text, '#', cell.bytes);
        if (hash && hash > text && (isblank(hash[-1]) || isblank(hash[1])) && is_comment(hash)) {
            Cell ahead = make_cell(csv_next_field(&(CsvCursor){cell.text, hash, 0}, '\0'));
            if (!isnan((ahead.bytes || !row.count ? ahead : reader->cells[row.count - 1]).value)) {
                cell = ahead;
                is_done = true;
            }
        }
        if (row.count == reader->room) {
            reader->cells = grow_by_one(reader->cells, reader->room++, sizeof cell);
        }
        row.parts_digits |= row.count && isdigit((unsigned char)cell.text[*cell.text == '-']);
        reader->cells[row.count++] = cell;
        row.filled = cell.bytes ? row.count : row.filled;
        row.numbers += !isnan(cell.value);
        row.has_commas |= !isnan(cell.value) && memchr(cell.text, ',', cell.bytes);
        row.has_label = isnan(reader->cells[0].value);
    }
    return row;
}

// The separator that finds the most numbers in a line. Blanks come last, except that "1,5 2,5" has
// decimal commas, and so has "a 2,5" below a line like "b 3".
static char find_separator(Reader *reader, Cell line, bool is_below_blanks, Line *best) {
    const char *remark = memmem(line.text, line.bytes, " # ", 3);
    const char *end = remark ? remark : line.text + line.bytes;
    const char *next = memmem(line.text, line.bytes, ",\t", 2) ? ";, " : ";\t, "; // a padding tab
    *best = split_row(reader, line.text, end, '\0');
    char choice = '\0';
    for (; *next && !(reader->request->has_decimal_commas && !choice && best->numbers); next++) {
        Line row = split_row(reader, line.text, end, *next);
        bool is_better = *next == ' ' ? choice == ',' && row.has_commas &&
                                            (is_below_blanks || row.numbers == row.filled)
                                      : row.numbers > best->numbers && !best->parts_digits;
        if ((isblank(*next) ? row.filled : row.count) > 1 && (!choice || is_better)) {
            choice = *next;
            *best = row;
        }
    }
    return choice;
}

// The lines that have a digit vote. Those that may be titles count only if there are no others.
static char choose_separator(Reader *reader, const char *text) {
    size_t votes[128] = {0}, voters = 0;
    char winner = '\0', choice = '\0';
    for (Line row = {0}; *(text += strspn(text, " \t\r\n")) && voters < VOTING_LINES;) {
        size_t bytes = strcspn(text, "\r\n");
        Cell line = {text, bytes < VOTING_BYTES ? bytes : VOTING_BYTES};
        choice = find_separator(reader, line, choice == ' ' && row.numbers, &row);
        if (row.count && strcspn(text, DIGITS "\r\n") < bytes) {
            bool is_sure = choice && row.numbers && !(choice == ' ' && row.has_label);
            votes[(int)choice] += is_sure ? VOTING_LINES : 1;
            winner = (char)(votes[(int)choice] > votes[(int)winner] ? choice : winner);
            voters++;
        }
        text += bytes;
    }
    return winner;
}

// Moves to the next line, or past the line breaks in quoted cells. Returns where the row ends.
static const char *pass_row(CsvCursor *cursor, char separator) {
    const char *end = cursor->at + strcspn(cursor->at, "\r\n");
    CsvCursor cells = *cursor;
    CsvField field = {.is_last = !separator || separator == ' ' ||
                                 !memchr(cells.at, '"', (size_t)(end - cells.at))};
    while (!field.is_last && !field.fault) {
        field = csv_next_field(&cells, separator);
    }
    if (!field.fault && cells.at > end && !is_comment(cursor->at)) {
        *cursor = cells;
        end = cells.at;
    }
    cursor->at = end + (strncmp(end, "\r\n", 2) ? *end != '\0' : 2);
    cursor->line++;
    return end;
}

// A point is taken on trust, except among semicolons, which go with countries that write 1.234 for
// a thousand and more. 0,234 and 1,23 cannot be thousands.
static bool take_number(Reader *reader, size_t line, Cell cell) {
    ShortText form = {""};
    memcpy(form.text, cell.text, cell.bytes < sizeof form ? cell.bytes : sizeof form - 1);
    const char *digits = form.text + strspn(form.text, "+-"), *mark = strpbrk(digits, ".,");
    if (mark &&
        !((*mark == ',' || reader->separator == ';') && mark > digits && mark - digits <= 3 &&
          *digits != '0' && strspn(mark + 1, DIGITS) == 3 && !mark[4])) {
        *(*mark == ',' ? &reader->numbers->has_decimal_commas : &reader->has_decimal_points) = true;
    }
    bool is_long = cell.bytes > 15 || fabs(cell.value) >= 0x1p53; // for a double
    long double exact = is_long ? parse_decimal_part(cell.text, cell.bytes, true) : cell.value;
    bool may_be_title = isnan(cell.value) && line == reader->first.line;
    Problem cause;
    bool ok = numbers_add(reader->numbers, cell.value, exact, line, reader->request, &cause) &&
              check_decimal_mark(&reader->mark, form.text, line, &cause);
    Phrase advice = may_be_title ? advise_skipping(reader, line) : no_phrase;
    return ok || refuse(reader, line, cell, phrase("%s%s", cause.text, advice.text));
}

// With more or fewer cells than the first, a row may have its number split or moved. Remarks behind
// the numbers may have any length, and so may labels before them if columns count from the right.
static Phrase find_fault(const Reader *reader, const Line *row, int column) {
    const Line *first = &reader->first;
    bool is_even = column < 0 ? row->count - row->filled == first->count - first->filled
                              : column == ALL_COLUMNS || row->run == first->run ||
                                    (row->filled <= first->count && row->count >= first->filled);
    const char *label = reader->cells[0].text;
    size_t letters = strcspn(label, " \t\r\n,;:\"");
    if ((letters == 5 && !strncasecmp(label, "total", 5)) ||
        (letters == 3 && !strncasecmp(label, "sum", 3))) {
        return phrase("is a total, not a key. Put # before it");
    }
    if (!column && row->filled > 1) {
        Phrase skip = row->line == first->line ? advise_skipping(reader, row->line) : no_phrase;
        return phrase("has several columns%s. Pick one with --column N%s",
                      reader->separator == ',' ? ", or commas in a number (save it plain)" : "",
                      row->numbers < row->filled ? skip.text : OR_ALL_COLUMNS);
    }
    if (!row->numbers && row->count == 1 && first->filled > 1) {
        return phrase("holds no number. If it is no data, put # before it");
    }
    bool ends_in_number = !isnan(reader->cells[row->filled - 1].value);
    if (!is_even && column > 0 && row->numbers == first->numbers &&
        (row->has_label != first->has_label || (row->has_label && ends_in_number))) {
        return phrase("differs from line %zu by a label. Use --column -%zu to count from the right",
                      first->line, first->filled + 1 - (size_t)column);
    }
    if (!row->key.bytes && column != ALL_COLUMNS) {
        return phrase(NO_CELL);
    }
    bool is_below_title = reader->numbers->count == 1 && row->numbers > first->numbers;
    return is_even ? no_phrase
                   : phrase("has %zu columns, and line %zu has %zu. Even them out%s", row->filled,
                            first->line, first->filled,
                            is_below_title ? advise_skipping(reader, first->line).text
                                           : OR_ALL_COLUMNS);
}

static bool take_row(Reader *reader, Line row, int column) {
    Numbers *numbers = reader->numbers;
    const Line *above = &reader->above;
    bool takes_all = column == ALL_COLUMNS;
    long from_left = column < 0 ? (long)row.filled + column : column - 1;
    size_t at = takes_all || !column ? 0 : (size_t)from_left;
    row.key = at < row.count ? reader->cells[at] : row.key;
    for (size_t i = at; i < row.count && !isnan(reader->cells[i].value); i++) {
        row.run++;
    }
    if (!numbers->count && !(takes_all || !reader->separator ? row.numbers : row.run)) {
        if (numbers->header_count++ < SHOWN_LINES) {
            append_text(numbers->header, sizeof numbers->header, "%sline %zu '%s'",
                        *numbers->header ? ", " : "", row.line, shown(row.whole).text);
        }
        reader->above = row;
        return true;
    }
    reader->first = numbers->count ? reader->first : row;
    reader->last = row;
    // A row of the same shape just above the first key is data too, unless it names the column.
    if (!numbers->count &&
        (above->key.bytes ? above->count == row.count && matches(above->key, DAMAGED_NUMBER)
                          : above->count >= row.count && above->numbers)) {
        return refuse(reader, above->line, above->key.bytes ? above->key : above->whole,
                      phrase("%s%s", above->key.bytes ? "is not a number. Correct it" : NO_CELL,
                             advise_skipping(reader, above->line).text));
    }
    Phrase fault = find_fault(reader, &row, column);
    bool ok = !*fault.text || refuse(reader, row.line, row.whole, fault);
    for (; ok && at < row.filled; at = takes_all ? at + 1 : row.filled) {
        ok = !reader->cells[at].bytes || take_number(reader, row.line, reader->cells[at]);
    }
    return ok;
}

static bool take_rows(Reader *reader, CsvCursor cursor) {
    const NumberFileRequest *request = reader->request;
    while (cursor.line <= request->skip && *cursor.at) {
        pass_row(&cursor, '\0');
    }
    reader->separator = choose_separator(reader, cursor.at);
    int column = request->is_companion && !reader->separator ? 0 : request->column;
    while (*cursor.at) {
        CsvCursor start = cursor;
        const char *end = pass_row(&cursor, reader->separator);
        if (end - start.at > LONGEST_LINE_MIB << 20) {
            return problem_set(reader->problem, "%s:%zu: the line is over %d MiB. Break it up",
                               request->path, start.line, LONGEST_LINE_MIB);
        }
        Line row = split_row(reader, start.at, end, reader->separator);
        row.line = start.line;
        reader->numbers->comment_count += !row.count;
        if (row.filled && !take_row(reader, row, column)) {
            return false;
        }
        size_t below = 0; // to count them is far quicker than to read up to the limit
        for (; row.line == reader->first.line && (end = strchr(end, '\n')); end++) {
            below += isdigit((unsigned char)end[strspn(end + 1, " \t-") + 1]) != 0;
        }
        if (reader->numbers->count + below > request->most_numbers) {
            return refuse_count(request, reader->problem);
        }
    }
    return true;
}

static bool check_whole_file(const Reader *reader) {
    Numbers *numbers = reader->numbers;
    const Line *first = &reader->first, *last = &reader->last, *above = &reader->above;
    if (!numbers->count) {
        Phrase example = phrase(" in the wanted column: line %zu has '%s' there%s", above->line,
                                shown(above->key).text, above->numbers ? ". " CHOOSE_COLUMNS : "");
        return problem_set(reader->problem, "%s holds no numbers%s", reader->request->path,
                           above->line ? example.text : "");
    }
    numbers->column_count = first->filled;
    bool lacks_names = reader->separator == ',' && above->count < 2;
    bool has_thousands =
        lacks_names && matches(first->whole, THOUSANDS) && matches(last->whole, THOUSANDS);
    if (has_thousands && reader->request->column == 1) {
        return refuse(reader, first->line, first->whole,
                      phrase("seems to have thousands separators. Save the numbers without them. "
                             "Only if its commas part columns, use --column -%zu",
                             first->filled));
    }
    if (has_thousands ||
        (lacks_names && matches(first->whole, DECIMALS) && matches(last->whole, DECIMALS))) {
        problem_set(&numbers->warning, "its commas were taken to part columns. If they are decimal "
                                       "marks or part thousands, save plain numbers with points");
    } else if (first->has_label && !last->has_label) {
        problem_set(&numbers->warning, "its first row has a label, and its last has none%s",
                    advise_skipping(reader, first->line).text);
    }
    const DecimalMark *mark = &reader->mark;
    return !mark->mark ||
           (mark->mark == ',' ? numbers->has_decimal_commas : reader->has_decimal_points) ||
           refuse(reader, mark->line, (Cell){mark->number.text, strlen(mark->number.text)},
                  phrase("has a decimal mark or a thousands separator, and no other number shows "
                         "which. Take out the separators, or add a 0 to these decimals"));
}

bool read_number_text(const char *text, size_t size, const NumberFileRequest *request,
                      Numbers *numbers, Problem *problem) {
    Reader reader = {request, numbers, problem};
    bool ok = take_rows(&reader, (CsvCursor){text, text + size, 1}) && check_whole_file(&reader);
    free(reader.cells);
    return ok;
}
