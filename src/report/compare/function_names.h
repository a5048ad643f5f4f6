/* The name by which a function is recognized in another build, or in another profiler's output. */
#pragma once

#include "base/buffer.h"

/*
 * Sets `name` from a frame of a folded stack. It drops what compilers and profilers append, such as
 * .cold, Rust's hash or +0x1c, the directories and line of a script's path, and V8's tier. Code
 * without a symbol becomes [BINARY] or [unknown], as in perf-fold. The result is escaped.
 */
void set_function_name(struct buffer *name, struct bytes frame);

/* Whether it stands for code without a symbol, as [libc.so.6] and [unknown] do. */
bool is_unnamed(const char *name);
