#include "harness/data/number_file.h"

#include "harness/support/memory.h"
#include "harness/support/text.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_FILE_GIB = 16 };

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold every 64-bit integer");

const char *const number_type_names[NUMBER_TYPES] = {"f32", "i32", "u32", "i64", "u64"};

static bool fits(NumberType type, long double number) {
    static const long double lowest[] = {0, INT32_MIN, 0, INT64_MIN, 0};
    static const long double highest[] = {0, INT32_MAX, UINT32_MAX, INT64_MAX, UINT64_MAX};
    if (type == AS_F32) {
        float rounded = (float)(double)number;
        return !isinf(rounded) && (rounded != 0 || number == 0);
    }
    return number >= lowest[type] && number <= highest[type] && number == floorl(number);
}

static bool check_types(long double number, const NumberFileRequest *request, Problem *cause) {
    for (NumberType type = AS_F32; request->types >> type; type++) {
        if (request->types >> type & 1 && !fits(type, number)) {
            const char *wider = type == AS_F32         ? "f64"
                                : fits(AS_I64, number) ? "i64"
                                : fits(AS_U64, number) ? "u64"
                                                       : "f64";
            return problem_set(
                cause, "%s %s. Use --set %s=%s",
                type == AS_F32 || number == floorl(number) ? "is out of range for"
                                                           : "is no integer, but the type is",
                type == AS_F32 ? "float" : number_type_names[type], request->type_axis, wider);
        }
    }
    return true;
}

bool numbers_add(Numbers *numbers, double value, long double exact,
                 const NumberFileRequest *request, Problem *cause) {
    if (!isfinite(value)) {
        return problem_set(cause, isnan(value) ? "is not a number" : "is out of range");
    }
    if (!check_types(exact, request, cause)) {
        return false;
    }
    if (numbers->count == request->most_numbers) {
        return problem_set(cause, "makes more than %s numbers, which is the limit",
                           format_count((double)request->most_numbers).text);
    }
    if (request->types >> AS_I32) {
        numbers->integers = grow_by_one(numbers->integers, numbers->count, sizeof(uint64_t));
        numbers->integers[numbers->count] = exact < 0 ? (uint64_t)(int64_t)exact : (uint64_t)exact;
    }
    numbers->large_integers += exact != value;
    numbers->values = grow_by_one(numbers->values, numbers->count, sizeof value);
    numbers->values[numbers->count++] = value;
    return true;
}

void numbers_free(Numbers *numbers) {
    free(numbers->values);
    free(numbers->integers);
}

static bool read_file(FILE *file, const NumberFileRequest *request, Numbers *numbers,
                      Problem *problem) {
    struct stat status;
    if (fstat(fileno(file), &status) == 0 && status.st_size > (off_t)LARGEST_FILE_GIB << 30) {
        return problem_set(problem, "%s is larger than the limit of %d GiB", request->path,
                           LARGEST_FILE_GIB);
    }
    char signature[7] = "";
    size_t bytes = fread(signature, 1, sizeof signature - 1, file);
    if (same_text(signature, "\x93NUMPY")) {
        return read_npy(file, request, numbers, problem);
    }
    if (same_text(signature, "\x89HDF\r\n")) {
        return problem_set(
            problem,
            "%s is an HDF5 file. Find your dataset with h5ls -r, export it, and pass keys.npy:\n"
            "  python3 -c \"import h5py, numpy; keys = h5py.File('FILE')['DATASET'][...]; "
            "numpy.save(open('keys.npy', 'xb'), keys)\"",
            request->path);
    }
    while (bytes) {
        ungetc((unsigned char)signature[--bytes], file); // a pipe cannot be rewound
    }
    return read_number_text(file, request, numbers, problem);
}

bool number_file_read(const NumberFileRequest *request, Numbers *numbers, Problem *problem) {
    *numbers = (Numbers){0};
    FILE *file = fopen(request->path, "r");
    bool ok = file && read_file(file, request, numbers, problem);
    if (!file || ferror(file)) {
        ok = problem_set(problem, "cannot read %s: %s", request->path, strerror(errno));
    }
    if (file) {
        fclose(file);
    }
    return ok;
}
