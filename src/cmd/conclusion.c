#include "cmd/conclusion.h"

#include "cmd/console.h"
#include "cmd/signals.h"
#include "stream/input_files.h"

/* Whoever closed the pipe knows of it, as does whoever pressed Ctrl-C. */
static bool ends_quietly(const struct run *run)
{
	return run->destination->consumer_left || stop_reached(run->input.stop, STOP_WORKING);
}

static bool report_damage(const struct run *run)
{
	bool damaged = false;

	for (size_t i = 0; i < run->input.count; i++) {
		const char *damage = input_damage(&run->input, i);

		if (damage && !ends_quietly(run))
			console_say(damage);
		damaged |= damage != NULL;
	}
	return damaged;
}

/* Only when the consumer has every lent page does an unchanged input prove that they were right. */
static int check_input(struct run *run)
{
	if (output_settle(run->destination, run->input.stop) || input_check_unchanged(&run->input))
		return -1;
	return output_is_file(run->destination)
	               ? input_check_replaceable(&run->input, run->destination->file.target)
	               : 0;
}

static enum ending judge(struct run *run, int status)
{
	bool damaged = report_damage(run);
	enum ending ending = status ? ENDING_FAILED : ENDING_EARLY;

	if (!status && damaged)
		return ENDING_EARLY;
	if (!status && !check_input(run))
		return ENDING_WELL;
	if (!ends_quietly(run))
		console_say(error_message());
	return ending;
}

static int close_text(struct run *run, enum ending ending)
{
	if (ending == ENDING_WELL)
		return output_close(run->destination, CONTENTS_WHOLE);
	return output_close(run->destination,
	                    output_size(run->destination) ? CONTENTS_SHORT : CONTENTS_WORTHLESS);
}

int conclude(const struct tool *tool, struct run *run, int status)
{
	enum ending ending = judge(run, status);

	console_end_progress();
	if (tool->writes_pieces)
		return tool->conclude(run, ending);
	/* A file must not be left half replaced. Writing to one ends without anybody's help. */
	if (output_is_file(run->destination))
		signals_hold();
	if (tool->prints_text ? close_text(run, ending) : sink_close(&run->sink, ending)) {
		if (!run->destination->consumer_left)
			console_say(error_message());
		ending = ENDING_FAILED;
	}
	signals_guard(NULL);
	signals_release();
	if (tool->conclude)
		return tool->conclude(run, ending);
	return ending == ENDING_WELL ? 0 : STATUS_FAILED;
}
