/* Applies the rules for thread names and paths. */
#pragma once

#include "rewrite/names/name_rules.h"
#include "stream/stage.h"

struct stage *relabeler_new(struct name_rules *rules, struct stage *next);
