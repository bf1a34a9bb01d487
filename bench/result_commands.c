#include "bench/command.h"

#include <stddef.h>

const Command result_commands[] = {
    {NULL, NULL, NULL},
};
