/* What a tool says on stderr: messages, and progress where a person is watching. */
#pragma once

#include <stdint.h>

void console_init(const char *tool_name);

/* One line, with the tool's name. Control characters are escaped. Any thread may call it. */
void console_say(const char *message);

/* The first remembers a place in an option's text, and the second shows it with a mark. */
void console_blame(const char *text, uint64_t position);
void console_show_culprit(void);

/* Shows nothing during the first second. */
void console_progress(uint64_t done, uint64_t size);
void console_end_progress(void);
