/*
 * With inlined C++ functions a line has kilobytes, and most of them are the same as in the line
 * before. So each word is spelled once and given its rank, and lines are sorted as lists of ranks.
 */
#include "report/folded_lines.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>

/* A part of a line, with the semicolon after it if there is one. */
struct word {
	uint8_t *text;
	size_t size;
	uint32_t rank;
};

struct words {
	const struct stacks *stacks;
	struct word *all; /* by name for heads, then by frame for callers, and for the innermost */
	struct word **used;
	size_t used_count;
};

struct ranked_line {
	const struct word **words;
	size_t length;
	uint64_t weight;
};

/* A number at the end of a line would be read as a second weight. */
static void hide_last_number(struct buffer *text)
{
	size_t end = text->size;

	while (end && (isdigit(text->data[end - 1]) || text->data[end - 1] == '.'))
		end--;
	if (end && text->data[end - 1] == ' ')
		text->data[end - 1] = '_';
}

static void spell(struct words *words, struct word *word, struct bytes name, bool is_last)
{
	struct buffer text = { 0 };

	add_folded_name(&text, name);
	if (is_last)
		hide_last_number(&text);
	else
		buffer_add_char(&text, ';');
	word->text = (uint8_t *)buffer_string(&text);
	word->size = text.size;
	*APPEND(words->used, words->used_count) = word;
}

static const struct word *head_word(struct words *words, const struct name *head)
{
	struct word *word = &words->all[head->id];

	if (!word->text)
		spell(words, word, bytes_of_string(head->text), false);
	return word;
}

static const struct word *frame_word(struct words *words, uint32_t frame, bool is_last)
{
	struct word *word = &words->all[words->stacks->name_count + 2 * (size_t)frame + is_last];

	if (!word->text) {
		struct buffer label = { 0 };

		frame_add_label(words->stacks->frames[frame], &label);
		spell(words, word, buffer_bytes(&label), is_last);
		buffer_free(&label);
	}
	return word;
}

static int compare_words(const void *left, const void *right)
{
	return strcmp((const char *)(*(struct word *const *)left)->text,
	              (const char *)(*(struct word *const *)right)->text);
}

static void rank_words(struct words *words)
{
	sort_array(words->used, words->used_count, sizeof(void *), compare_words);
	for (size_t i = 1; i < words->used_count; i++)
		words->used[i]->rank = words->used[i - 1]->rank +
		                       !!compare_words(&words->used[i - 1], &words->used[i]);
}

/* Only a last word lacks the semicolon, so no line is the start of another. */
static int compare_lines(const void *left, const void *right)
{
	const struct ranked_line *a = left;
	const struct ranked_line *b = right;

	for (size_t i = 0; i < a->length; i++)
		if (a->words[i] != b->words[i] && a->words[i]->rank != b->words[i]->rank)
			return COMPARE(a->words[i]->rank, b->words[i]->rank);
	return 0;
}

static int print_ranked(struct ranked_line *lines, size_t count, struct output *output)
{
	sort_array(lines, count, sizeof(*lines), compare_lines);
	for (size_t i = 0; i < count; i++) {
		if (i + 1 < count && !compare_lines(&lines[i], &lines[i + 1])) {
			lines[i + 1].weight += lines[i].weight;
			continue;
		}
		for (size_t k = 0; k < lines[i].length; k++)
			buffer_add(&output->pending,
			           bytes_at(lines[i].words[k]->text, lines[i].words[k]->size));
		buffer_add_char(&output->pending, ' ');
		text_add_decimal(&output->pending, lines[i].weight);
		buffer_add_char(&output->pending, '\n');
		if (output_spill(output))
			return -1;
	}
	return 0;
}

int print_folded_lines(const struct stacks *stacks, const struct folded_line *lines, size_t count,
                       struct output *output)
{
	struct words words = { .stacks = stacks };
	struct ranked_line *ranked = alloc_resize(NULL, count, sizeof(*ranked));
	const struct word **all_words;
	const struct word **next;
	size_t total = count;
	int status;

	words.all = alloc_zeroed(stacks->name_count + 2 * stacks->frame_count, sizeof(*words.all));
	for (size_t i = 0; i < count; i++)
		total += lines[i].stack->depth;
	next = all_words = alloc_resize(NULL, total, sizeof(void *));
	for (size_t i = 0; i < count; i++) {
		const struct stack *stack = lines[i].stack;

		ranked[i] = (struct ranked_line){ next, 1 + (size_t)stack->depth, lines[i].weight };
		*next++ = head_word(&words, lines[i].head);
		for (size_t k = stack->depth; k--;)
			*next++ = frame_word(&words, stack->frames[k], !k);
	}
	rank_words(&words);
	status = print_ranked(ranked, count, output);
	for (size_t i = 0; i < words.used_count; i++)
		free(words.used[i]->text);
	free(words.used);
	free(words.all);
	free(all_words);
	free(ranked);
	return status;
}
