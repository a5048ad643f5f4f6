#include "profile/stacks.h"

#include "base/memory.h"
#include "base/text.h"
#include "symbols/demangle.h"

#include <fnmatch.h>

const struct name *stacks_intern_name(struct stacks *stacks, const char *text)
{
	struct name *name = table_obtain(&stacks->name_table, bytes_of_string(text), sizeof(*name));

	if (!name->text) {
		*name = (struct name){ (uint32_t)stacks->name_count,
			               (const char *)table_key(name).data };
		*APPEND(stacks->names, stacks->name_count) = name;
	}
	return name;
}

static const char *short_name(struct stacks *stacks, const char *name)
{
	stacks->text.size = 0;
	add_short_name(&stacks->text, name);
	return buffer_string(&stacks->text);
}

static struct recent_function *intern_function(struct stacks *stacks,
                                               const struct function *function)
{
	struct recent_function *recent =
		&stacks->recent_functions[hash_word(function->identity) % RECENT_FUNCTIONS];

	if (recent->identity != function->identity)
		*recent = (struct recent_function){
			.identity = function->identity,
			.name = stacks_intern_name(stacks,
			                           stacks->options.short_names
			                                   ? short_name(stacks, function->name)
			                                   : function->name),
		};
	return recent;
}

static const struct module *intern_module(struct stacks *stacks, const struct mapped_file *file)
{
	struct build_id id = file->binary && file->binary->file.elf ? file->binary->file.build_id
	                                                            : mapped_file_build_id(file);
	const struct name *path = stacks_intern_name(stacks, file->path);
	const uint64_t key[] = { path->id, file->kind, hash_bytes(build_id_bytes(&id)) };
	struct module *module = table_obtain(&stacks->module_table, BYTES_OF(key), sizeof(*module));

	if (!module->path) {
		*module = (struct module){ (uint32_t)stacks->module_count,
			                   file->kind,
			                   path,
			                   stacks_intern_name(stacks, file->short_name),
			                   id,
			                   .missing =
			                           !file->binary && file->kind < MAPPED_GENERATED };
		*APPEND(stacks->modules, stacks->module_count) = module;
	}
	return module;
}

static const struct module *module_of(struct stacks *stacks, const struct mapped_file *file)
{
	size_t slot = file->serial % RECENT_MODULES;

	if (!stacks->recent_modules[slot].module ||
	    stacks->recent_modules[slot].serial != file->serial) {
		stacks->recent_modules[slot].serial = file->serial;
		stacks->recent_modules[slot].module = intern_module(stacks, file);
	}
	return stacks->recent_modules[slot].module;
}

static uint32_t intern_frame(struct stacks *stacks, struct frame frame)
{
	const uint64_t key[] = {
		(uintptr_t)frame.function,
		(uintptr_t)frame.module,
		frame.in_kernel + 2u * frame.inlined,
		frame.offset,
		(uintptr_t)frame.linkage_name,
		(uintptr_t)frame.file,
		(uint64_t)frame.line << 32 | frame.first_line,
	};

	frame.id = id_table_obtain(&stacks->frame_ids, BYTES_OF(key));
	if (frame.id == stacks->frame_count)
		*APPEND(stacks->frames, stacks->frame_count) = copy_bytes(&frame, sizeof(frame));
	return frame.id;
}

bool is_root_name(const char *root, const char *name, struct buffer *scratch)
{
	if (!strcmp(root, name) || !fnmatch(root, name, FNM_NOESCAPE))
		return true;
	scratch->size = 0;
	add_short_name(scratch, name);
	return !strcmp(root, buffer_string(scratch));
}

static bool is_root(struct stacks *stacks, const struct frame *frame)
{
	return frame->function &&
	       is_root_name(stacks->options.root, frame->function->text, &stacks->text);
}

static const struct nest *intern_nest(struct stacks *stacks, struct bytes frames);

static const struct nest *part_from_root(struct stacks *stacks, const struct nest *nest)
{
	size_t depth = nest->depth;
	const struct nest *part;
	struct frame root;
	uint32_t *frames;

	while (depth && !is_root(stacks, stacks->frames[nest->frames[depth - 1]]))
		depth--;
	if (!depth || depth == nest->depth)
		return depth ? nest : NULL;
	root = *stacks->frames[nest->frames[depth - 1]];
	root.inlined = false;
	frames = copy_bytes(nest->frames, depth * sizeof(*frames));
	frames[depth - 1] = intern_frame(stacks, root);
	part = intern_nest(stacks, bytes_at(frames, depth * sizeof(*frames)));
	free(frames);
	return part;
}

static const struct nest *intern_nest(struct stacks *stacks, struct bytes frames)
{
	uint32_t id = id_table_obtain(&stacks->nest_ids, frames);
	struct nest *nest;

	if (id < stacks->nest_count)
		return stacks->nests[id];
	nest = alloc_resize(NULL, 1, sizeof(*nest) + frames.size);
	*nest = (struct nest){ id, (uint32_t)(frames.size / sizeof(uint32_t)),
		               memcpy(nest + 1, frames.data, frames.size), NULL };
	*APPEND(stacks->nests, stacks->nest_count) = nest;
	nest->from_root = stacks->options.root ? part_from_root(stacks, nest) : NULL;
	return nest;
}

static void add_address(struct stacks *stacks, struct frame *frame, const struct place *place,
                        const struct source_function *source)
{
	if (stacks->detail == FRAMES_BY_ADDRESS)
		frame->offset = place->offset;
	if (!source)
		return;
	if (source->linkage_name)
		frame->linkage_name = stacks_intern_name(stacks, source->linkage_name);
	if (source->file)
		frame->file = stacks_intern_name(stacks, source->file);
	frame->line = source->line;
	frame->first_line = source->first_line;
}

/* One of a place's frames. `source` may be NULL. */
static uint32_t frame_at(struct stacks *stacks, const struct place *place,
                         const struct function *function, const struct source_function *source)
{
	struct recent_function *recent =
		function->name != unknown_name ? intern_function(stacks, function) : NULL;
	struct frame frame = {
		.function = recent ? recent->name : NULL,
		.in_kernel = place->file && mapped_in_kernel(place->file->kind),
		.inlined = function != &place->function,
	};
	bool is_placed =
		stacks->detail == FRAMES_BY_ADDRESS || (stacks->detail == FRAMES_BY_LINE && source);

	if (place->file && (!recent || stacks->detail != FRAMES_BY_FUNCTION))
		frame.module = module_of(stacks, place->file);
	if (is_placed)
		add_address(stacks, &frame, place, source);
	if (!recent || is_placed)
		return intern_frame(stacks, frame);
	/* An identity is of one binary, and of either a symbol or an inlined function. */
	if (!recent->frame || recent->frame->module != frame.module) {
		uint32_t id = intern_frame(stacks, frame);

		recent->frame = stacks->frames[id];
	}
	return recent->frame->id;
}

uint32_t stacks_nest_at(struct stacks *stacks, struct places *places, struct place *place)
{
	const struct sources *sources = place_frames(places, place);
	const struct source_function *source = sources ? sources->all : NULL;
	struct buffer *frames = &stacks->nest_key;

	frames->size = 0;
	for (; sources && source < sources->all + sources->inlined_count; source++)
		buffer_add_u32(frames, frame_at(stacks, place, &source->function, source));
	buffer_add_u32(frames, frame_at(stacks, place, place_function(places, place), source));
	return intern_nest(stacks, buffer_bytes(frames))->id;
}

uint32_t stacks_named_nest(struct stacks *stacks, const char *name)
{
	uint32_t frame = intern_frame(
		stacks, (struct frame){ .function = stacks_intern_name(stacks, name) });

	return intern_nest(stacks, BYTES_OF(frame))->id;
}

const struct stack *stacks_add(struct stacks *stacks, const uint32_t *nests, size_t count)
{
	struct stack *stack;
	uint32_t *frames;
	size_t depth = 0;

	for (size_t i = 0; i < count; i++)
		depth += stacks->nests[nests[i]]->depth;
	stack = alloc_resize(NULL, 1, sizeof(*stack) + depth * sizeof(*frames));
	frames = (uint32_t *)(stack + 1);
	*stack = (struct stack){ (uint32_t)stacks->count, (uint32_t)depth, frames };
	for (size_t i = 0; i < count; i++) {
		const struct nest *nest = stacks->nests[nests[i]];

		for (size_t k = 0; k < nest->depth; k++)
			*frames++ = nest->frames[k];
	}
	return *APPEND(stacks->all, stacks->count) = stack;
}

void stacks_free(struct stacks *stacks)
{
	table_clear(&stacks->name_table, NULL);
	table_clear(&stacks->module_table, NULL);
	id_table_free(&stacks->frame_ids);
	id_table_free(&stacks->nest_ids);
	for (size_t id = 0; id < stacks->frame_count; id++)
		free((void *)stacks->frames[id]);
	for (size_t id = 0; id < stacks->nest_count; id++)
		free((void *)stacks->nests[id]);
	for (size_t id = 0; id < stacks->count; id++)
		free((void *)stacks->all[id]);
	free(stacks->names);
	free(stacks->modules);
	free(stacks->frames);
	free(stacks->nests);
	free(stacks->all);
	buffer_free(&stacks->nest_key);
	buffer_free(&stacks->text);
}

void frame_add_label(const struct frame *frame, struct buffer *text)
{
	const char *module = frame->module ? frame->module->short_name->text : unknown_name;

	if (frame->function)
		buffer_add_string(text, frame->function->text);
	else
		buffer_printf(text, *module == '[' ? "%s" : "[%s]", module);
}

void add_folded_name(struct buffer *text, struct bytes name)
{
	size_t start = text->size;

	if (!name.size)
		return;
	text_add_escaped(text, name, "");
	for (uint8_t *at = text->data + start;
	     (at = memchr(at, ';', (size_t)(text->data + text->size - at)));)
		*at = ':';
}
