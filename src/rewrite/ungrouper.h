/*
 * Goes after a stage that drops samples. At the end it dissolves each group whose leader has none
 * left, so that perf report shows the members (see stream/group_watch.h).
 */
#pragma once

#include "stream/stage.h"

struct stage *ungrouper_new(struct stage *next);
