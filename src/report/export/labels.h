/* The function names of frames, as interned names. */
#pragma once

#include "profile/stacks.h"

/* What perf-fold shows for the frame: its function or, without one, its module in brackets. */
static inline const struct name *intern_label(struct stacks *stacks, const struct frame *frame)
{
	struct buffer text = { 0 };
	const struct name *label;

	if (frame->function)
		return frame->function;
	frame_add_label(frame, &text);
	label = stacks_intern_name(stacks, buffer_string(&text));
	buffer_free(&text);
	return label;
}
