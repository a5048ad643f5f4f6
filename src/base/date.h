/* Wall-clock time, as nanoseconds since 1970. */
#pragma once

#include "base/buffer.h"

/* ISO 8601 with T or a space, in local time unless it has a zone; or @SECONDS. */
int parse_date(const char *text, uint64_t *ns);
bool looks_like_date(const char *text);

/* RFC 3339 in local time, with nanoseconds and the zone's offset. */
void text_add_date(struct buffer *text, uint64_t ns);
