/*
 * A file that is written as FILE.partial, and becomes FILE only when it is complete.
 * So however the tool dies, the old file is whole and the new one can be found.
 * Failures use fail().
 */
#pragma once

#include <stdbool.h>

struct replacement {
	char *target;
	char *partial;  /* NULL once it has become the target, or was removed */
	bool keeps_old; /* a recording that is replaced stays as FILE.old, even if by another */
};

/* Gives the descriptor of the partial file. `target` must not be a symbolic link. */
int replacement_open(struct replacement *replacement, const char *target);

bool replacement_target_exists(const struct replacement *replacement);

/* There is no such file yet, and no other run had begun to write it. */
bool replacement_is_sole(const struct replacement *replacement);

/* FILE.old. The caller frees it. */
char *replacement_old_name(const struct replacement *replacement);

/* Renames FILE.old to the first free one of FILE.old.2 and so on, with a note. */
int replacement_save_old(const struct replacement *replacement);

/* Gives the contents of `fd` the target's name, owner and mode. If it fails, the partial stays. */
int replacement_commit(struct replacement *replacement, int fd);

void replacement_discard(struct replacement *replacement);
void replacement_free(struct replacement *replacement);
