/* pprof's profile.proto: samples added up by stack and thread, with a value for each event. */
#pragma once

#include "report/export/exporter.h"

extern const struct export_format pprof_format;
