#include "harness/support/files.h"

#include "harness/support/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

bool make_folders_of(const char *path, Problem *problem) {
    char *partial = pool_text("%s", path);
    bool made = true;
    for (char *slash = partial; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(partial, 0777) != 0 && errno != EEXIST && made) {
            made = problem_set(problem, "cannot make the folder %s: %s", partial, strerror(errno));
        }
        *slash = '/';
    }
    return made;
}
