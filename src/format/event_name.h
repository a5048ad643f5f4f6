/* The name that perf would give an event of which the recording holds only the attr. */
#pragma once

#include "format/attr.h"
#include "format/tracing_data.h"

/* The caller frees it. */
char *event_name_derive(const struct attr *attr, const struct tracing *tracing,
                        struct bytes pmu_mappings);
