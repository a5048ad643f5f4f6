/* Decides whether a CI job may pass. It may not for lack of evidence. */
#pragma once

#include "report/compare/changes.h"

/* All are fractions. */
struct gate_options {
	double threshold; /* 0 for no gate */
	double unnamed_max;
};

#define UNNAMED_MAX_DEFAULT 0.2
#define LOST_MAX 0.05

enum gate_result { GATE_NONE, GATE_PASSED, GATE_SLOWER, GATE_UNDECIDED };

struct gate {
	enum gate_result result;
	double threshold;

	/* It is said as "SUBJECT REASON". Only the subject has text from the inputs. */
	const char *subject; /* a function, a run, or NULL */
	char *reason;
};

/* Call after find_causes(). Free the reason. */
struct gate gate_decide(const struct changes *changes, struct gate_options options);
