/* Welch's test: whether two sets of measurements differ by more than they vary. */
#pragma once

#include <stddef.h>

/* What one side's measurements come to. */
struct summary {
	double count;
	double mean;
	double variance; /* of one measurement; 0 if there is only one */
};

struct summary summarize(const double *values, size_t count);

struct estimate {
	double difference; /* of the means, second less first */
	double error;      /* its standard error; infinite if a side has only one measurement */
	double freedom;    /* degrees of freedom */
};

/* The variances must not both be 0. */
struct estimate welch(struct summary first, struct summary second);

/* The chance of so large a difference, in either direction, between sides that are alike. */
double estimate_p(struct estimate estimate);

/* The difference whose p is `alpha`: half the width of the confidence interval. */
double estimate_margin(struct estimate estimate, double alpha);
