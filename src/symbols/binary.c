#include "symbols/binary.h"

#include "symbols/debug_search.h"

const struct elf_file *binary_debug_file(struct binary *binary)
{
	if (!binary->debug_searched && binary->file.elf)
		search_debug_file(binary->search, binary->path, &binary->file, &binary->debug);
	binary->debug_searched = true;
	return binary->debug.elf ? &binary->debug : NULL;
}
