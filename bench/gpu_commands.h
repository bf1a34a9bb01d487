// The commands of the measuring side. Each is a Command's `run`.
#pragma once

#include "bench/command.h"

ExitStatus run_command(int argc, char **argv, Problem *problem);
ExitStatus list_command(int argc, char **argv, Problem *problem);
ExitStatus doctor_command(int argc, char **argv, Problem *problem);

// For a command that takes no arguments: true if there are none. Else it has printed `usage` for
// --help or set the problem, and `status` is the one to return.
bool has_no_arguments(int argc, char **argv, const char *usage, ExitStatus *status,
                      Problem *problem);
