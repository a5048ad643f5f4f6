/* Two recordings, one after the other. With only one, it is merged with itself. */
#include "format/header.h"
#include "harness.h"

#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *second =
		size > 1 ? memmem(data + 1, size - 1, HEADER_MAGIC, HEADER_MAGIC_SIZE) : NULL;
	size_t first_size = second ? (size_t)(second - data) : size;
	struct memory_file files[] = {
		memory_file_new(bytes_at(data, first_size)),
		memory_file_new(bytes_from(bytes_at(data, size), second ? first_size : 0)),
	};

	require_valid_output(files, 2, (struct reader_options){ 0 }, NULL, size % 2);
	close(files[0].fd);
	close(files[1].fd);
	return 0;
}
