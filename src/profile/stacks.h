/*
 * One copy of each name, frame and call stack that samples have had. Each has an id, counted from
 * 0 for its kind, so that users can keep plain arrays beside them. They own their text, and outlive
 * the threads and binaries that they came from.
 */
#pragma once

#include "base/id_table.h"
#include "profile/call_stack.h"
#include "profile/stack_options.h"

struct name {
	uint32_t id;
	const char *text;
};

/* A mapped file. */
struct module {
	uint32_t id;
	enum mapped_kind kind;
	const struct name *path;
	const struct name *short_name;
	struct build_id build_id; /* the size is 0 if it is not known */
	bool missing;             /* a file that is not on this machine, or not the recorded one */
};

struct frame {
	const struct name *function; /* NULL if no symbol covers it */
	const struct module *module; /* NULL if nothing was mapped there; see frame_detail */

	/* See frame_detail. All but the offset need debug information, or are NULL or 0. */
	uint64_t offset; /* in the module; the same for a frame and those inlined into it */
	const struct name *linkage_name;
	const struct name *file;
	uint32_t line;
	uint32_t first_line; /* of the function */

	bool in_kernel;
	bool inlined; /* into the next frame outward */
	uint32_t id;
};

/* The frames at one address, innermost first: the inlined ones, and the one that they are in. */
struct nest {
	uint32_t id;
	uint32_t depth;
	const uint32_t *frames;
	const struct nest *from_root; /* its part from the --root function inward, or NULL */
};

struct stack {
	uint32_t id;
	uint32_t depth;
	const uint32_t *frames; /* ids, innermost first */
};

enum frame_detail {
	FRAMES_BY_FUNCTION, /* a frame has its module only where it has no function */
	FRAMES_BY_LINE,     /* as by address, but without the offset */
	FRAMES_BY_ADDRESS,
};

/* A C++ name may be thousands of bytes long, so it is not hashed again for each address. */
struct recent_function {
	uint64_t identity;
	const struct name *name;
	const struct frame *frame; /* the one without an offset or a line */
};

enum { RECENT_MODULES = 16, RECENT_FUNCTIONS = 16384 };

/* Zeroed but for the detail and options, it is ready. A machine's places can serve only one. */
struct stacks {
	enum frame_detail detail;
	struct stack_options options;

	/* By id. */
	const struct name **names;
	size_t name_count;
	const struct module **modules;
	size_t module_count;
	const struct frame **frames;
	size_t frame_count;
	const struct nest **nests;
	size_t nest_count;
	const struct stack **all;
	size_t count;

	struct table name_table;
	struct table module_table;
	struct id_table frame_ids;
	struct id_table nest_ids;
	struct buffer nest_key;
	struct buffer text;
	struct {
		uint64_t serial; /* of the mapped file */
		const struct module *module;
	} recent_modules[RECENT_MODULES];
	struct recent_function recent_functions[RECENT_FUNCTIONS];
};

const struct name *stacks_intern_name(struct stacks *stacks, const char *text)
	__attribute__((returns_nonnull));
/* These two give its id. The second makes up a frame that has only a name. */
uint32_t stacks_nest_at(struct stacks *stacks, struct places *places, struct place *place);
uint32_t stacks_named_nest(struct stacks *stacks, const char *name);
/* For a list of nests, innermost first, that has not been added before. */
const struct stack *stacks_add(struct stacks *stacks, const uint32_t *nests, size_t count)
	__attribute__((returns_nonnull));
void stacks_free(struct stacks *stacks);

static inline const struct frame *stack_frame(const struct stacks *stacks,
                                              const struct stack *stack, size_t index)
{
	return stacks->frames[stack->frames[index]];
}

/* Adds the frame's function or, without one, its module in brackets. Nothing is escaped. */
void frame_add_label(const struct frame *frame, struct buffer *text);
/* Adds a label or a thread's name as folded stacks spell it: escaped, and with : for ;. */
void add_folded_name(struct buffer *text, struct bytes name);
/* Whether --root means this function. */
bool is_root_name(const char *root, const char *name, struct buffer *scratch);
