// NumPy's .npy files, of one or two dimensions.
#include "harness/data/number_file.h"
#include "harness/data/wording.h"
#include "harness/support/list.h"
#include "harness/support/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char type[4]; // byte order, kind and size, as in <f8
    bool is_by_column;
    size_t rows, columns;
} Array;

static bool read_bits(FILE *file, int bytes, bool is_big_endian, uint64_t *bits) {
    *bits = 0;
    for (int i = 0; i < bytes; i++) {
        *bits |= (uint64_t)(uint8_t)getc_unlocked(file) << 8 * (is_big_endian ? bytes - 1 - i : i);
    }
    return !feof_unlocked(file) && !ferror_unlocked(file);
}

// Returns NULL, or what is wrong. The header is a Python dictionary.
static const char *read_header(FILE *file, Array *array) {
    char header[4096] = "";
    uint64_t version, bytes;
    if (read_bits(file, 2, false, &version) && (version < 1 || version > 3)) {
        return "has an unknown version of the .npy format";
    }
    if (!read_bits(file, version == 1 ? 2 : 4, false, &bytes) || bytes >= sizeof header ||
        fread(header, 1, bytes, file) != bytes) {
        return "has a truncated or overlong header";
    }
    const char *type = strstr(header, "'descr':"), *shape = strstr(header, "'shape':");
    if (!type || sscanf(type, "'descr': '%3[^']", array->type) != 1 ||
        !has_item("f4 f8 i1 i2 i4 i8 u1 u2 u4 u8", " ", array->type + 1) ||
        !strstr(type, phrase("%s'", array->type).text)) {
        return "has an unsupported type. Save plain float32, float64 or integers";
    }
    array->is_by_column = strstr(header, "'fortran_order': True") != NULL;
    array->columns = 1;
    char *at = shape ? strchr(shape, '(') : NULL;
    if (!at) {
        return "has no shape in its header";
    }
    size_t count = 0;
    for (; count < 2 && strspn(at += strspn(at, "(L, "), "0123456789"); count++) {
        *(count ? &array->columns : &array->rows) = strtoull(at, &at, 10);
    }
    return !count || at[strspn(at, "L, ")] != ')' ? "must have one or two dimensions"
           : !array->rows || !array->columns      ? "holds no numbers"
                                                  : NULL;
}

static long double convert(uint64_t bits, char kind, int bytes) {
    union {
        uint64_t bits;
        float f4;
        double f8;
    } real = {bits};
    int spare = 64 - 8 * bytes;
    return kind == 'f'   ? (bytes == 4 ? real.f4 : real.f8)
           : kind == 'u' ? (long double)bits
                         : (long double)((int64_t)(bits << spare) >> spare);
}

// From one column after the other to one row after the other.
static void *transpose(void *by_column, const Array *array) {
    uint64_t *by_row = allocate_zeroed(array->rows * array->columns, sizeof *by_row);
    for (size_t i = 0; i < array->rows * array->columns; i++) {
        memcpy(&by_row[i % array->rows * array->columns + i / array->rows],
               (uint64_t *)by_column + i, sizeof *by_row);
    }
    free(by_column);
    return by_row;
}

bool read_npy(FILE *file, const NumberFileRequest *request, Numbers *numbers, Problem *problem) {
    const char *path = request->path;
    Array array = {0};
    const char *fault = read_header(file, &array);
    if (fault) {
        return problem_set(problem, "%s %s", path, fault);
    }
    numbers->column_count = array.columns;
    bool takes_all = request->column == ALL_COLUMNS ||
                     (array.columns == 1 && (!request->column || request->may_have_one_column));
    if (!takes_all && (!request->column || request->column > array.columns)) {
        return problem_set(problem, "%s has %zu column%s. " CHOOSE_COLUMNS, path, array.columns,
                           plural(array.columns));
    }
    size_t total;
    if (__builtin_mul_overflow(array.rows, array.columns, &total) ||
        (takes_all ? total : array.rows) > request->most_numbers) {
        return problem_set(problem, "%s has more than %s numbers, which is the limit", path,
                           format_count((double)request->most_numbers).text);
    }
    int bytes = array.type[2] - '0';
    for (size_t i = 0; i < total; i++) {
        uint64_t bits;
        Problem cause;
        if (!read_bits(file, bytes, array.type[0] == '>', &bits)) {
            return problem_set(problem, "%s is truncated: it has %zu of its %zu numbers", path, i,
                               total);
        }
        size_t row = array.is_by_column ? i % array.rows : i / array.columns;
        size_t column = array.is_by_column ? i / array.rows : i % array.columns;
        long double exact = convert(bits, array.type[1], bytes);
        if ((takes_all || column + 1 == request->column) &&
            !numbers_add(numbers, (double)exact, exact, request, &cause)) {
            return problem_set(problem, "%s, index %zu: '%Lg' %s", path, row, exact, cause.text);
        }
    }
    if (takes_all && array.is_by_column) {
        numbers->values = transpose(numbers->values, &array);
        numbers->integers = numbers->integers ? transpose(numbers->integers, &array) : NULL;
    }
    return getc(file) == EOF ||
           problem_set(problem, "%s goes on after its array. Save each array to a file of its own",
                       path);
}
