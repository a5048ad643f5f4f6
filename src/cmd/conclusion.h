/* The end of a run: what to say of it, what becomes of its output, and the exit status. */
#pragma once

#include "cmd/tool.h"

enum { STATUS_FAILED = 1, STATUS_USAGE = 2 };

/* `status` is that of input_run(). Call it before the stages are freed. Gives the exit status. */
int conclude(const struct tool *tool, struct run *run, int status);
