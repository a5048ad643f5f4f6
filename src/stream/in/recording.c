#include "stream/in/recording.h"

#include "base/memory.h"
#include "stream/off_cpu.h"
#include "stream/order.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

struct part {
	struct source source;
	struct reader *reader;
};

/* Stands before a directory's `data`, whose preamble says whether there are parts. */
struct gate {
	struct stage stage;
	struct recording *recording;
};

bool is_directory_part(const char *name)
{
	size_t stem = strlen("data.");

	return starts_with(name, "data.") && name[stem] &&
	       !name[stem + strspn(name + stem, "0123456789")];
}

static int is_part(const struct dirent *entry)
{
	return is_directory_part(entry->d_name);
}

static int open_part(struct recording *recording, const char *name)
{
	char *path = format_string("%s/%s", recording->directory, name);
	struct source *source = &APPEND(recording->parts, recording->part_count)->source;
	int status = source_open(source, path);

	source->block_size = SOURCE_SMALL_BLOCK_SIZE;
	if (!status && !source->regular)
		status = fail("%s: not a regular file", path);
	free(path);
	return status;
}

static int open_parts(struct recording *recording)
{
	struct dirent **entries;
	int count = scandir(recording->directory, &entries, is_part, versionsort);
	int status = 0;

	if (count < 0)
		return fail("%s: %s", recording->directory, strerror(errno));
	for (int i = 0; i < count; i++) {
		status = status ? status : open_part(recording, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return status;
}

static int gate_describe(struct stage *stage, const struct preamble *before)
{
	struct recording *recording = ((struct gate *)stage)->recording;

	if (before && recording->order)
		return fail("%s: a directory's events cannot be described late",
		            recording->directory);
	if (!before && recording->directory && open_parts(recording))
		return -1;
	if (!recording->part_count && stage->in->origin.directory)
		return fail("%s: its samples are in the data.N files of a `perf record --threads` "
		            "directory; name that directory as the input",
		            recording->source.name);
	if (!before && packs_off_cpu_samples(stage->in))
		recording->to = recording->unpacker = off_cpu_unpacker_new(recording->to);
	stage->next = recording->to;
	if (!recording->part_count)
		return stage_describe(stage->next, stage->in);

	recording->order = order_new_with_lanes(recording->part_count + 1, recording->to);
	stage->next = order_lane(recording->order, 0);
	for (size_t i = 0; i < recording->part_count; i++) {
		struct part *part = &recording->parts[i];

		part->reader = reader_new_bare(&part->source, recording->options, stage->in,
		                               order_lane(recording->order, i + 1));
	}
	return stage_describe(recording->order, stage->in);
}

int recording_open(struct recording *recording, const char *path, struct reader_options options)
{
	struct stat status;
	char *data;
	int failed;

	*recording = (struct recording){ .options = options };
	if (strcmp(path, "-") == 0 || stat(path, &status) || !S_ISDIR(status.st_mode))
		return source_open(&recording->source, path);
	recording->directory = copy_string(path);
	data = format_string("%s/data", path);
	failed = source_open(&recording->source, data);
	if (failed && errno == ENOENT)
		error_set("%s: not a perf recording: it is a directory with no file named data",
		          path);
	free(data);
	return failed;
}

void recording_start(struct recording *recording, struct stage *to)
{
	static const struct stage_ops ops = { .describe = gate_describe };
	struct gate *gate = stage_new(&ops, sizeof(*gate), NULL);

	gate->recording = recording;
	recording->gate = &gate->stage;
	recording->to = to;
	recording->reader = reader_new(&recording->source, recording->options, recording->gate);
}

void recording_stop(struct recording *recording)
{
	for (size_t i = 0; i < recording->part_count; i++) {
		reader_free(recording->parts[i].reader);
		source_close(&recording->parts[i].source);
	}
	free(recording->parts);
	recording->parts = NULL;
	recording->part_count = 0;
	stage_free(recording->gate);
	stage_free(recording->order);
	stage_free(recording->unpacker);
	recording->gate = recording->order = recording->unpacker = NULL;
	reader_free(recording->reader);
	recording->reader = NULL;
}

void recording_close(struct recording *recording)
{
	recording_stop(recording);
	source_close(&recording->source);
	free(recording->directory);
}

int recording_step(struct recording *recording)
{
	size_t lane = 0;
	int status;

	/* Each lane that ends lets out what it was holding back, and the last lets out all. */
	if (recording->order && !order_slowest_lane(recording->order, &lane))
		return 0;
	status = reader_step(lane ? recording->parts[lane - 1].reader : recording->reader);
	if (status || !recording->order)
		return status;
	return stages_finish(order_lane(recording->order, lane)) ? -1 : 1;
}

bool recording_lacks_records(const struct recording *recording)
{
	bool lacks = reader_lacks_records(recording->reader);

	for (size_t i = 0; i < recording->part_count; i++)
		lacks |= reader_lacks_records(recording->parts[i].reader);
	return lacks;
}

const char *recording_damage(const struct recording *recording)
{
	const char *damage = reader_damage(recording->reader);

	for (size_t i = 0; i < recording->part_count && !damage; i++)
		damage = reader_damage(recording->parts[i].reader);
	return damage;
}

void recording_progress(const struct recording *recording, uint64_t *done, uint64_t *size)
{
	*done = recording->source.offset;
	*size = recording->source.file_size;
	for (size_t i = 0; i < recording->part_count; i++) {
		*done += recording->parts[i].source.offset;
		*size += recording->parts[i].source.file_size;
	}
}
