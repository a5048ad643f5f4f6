/* What the fuzz targets share: bytes as files, and chains run over them. */
#pragma once

#include "base/memory.h"
#include "stream/input.h"
#include "stream/out/output.h"

#define REQUIRE(condition) ((condition) ? (void)0 : requirement_failed(#condition))

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

_Noreturn void requirement_failed(const char *what);

struct memory_file {
	int fd;
	char path[32];
};

struct memory_file memory_file_new(struct bytes contents);

/* An output that writes to the file, which it closes when freed. */
struct output memory_file_output(const struct memory_file *file);

enum outcome { RAN_CLEAN, RAN_TO_DAMAGE, REFUSED };

/* Frees the stages. REFUSED also stands for input in which no event was described. */
enum outcome run_chain(const struct memory_file *files, size_t count, struct reader_options options,
                       struct stage *stages);

/* Runs `front`, if any, into a writer, and requires that what it wrote reads without damage. */
void require_valid_output(const struct memory_file *files, size_t count,
                          struct reader_options options, struct stage *(*front)(struct stage *next),
                          bool as_file);
