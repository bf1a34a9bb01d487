#include "harness/data/cells.h"

#include <ctype.h>
#include <string.h>

static bool is_blank(char letter) {
    return letter == ' ' || letter == '\t';
}

// A spreadsheet writes #N/A, #DIV/0! or #NAME? where a number should have been, in its own
// language: #NV, #N/D, #¡VALOR!, #Н/Д.
static bool is_sheet_error(const char *mark) {
    const char *word = mark + 1;
    size_t length = 0;
    while (isupper((unsigned char)word[length]) || (unsigned char)word[length] >= 0x80 ||
           word[length] == '/' || word[length] == '0') {
        length++;
    }
    const char *slash = memchr(word, '/', length);
    bool is_two_initials = slash && slash > word && length <= 5 && slash + 1 < word + length;
    return (length > 0 && (word[length] == '!' || word[length] == '?')) || is_two_initials ||
           (length == 2 && strncmp(word, "NV", 2) == 0);
}

// A # that touches text on both sides belongs to it, as in 1.#INF.
static char *find_comment(char *line) {
    char *start = line + strspn(line, BLANKS);
    if (*start == '%' || *start == '!' || strncmp(start, "//", 2) == 0) {
        return start;
    }
    bool is_quoted = false;
    for (char *at = start; (at = strpbrk(at, "\"#")) != NULL; at++) {
        is_quoted ^= *at == '"';
        if (*at == '#' && !is_quoted && !is_sheet_error(at) &&
            (at == start || is_blank(at[-1]) || is_blank(at[1]))) {
            return at;
        }
    }
    return NULL;
}

char *line_content(char *line, bool *has_comment) {
    line += strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    char *comment = find_comment(line);
    *has_comment = comment != NULL;
    if (comment) {
        *comment = '\0';
    }
    size_t filler = strspn(line, FILLER);
    return line[filler] ? line : line + filler;
}

// The first of `letters` that is not between quotes, or the end of the text.
static const char *find_unquoted(const char *text, const char *letters) {
    for (;;) {
        const char *found = text + strcspn(text, letters);
        const char *opening = memchr(text, '"', (size_t)(found - text));
        const char *closing = opening ? strchr(opening + 1, '"') : NULL;
        if (!closing) {
            return found;
        }
        text = closing + 1;
    }
}

// Blanks at either end of a line part nothing.
static bool is_parted_by(const char *line, const char *blanks) {
    const char *found = find_unquoted(line + strspn(line, BLANKS), blanks);
    return found[strspn(found, BLANKS)] != '\0';
}

// As in "1,5 2,5", where the commas cannot be what parts the cells.
static bool has_commas_only_inside_numbers(const char *line) {
    for (const char *comma = line; (comma = strchr(comma, ',')) != NULL; comma++) {
        if (comma == line || !strspn(comma - 1, DIGITS) || !strspn(comma + 1, DIGITS)) {
            return false;
        }
    }
    return line[strspn(line, DIGITS BLANKS ",.+-eEdD")] == '\0';
}

bool may_be_one_decimal(const char *line) {
    const char *comma = strchr(line, ',');
    return comma && !strchr(comma + 1, ',') && !strchr(line, '.') &&
           has_commas_only_inside_numbers(line);
}

char find_separator(const char *line) {
    if (*find_unquoted(line, ";")) {
        return ';';
    }
    if (is_parted_by(line, "\t")) {
        return '\t';
    }
    bool has_blanks = is_parted_by(line, " ");
    if (*find_unquoted(line, ",") && !(has_blanks && has_commas_only_inside_numbers(line))) {
        return ',';
    }
    return has_blanks ? ' ' : '\0';
}

static void trim_blanks(const char **start, const char **end) {
    while (*start < *end && is_blank(**start)) {
        ++*start;
    }
    while (*start < *end && is_blank((*end)[-1])) {
        --*end;
    }
}

static void add_cell(Cells *cells, const char *start, const char *end, size_t column) {
    trim_blanks(&start, &end);
    if (end - start >= 2 && *start == '"' && end[-1] == '"') {
        start++;
        end--;
        trim_blanks(&start, &end);
    }
    cells->count++;
    if (start < end) {
        cells->filled_count = cells->count;
    }
    if (cells->count == column) {
        cells->picked = start;
        cells->picked_bytes = (size_t)(end - start);
    }
}

Cells cut_cells(const char *line, char separator, size_t column) {
    const char separators[] = {separator, separator == ' ' ? '\t' : '\0', '\0'};
    Cells cells = {0};
    for (const char *start = line;;) {
        start += separator == ' ' ? strspn(start, BLANKS) : 0;
        if (separator == ' ' && !*start) {
            return cells;
        }
        const char *end = find_unquoted(start, separators);
        add_cell(&cells, start, end, column);
        if (!*end) {
            return cells;
        }
        start = end + 1;
    }
}
