/*
 * The stage that ends a chain by turning its records into resolved samples, for whatever adds
 * samples up or exports them. How a sample was weighed and how its stack was recorded end here.
 *
 * Make a struct whose first member is `struct profile`, give profile_new() its functions, and put
 * a planner in front. report/folded_stacks.c is a short example.
 */
#pragma once

#include "profile/cut_stacks.h"
#include "profile/stack_maker.h"
#include "profile/weights.h"
#include "stream/stage.h"

struct sample {
	const struct event *event;
	uint64_t weight;
	uint64_t time; /* 0 if it has none */
	uint32_t pid;
	uint32_t tid;
	const struct name *comm;
	const struct stack *stack;
};

struct profiled_event {
	bool ignored; /* set it in `describe`, and the event's samples are only counted */
	uint64_t samples;
};

struct profile;

/*
 * Each but `sample` may be NULL. Those that can fail give 0, or -1 through fail().
 * Without `record`, samples may come some time after the machine has moved on, but in their order.
 */
struct profile_ops {
	/* As a stage's: the preamble is in `stage.in`, and `events` has grown to fit it. */
	int (*describe)(struct profile *profile);
	int (*sample)(struct profile *profile, const struct sample *sample);
	int (*record)(struct profile *profile, const uint8_t *record);
	int (*finish)(struct profile *profile);
	void (*release)(struct profile *profile);
};

struct profile_options {
	struct symbol_options symbols;
	struct stack_options stacks;
	enum frame_detail detail;
	bool reports_losses; /* the tool does, so no note is needed */
};

enum { RECENT_COMMS = 256 };

struct profile {
	struct stage stage;
	const struct profile_ops *ops;
	struct profile_options options;

	struct stacks stacks;
	struct profiled_event *events; /* by index */
	size_t event_count;
	uint64_t sample_records;
	uint64_t rootless;     /* samples that were left out for lacking the --root function */
	struct losses losses;  /* told in a note at the end */
	struct cut_stacks cut; /* likewise */

	struct counters counters;
	struct call_stack addresses;
	struct stack_maker maker;
	struct buffer backlog; /* the samples that wait for the maker to stop holding */
	struct {
		uint64_t serial;
		const struct name *name;
	} recent_comms[RECENT_COMMS];
};

/* `size` is that of the struct that starts with the profile. The rest of it is zeroed. */
void *profile_new(const struct profile_ops *ops, size_t size, struct profile_options options)
	__attribute__((returns_nonnull));
