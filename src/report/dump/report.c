#include "report/dump/report.h"

void *report_new(const struct stage_ops *ops, size_t size, struct output *output)
{
	struct report *report = stage_new(ops, size, NULL);

	report->output = output;
	return report;
}

unsigned report_needs(const struct stage *stage, const struct preamble *preamble)
{
	(void)preamble;
	return ((const struct report *)stage)->state.needs;
}

int report_flush(struct stage *stage)
{
	return output_flush(((struct report *)stage)->output);
}
