#include "symbols/packed_elf.h"

#include "base/file.h"
#include "base/memory.h"
#include "symbols/opening.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

/* The largest modules, graphics drivers with their debug information, are half of this. */
#define UNPACKED_MAX (2048 * MIB)

/* libdw takes only a descriptor, and maps it. So it gets a copy that nobody can truncate. */
static bool unpack_with_libdw(struct elf_file *file, struct bytes packed)
{
	int fd = memfd_create("packed", MFD_CLOEXEC);
	const char *contents = NULL;
	size_t size = 0;
	Elf *elf = NULL;

	if (fd >= 0 && !write_fully_at(fd, packed, 0)) {
		errno = 0;
		elf_version(EV_CURRENT);
		elf = dwelf_elf_begin(fd);
	}
	if (elf && elf_kind(elf) == ELF_K_ELF)
		contents = elf_rawfile(elf, &size);
	if (contents)
		elf_file_open_copy(file, bytes_at(contents, size));
	else
		stop_if_short_of_resources();
	elf_end(elf);
	if (fd >= 0)
		close(fd);
	return file->elf;
}

/* Distributions build libdw without zstd. */
static bool unpack_zstd(struct elf_file *file, struct bytes packed)
{
	ZSTD_DCtx *context = ZSTD_createDCtx();
	ZSTD_inBuffer in = { packed.data, packed.size, 0 };
	struct buffer contents = { 0 };
	size_t left = 1;
	bool moved = true;

	if (!context)
		out_of_memory();
	while (left && !ZSTD_isError(left) && moved && contents.size < UNPACKED_MAX) {
		ZSTD_outBuffer out = { buffer_room(&contents, MIB), MIB, 0 };

		left = ZSTD_decompressStream(context, &out, &in);
		contents.size += out.pos;
		moved = out.pos || in.pos < in.size;
	}
	if (!left)
		elf_file_open_copy(file, buffer_bytes(&contents));
	buffer_free(&contents);
	ZSTD_freeDCtx(context);
	return file->elf;
}

static const struct packing {
	const char *magic;
	bool (*unpack)(struct elf_file *file, struct bytes packed);
} packings[] = {
	{ "\xfd"
	  "7zXZ",
	  unpack_with_libdw },
	{ "\x1f\x8b", unpack_with_libdw },
	{ "\x28\xb5\x2f\xfd", unpack_zstd },
};

bool packed_elf_open(struct elf_file *file, const char *path)
{
	elf_file_open(file, path);
	for (size_t i = 0; i < COUNT_OF(packings) && !file->elf; i++) {
		struct file_image *image =
			file_image_open(path, bytes_of_string(packings[i].magic));

		if (image && packings[i].unpack(file, file_image_read(image, 0, UINT64_MAX))) {
			file->path = copy_string(path);
			file->image->status = image->status;
		}
		file_image_free(image);
	}
	return file->elf;
}

bool packed_elf_open_embedded(struct elf_file *file, const struct elf_file *outer)
{
	struct bytes packed = elf_file_named_bytes(outer, ".gnu_debugdata");

	return packed.size && unpack_with_libdw(file, packed);
}
