#include "rewrite/ungrouper.h"

#include "base/memory.h"
#include "stream/group_watch.h"

struct ungrouper {
	struct stage stage;
	struct group_watch watch;
};

static int describe(struct stage *stage, const struct preamble *before)
{
	(void)before;
	group_watch_describe(&((struct ungrouper *)stage)->watch, stage->in);
	return stage_describe(stage->next, stage->in);
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	group_watch_samples(&((struct ungrouper *)stage)->watch, stage->in, samples);
	return stage_samples(stage->next, samples);
}

/* A pipe has told perf of the group already. Only a later group takes an event out of it. */
static void dissolve(struct preamble *preamble, const struct event *leader)
{
	for (size_t i = leader->index;
	     i < MIN(leader->index + leader->group_size, preamble->event_count); i++) {
		preamble->events[i].group_size = 1;
		replace_string(&preamble->events[i].group_name, copy_string(leader->group_name));
	}
}

static int finish(struct stage *stage)
{
	struct preamble *out = NULL;

	FOR_EACH_EVENT(event, stage->in) {
		if (!group_is_hidden(&((struct ungrouper *)stage)->watch, event))
			continue;
		out = out ? out : preamble_copy(stage->in);
		dissolve(out, event);
	}
	return out ? stage_publish(stage, out) : 0;
}

static void release(struct stage *stage)
{
	group_watch_free(&((struct ungrouper *)stage)->watch);
}

struct stage *ungrouper_new(struct stage *next)
{
	static const struct stage_ops ops = {
		.describe = describe, .samples = take_samples, .finish = finish, .release = release
	};

	return stage_new(&ops, sizeof(struct ungrouper), next);
}
