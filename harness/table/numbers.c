#include "harness/table/numbers.h"

#include "harness/support/memory.h"
#include "harness/support/statistics.h"
#include "harness/support/text.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define EXPORT_HDF5                                                                                \
    "Find your dataset with h5ls -r, export it, and pass keys.npy:\n"                              \
    "  python3 -c \"import h5py, numpy; keys = h5py.File('FILE')['DATASET'][...]; "                \
    "numpy.save(open('keys.npy', 'xb'), keys)\""

// A pipe's size is known only once it is read, so its limit is what takes about a second.
enum { LARGEST_FILE_GIB = 16, LARGEST_PIPE_MIB = 512 };

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold every 64-bit integer");

const char *const number_type_names[NUMBER_TYPES] = {"f32", "i32", "u32", "i64", "u64", "f64"};

static unsigned find_misfits(double value, long double exact) {
    static const long double lowest[] = {0, INT32_MIN, 0, INT64_MIN, 0};
    static const long double highest[] = {0, INT32_MAX, UINT32_MAX, INT64_MAX, UINT64_MAX};
    unsigned misfits = (unsigned)(isinf((float)value) || ((float)value == 0 && value != 0));
    bool is_whole = exact == rintl(exact);
    for (NumberType type = AS_I32; type <= AS_U64; type++) {
        misfits |= (unsigned)(!is_whole || exact < lowest[type] || exact > highest[type]) << type;
    }
    return misfits;
}

bool refuse_count(const NumberFileRequest *request, Problem *problem) {
    return problem_set(problem, "%s has more than %s numbers, which is the limit", request->path,
                       format_count((double)request->most_numbers).text);
}

bool numbers_add(Numbers *numbers, double value, long double exact, size_t place,
                 const NumberFileRequest *request, Problem *cause) {
    if (!isfinite(value)) {
        return problem_set(cause, isnan(value) ? "is not a number" : "is out of range");
    }
    numbers->misfits |= find_misfits(value, exact);
    if (numbers->misfits & request->types) {
        NumberType type = (NumberType)__builtin_ctz(numbers->misfits & request->types);
        bool is_range = type == AS_F32 || exact == rintl(exact);
        return problem_set(cause, "is %s %s. Leave out --set %s to get a type that fits",
                           is_range ? "out of range for" : "no integer, but the type is",
                           type == AS_F32 ? "float" : number_type_names[type], request->type_axis);
    }
    size_t index = numbers->count++;
    numbers->blurred += index && value == numbers->values[index - 1] && exact != numbers->last;
    numbers->last = exact;
    numbers->places = grow_by_one(numbers->places, index, sizeof(uint32_t));
    numbers->places[index] = (uint32_t)place;
    numbers->values = grow_by_one(numbers->values, index, sizeof value);
    numbers->values[index] = value;
    if (~numbers->misfits & INTEGER_TYPES) {
        numbers->integers = grow_by_one(numbers->integers, index, sizeof(uint64_t));
        numbers->integers[index] = exact < 0 ? (uint64_t)(int64_t)exact : (uint64_t)exact;
        numbers->large_integers += exact != value;
    } else if (numbers->integers) {
        free(numbers->integers);
        numbers->integers = NULL;
        numbers->large_integers = 0;
    }
    return true;
}

void numbers_free(Numbers *numbers) {
    free(numbers->values);
    free(numbers->integers);
    free(numbers->places);
}

bool number_file_read(const NumberFileRequest *request, Numbers *numbers, Problem *problem) {
    *numbers = (Numbers){0};
    const char *path = request->path;
    FILE *file = fopen(path, "r");
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0) {
        return problem_set(problem, "cannot read %s: %s", path, strerror(errno));
    }
    size_t size = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    size_t limit = size ? (size_t)LARGEST_FILE_GIB << 30 : (size_t)LARGEST_PIPE_MIB << 20;
    // Pages cost nothing until they are touched. The byte behind the file's stays NUL.
    size_t room = (size ? size : limit) + 1;
    char *bytes = mmap(NULL, room, size ? PROT_READ : PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    int over = MAP_PRIVATE | MAP_FIXED;
    bool ok = bytes != MAP_FAILED &&
              (!size || mmap(bytes, size, PROT_READ, over, fileno(file), 0) == bytes);
    size = ok && !size ? fread(bytes, 1, room, file) : size;
    if (!ok || ferror(file)) {
        ok = problem_set(problem, "cannot read %s: %s", path, strerror(errno));
    } else if (size > limit) {
        ok = problem_set(problem, "%s is over the limit of %d GiB for a file, or %d MiB for a pipe",
                         path, LARGEST_FILE_GIB, LARGEST_PIPE_MIB);
    } else if (strncmp(bytes, "\x89HDF\r\n", 6) == 0) {
        ok = problem_set(problem, "%s is an HDF5 file. " EXPORT_HDF5, path);
    } else if (strncmp(bytes, "\x93NUMPY", 6) == 0) {
        ok = read_npy(bytes, size, request, numbers, problem);
    } else if (strlen(bytes) < size) {
        ok = problem_set(problem, "%s is UTF-16 or binary. Save it as UTF-8 text or as .npy", path);
    } else {
        ok = read_number_text(bytes, size, request, numbers, problem);
    }
    munmap(bytes, room);
    fclose(file);
    return ok;
}

// The order of a user's table.

// In a shorter list, a break at each end is as likely to come from a shuffle.
enum { FEWEST_FOR_TWO_BREAKS = 7 };

// Up to so many counts or totals may stand at an end of a list that is otherwise too long to be in
// order by chance.
enum { MOST_AT_AN_END = 4, FEWEST_BESIDE_THEM = 7 };

// The steps from one number to the next that go one way, by the index that they lead to.
typedef struct {
    size_t count, first, last;
} Steps;

static Steps find_steps(const Numbers *numbers, int direction) {
    Steps steps = {0};
    for (size_t i = 1; i < numbers->count; i++) {
        if (direction * (exact_number(numbers, i) - exact_number(numbers, i - 1)) > 0) {
            steps = (Steps){steps.count + 1, steps.count ? steps.first : i, i};
        }
    }
    return steps;
}

bool is_ascending(const Numbers *numbers) {
    return !find_steps(numbers, -1).count;
}

bool check_order(const NumberFileRequest *request, const Numbers *numbers, Problem *problem) {
    Steps rises = find_steps(numbers, 1), falls = find_steps(numbers, -1);
    Steps breaks = rises.count < falls.count ? rises : falls;
    bool takes_all = request->column == ALL_COLUMNS;
    bool is_first = breaks.first == 1, is_last = breaks.last == numbers->count - 1;
    bool is_at_ends = breaks.count == 1 ? is_first || is_last
                                        : breaks.count == 2 && is_first && is_last &&
                                              numbers->count >= FEWEST_FOR_TWO_BREAKS;
    size_t tail = numbers->count - breaks.first;
    bool has_head = breaks.count > 1 && breaks.last <= MOST_AT_AN_END &&
                    numbers->count - breaks.last >= FEWEST_BESIDE_THEM;
    bool has_tail =
        breaks.count > 1 && tail <= MOST_AT_AN_END && breaks.first >= FEWEST_BESIDE_THEM;
    if (!breaks.count || !(takes_all || is_at_ends || has_head || has_tail || breaks.count == 1)) {
        return true;
    }
    size_t place = numbers->places[breaks.first];
    Phrase cause = phrase("the order breaks here, where a second block probably starts. Save each "
                          "block in a file of its own");
    const char *otherwise = ". Only if every number is a key, use --sort";
    if (is_at_ends && is_first && numbers->places[0] != place) {
        place = numbers->places[0];
        cause = phrase("the first number is out of order, and is probably a count or a title. Use "
                       "--skip %zu to leave it out",
                       place + numbers->is_array);
    } else if (is_at_ends && !is_first) {
        cause = phrase("the last number is out of order, and is probably a total. Take it out");
    } else if (takes_all && (breaks.count > 1 || is_first)) {
        cause = phrase("the order breaks here, so these numbers are probably not one table. Pick "
                       "the keys with --column N, or save them in a file of their own");
        // Sorting would hide that rows and columns hold different things.
        otherwise =
            numbers->column_count > 1 && numbers->count > numbers->column_count ? "" : otherwise;
    } else if (has_head) {
        place = numbers->places[breaks.last - 1];
        cause = phrase("the numbers up to here are out of order, and are probably counts or "
                       "titles. Use --skip %zu to leave them out",
                       place + numbers->is_array);
    } else if (has_tail) {
        cause = phrase("the numbers at the end are out of order, and are probably totals. Take "
                       "them out");
    }
    return problem_set(problem, "%s%s%zu: %s%s", request->path,
                       numbers->is_array ? ", index " : ":", place, cause.text, otherwise);
}

static int as_signed(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static int as_unsigned(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

// Rounding keeps the order, so the two arrays still agree.
void sort_numbers(Numbers *numbers) {
    sort_ascending(numbers->values, numbers->count);
    if (numbers->integers) {
        qsort(numbers->integers, numbers->count, sizeof(uint64_t),
              numbers->misfits >> AS_I64 & 1 ? as_unsigned : as_signed);
    }
}

long double exact_number(const Numbers *numbers, size_t i) {
    if (!numbers->large_integers) {
        return numbers->values[i];
    }
    return numbers->values[i] < 0 ? (long double)(int64_t)numbers->integers[i]
                                  : (long double)numbers->integers[i];
}
