/* Goes after the stages that drop samples, and drops the records that the rest do not need. */
#pragma once

#include "stream/stage.h"

enum pruning {
	PRUNE_EVERYWHERE,
	PRUNE_BEFORE_SAMPLES, /* from the first sample on, every record stays */
};

struct stage *pruner_new(enum pruning pruning, struct stage *next);
