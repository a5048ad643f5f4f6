/* Applies the rules for events: names, units and scales. */
#pragma once

#include "rewrite/names/name_rules.h"
#include "stream/stage.h"

struct stage *event_namer_new(const struct name_rules *rules, struct stage *next);
