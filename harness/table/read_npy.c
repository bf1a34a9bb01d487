// NumPy's .npy files, of one or two dimensions.
#include "harness/table/numbers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char order, kind; // as in <f8
    int bytes;
    bool is_by_column;
    size_t rows, columns, start;
} Array;

static uint64_t read_bits(const char *at, int bytes, bool is_big_endian) {
    uint64_t bits = 0;
    for (int i = 0; i < bytes; i++) {
        bits |= (uint64_t)(uint8_t)at[i] << 8 * (is_big_endian ? bytes - 1 - i : i);
    }
    return bits;
}

// Returns NULL, or what is wrong.
static const char *read_header(const char *bytes, size_t size, Array *array) {
    size_t from = bytes[6] == 1 ? 10 : 12;
    size_t start = from + (size < from ? 0 : read_bits(bytes + 8, (int)from - 8, false));
    if (start > size || bytes[6] < 1 || bytes[6] > 3) {
        return start > size ? "has a truncated or overlong header"
                            : "has an unknown version of the .npy format";
    }
    // It is a Python literal, in which neither blanks nor the kind of quote matter.
    char header[4096] = "", *out = header;
    for (size_t i = from; i < start && out < header + sizeof header - 1; i++) {
        if (!isspace((unsigned char)bytes[i])) {
            *out++ = (char)(bytes[i] == '"' ? '\'' : bytes[i]);
        }
    }
    char *type = strstr(header, "'descr':'"), *at = strstr(header, "'shape':(");
    const char *kind = type ? type + 9 + strspn(type + 9, "<>=|") : "";
    if (!*kind || !strchr("fiu", *kind) || !strspn(kind + 1, *kind == 'f' ? "48" : "1248") ||
        kind[2] != '\'') {
        return "has an unsupported type. Save plain float32, float64 or integers";
    }
    bool is_by_column = strstr(header, "'fortran_order':True") != NULL;
    *array = (Array){kind[-1], *kind, kind[1] - '0', is_by_column, .columns = 1, .start = start};
    if (!at || !(is_by_column || strstr(header, "'fortran_order':False"))) {
        return "has no shape or no fortran_order in its header";
    }
    size_t count = 0;
    for (at += 9; count < 2 && isdigit((unsigned char)*at); count++, at += strspn(at, "L,")) {
        *(count ? &array->columns : &array->rows) = strtoull(at, &at, 10);
    }
    return count && *at == ')' ? NULL : "must have one or two dimensions";
}

static long double read_number(const char *bytes, const Array *array, size_t row, size_t column) {
    size_t i = array->is_by_column ? column * array->rows + row : row * array->columns + column;
    union {
        uint64_t bits;
        float f4;
        double f8;
    } as = {read_bits(bytes + i * (size_t)array->bytes, array->bytes, array->order == '>')};
    int spare = 64 - 8 * array->bytes;
    return array->kind == 'f'   ? (spare ? as.f4 : as.f8)
           : array->kind == 'u' ? (long double)as.bits
                                : (long double)((int64_t)(as.bits << spare) >> spare);
}

bool read_npy(const char *bytes, size_t size, const NumberFileRequest *request, Numbers *numbers,
              Problem *problem) {
    const char *path = request->path;
    Array array;
    const char *fault = read_header(bytes, size, &array);
    if (fault || array.rows <= request->skip || !array.columns) {
        return problem_set(problem, "%s %s", path, text_or(fault, "holds no numbers"));
    }
    numbers->is_array = true;
    numbers->column_count = array.columns;
    int column = request->column;
    bool takes_all =
        column == ALL_COLUMNS || (array.columns == 1 && (!column || request->is_companion));
    size_t first = takes_all ? 0 : (size_t)column + (column < 0 ? array.columns : SIZE_MAX);
    size_t width = takes_all ? array.columns : 1, total;
    if (first >= array.columns) {
        return problem_set(problem, "%s has %zu column%s. " CHOOSE_COLUMNS, path, array.columns,
                           plural(array.columns));
    }
    if (__builtin_mul_overflow(array.rows, array.columns, &total) ||
        (array.rows - request->skip) * width > request->most_numbers) {
        return refuse_count(request, problem);
    }
    size_t present = (size - array.start) / (size_t)array.bytes;
    if (present < total) {
        return problem_set(problem, "%s is truncated: it has %zu of its %zu numbers", path, present,
                           total);
    }
    for (size_t i = request->skip * width; i < array.rows * width; i++) {
        long double exact = read_number(bytes + array.start, &array, i / width, first + i % width);
        Problem cause;
        if (!numbers_add(numbers, (double)exact, exact, i / width, request, &cause)) {
            return problem_set(problem, "%s, index %zu: '%Lg' %s", path, i / width, exact,
                               cause.text);
        }
    }
    return present == total ||
           problem_set(problem, "%s goes on after its array. Save each array by itself", path);
}
