/* The stage that puts records in the order in which perf acts on them, and marks sweeps anew. */
#pragma once

#include "stream/sorter.h"

struct stage *order_new(enum sort_depth depth, struct stage *next);

/* For one made in mid-stream, when the stages after it know the preamble already. */
void order_join(struct stage *stage, const struct preamble *preamble);

/* Holds back records from this time on, even at the end, until it is raised. It starts at
 * UINT64_MAX. */
void order_hold_from(struct stage *order, uint64_t time);

/* Sends what a hold had kept back, without waiting for the next sweep. */
int order_send_due(struct stage *order);

/* Nothing older than this is still to be sent. */
uint64_t order_progress(const struct stage *order);

/* Makes perf act on everything sent so far, before the next record. */
int order_drain_consumer(struct stage *stage);

/*
 * Several inputs, laid out by one preamble, that become one. Describe and finish the order
 * stage itself, and feed the lanes. Finishing a lane tells that its input has ended.
 */
struct stage *order_new_with_lanes(size_t count, struct stage *next);
struct stage *order_lane(struct stage *order, size_t index);

/* For a lane whose records may be this many nanoseconds older than its markers promise. */
void order_set_slack(struct stage *lane, uint64_t slack);

/* By the lane's markers, all its records up to this time have come. */
uint64_t order_lane_progress(const struct stage *lane);

/* The lane that the others wait for. False when all have ended. */
bool order_slowest_lane(const struct stage *stage, size_t *index);
