/*
 * simpleperf keeps symbols, tracing data and ids in records of its own, anywhere in the file.
 * perf has those in the preamble, so we read the file once ahead and move them there.
 */
#pragma once

#include "stream/in/intake.h"

/*
 * Reads the source to its limit, and goes back. At anything amiss it just stops: the real
 * reading tells of damage, and of simpleperf's records that it finds after that.
 */
int simpleperf_scan(struct intake *intake);
