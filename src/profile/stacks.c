#include "profile/stacks.h"

#include "base/memory.h"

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

/* A C++ name may be thousands of bytes long, so it is not hashed again for each of its addresses.
 */
static const struct name *intern_function(struct stacks *stacks, const struct function *function)
{
	size_t slot = hash_word(function->identity) % RECENT_NAMES;

	if (stacks->recent_functions[slot].identity != function->identity) {
		stacks->recent_functions[slot].identity = function->identity;
		stacks->recent_functions[slot].name = stacks_intern_name(stacks, function->name);
	}
	return stacks->recent_functions[slot].name;
}

static const struct module *intern_module(struct stacks *stacks, const struct mapped_file *file)
{
	struct build_id id = file->binary && file->binary->file.elf ? file->binary->file.build_id
	                                                            : mapped_file_build_id(file);
	const struct name *path = stacks_intern_name(stacks, file->path);
	const uint64_t key[] = { path->id, file->kind, hash_bytes(build_id_bytes(&id)) };
	struct module *module = table_obtain(&stacks->module_table, BYTES_OF(key), sizeof(*module));

	if (!module->path) {
		*module = (struct module){ (uint32_t)stacks->module_count, file->kind, path,
			                   stacks_intern_name(stacks, file->short_name), id };
		*APPEND(stacks->modules, stacks->module_count) = module;
	}
	return module;
}

static const struct frame *intern_frame(struct stacks *stacks, struct frame frame)
{
	const uint64_t key[] = { (uintptr_t)frame.function, (uintptr_t)frame.module, frame.offset,
		                 frame.in_kernel };
	struct frame *interned = table_obtain(&stacks->frame_table, BYTES_OF(key), sizeof(frame));

	if (table_count(&stacks->frame_table) > stacks->frame_count) {
		*interned = frame;
		interned->id = (uint32_t)stacks->frame_count;
		*APPEND(stacks->frames, stacks->frame_count) = interned;
	}
	return interned;
}

static const struct frame *frame_at(struct stacks *stacks, struct places *places,
                                    struct place *place)
{
	const struct function *function = place_function(places, place);
	const struct mapped_file *file = place->file;
	struct frame frame = { .in_kernel = file && mapped_in_kernel(file->kind) };

	if (function->name != unknown_name)
		frame.function = intern_function(stacks, function);
	if (file && (!frame.function || stacks->detail == FRAMES_BY_ADDRESS))
		frame.module = intern_module(stacks, file);
	if (stacks->detail == FRAMES_BY_ADDRESS)
		frame.offset = place->offset;
	return intern_frame(stacks, frame);
}

const struct stack *stacks_intern(struct stacks *stacks, struct places *places,
                                  const struct call_stack *addresses)
{
	size_t size = addresses->count * sizeof(uint32_t);
	uint32_t *ids = (uint32_t *)buffer_room(&stacks->key, size);
	struct stack *stack;

	for (size_t i = 0; i < addresses->count; i++) {
		struct place *place =
			places_find(places, addresses->all[i].maps, addresses->all[i].address);

		if (!place->frame)
			place->frame = frame_at(stacks, places, place);
		ids[i] = place->frame->id;
	}
	stack = table_obtain(&stacks->stack_table, bytes_at(ids, size), sizeof(*stack));
	if (!stack->frames) {
		*stack = (struct stack){ (uint32_t)stacks->count, (uint32_t)addresses->count,
			                 (const uint32_t *)table_key(stack).data };
		*APPEND(stacks->all, stacks->count) = stack;
	}
	return stack;
}

void stacks_free(struct stacks *stacks)
{
	table_clear(&stacks->name_table, NULL);
	table_clear(&stacks->module_table, NULL);
	table_clear(&stacks->frame_table, NULL);
	table_clear(&stacks->stack_table, NULL);
	free(stacks->names);
	free(stacks->modules);
	free(stacks->frames);
	free(stacks->all);
	buffer_free(&stacks->key);
}

void frame_add_label(const struct frame *frame, struct buffer *text)
{
	const char *module = frame->module ? frame->module->short_name->text : unknown_name;

	if (frame->function)
		buffer_add_string(text, frame->function->text);
	else
		buffer_printf(text, *module == '[' ? "%s" : "[%s]", module);
}
