/* The Firefox Profiler's processed format: each sample with its time, in a track per thread. */
#pragma once

#include "report/export/exporter.h"

extern const struct export_format firefox_format;
