/*
 * Shows the library's notes. A recording can give cause for thousands of one kind, so each text
 * is shown once, and only the first few of a kind.
 */
#pragma once

/* Says how many of each kind were left out, and forgets them. */
void notes_sum_up(void);
