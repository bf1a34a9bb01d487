// Linked with --wrap. The faulty card cannot be opened, with FAKE_OPEN_ERROR as CUDA's words.
#include "tests/measure/fake.h"

#include <stdlib.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
bool __real_gpu_open(const char *choice, MbDevice *device, Problem *problem);

bool __wrap_gpu_open(const char *choice, MbDevice *device, Problem *problem) {
    return __real_gpu_open(choice, device, problem) &&
           (!getenv("FAKE_OPEN_ERROR") || fake_number("FAKE_CARD", fake.card) != fake.card ||
            problem_set(problem, "cannot use %s: %s", device->name, getenv("FAKE_OPEN_ERROR")));
}
// NOLINTEND(bugprone-reserved-identifier)
