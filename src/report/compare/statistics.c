#include "report/compare/statistics.h"

#include <math.h>

enum { FRACTION_TERMS_MAX = 2000, BISECTIONS = 48 };

struct summary summarize(const double *values, size_t count)
{
	struct summary summary = { .count = (double)count };

	for (size_t i = 0; i < count; i++)
		summary.mean += values[i] / summary.count;
	for (size_t i = 0; i < count && count > 1; i++)
		summary.variance += pow(values[i] - summary.mean, 2) / (summary.count - 1);
	return summary;
}

struct estimate welch(struct summary first, struct summary second)
{
	double a = first.variance / first.count;
	double b = second.variance / second.count;

	if (first.count < 2 || second.count < 2)
		return (struct estimate){ second.mean - first.mean, INFINITY, 1 };
	return (struct estimate){
		.difference = second.mean - first.mean,
		.error = sqrt(a + b),
		.freedom = (a + b) * (a + b) /
		           (a * a / (first.count - 1) + b * b / (second.count - 1)),
	};
}

/* The continued fraction of DLMF 8.17.22, evaluated from the front by Lentz's method. */
static double beta_fraction(double x, double a, double b)
{
	double value = 1;
	double above = 1;
	double below = 0;

	for (int term = 1; term < FRACTION_TERMS_MAX; term++) {
		double m = floor(term / 2.0);
		double d = (term % 2 ? -(a + m) * (a + b + m) : m * (b - m)) * x /
		           ((a + term - 1) * (a + term));

		above = 1 + d / above;
		below = 1 / (1 + d * below);
		value *= above * below;
		if (fabs(above * below - 1) < 1e-13)
			break;
	}
	return value;
}

/* The regularized incomplete beta function. The fraction converges quickly for a small x only. */
static double incomplete_beta(double x, double a, double b)
{
	double factor = exp(a * log(x) + b * log1p(-x) + lgamma(a + b) - lgamma(a) - lgamma(b));

	return x < (a + 1) / (a + b + 2) ? factor / a / beta_fraction(x, a, b)
	                                 : 1 - factor / b / beta_fraction(1 - x, b, a);
}

/* Both tails of Student's distribution. */
static double student_tails(double t, double freedom)
{
	return incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5);
}

double estimate_p(struct estimate estimate)
{
	return student_tails(estimate.difference / estimate.error, estimate.freedom);
}

double estimate_margin(struct estimate estimate, double alpha)
{
	/* Of the logarithm of t, which is huge with few degrees of freedom. */
	double low = -10;
	double high = 50;

	for (int i = 0; i < BISECTIONS; i++) {
		double middle = (low + high) / 2;

		if (student_tails(exp(middle), estimate.freedom) > alpha)
			low = middle;
		else
			high = middle;
	}
	return exp(high) * estimate.error;
}
