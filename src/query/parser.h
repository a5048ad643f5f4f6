/* The syntax of --where. Operators bind as in Go, so `addr & 0xfff == 0` means what it seems to. */
#pragma once

#include "query/expression.h"

/* On failure the message has the position, and `*position` too. */
struct node *expression_parse(const char *text, size_t *position);
