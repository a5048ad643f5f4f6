#include "report/compare/folded_report.h"

#include "base/memory.h"

static int compare_paths(const void *left, const void *right, void *names)
{
	const struct path *a = *(const struct path *const *)left;
	const struct path *b = *(const struct path *const *)right;

	for (size_t i = 0; i < a->depth && i < b->depth; i++)
		if (a->functions[i] != b->functions[i])
			return strcmp(((const char **)names)[a->functions[i]],
			              ((const char **)names)[b->functions[i]]);
	return COMPARE(a->depth, b->depth);
}

static void add_line(struct buffer *text, const struct costs *costs, const struct path *path)
{
	for (size_t i = 0; i < path->depth; i++) {
		buffer_add_string(text, costs->functions[path->functions[i]].name);
		buffer_add_char(text, i + 1 < path->depth ? ';' : ' ');
	}
	buffer_printf(text, "%.0f %.0f\n",
	              mean_weight(costs, path->sum, SIDE_BASE) * (double)costs->runs[SIDE_NEW],
	              path->sum[SIDE_NEW].weight);
}

int write_folded_report(struct output *output, const struct costs *costs)
{
	const struct path **paths = alloc_zeroed(table_count(&costs->paths), sizeof(struct path *));
	size_t count = 0;
	int status = 0;

	TABLE_FOR_EACH(struct path, path, &costs->paths)
		paths[count++] = path;
	qsort_r(paths, count, sizeof(struct path *), compare_paths, costs->names.texts);
	for (size_t i = 0; i < count && !status; i++) {
		add_line(&output->pending, costs, paths[i]);
		status = output_spill(output);
	}
	free(paths);
	return status;
}
