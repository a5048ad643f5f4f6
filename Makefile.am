AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src \
	$(ZSTD_CFLAGS) $(ZLIB_CFLAGS) $(ELF_CFLAGS) $(DW_CFLAGS)
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wconversion
ARFLAGS = cr

# Each tool loads only the libraries that it uses, which is most of its start-up time.
AM_LDFLAGS = -Wl,--as-needed
LDADD = libperfpipe.a $(ZSTD_LIBS) $(DW_LIBS) $(ELF_LIBS) $(ZLIB_LIBS) -liberty

bin_PROGRAMS = perf-annotate-names perf-cat perf-dump perf-filter perf-fold \
	perf-synth-clock perf-synth-round perf-unwind

perf_annotate_names_SOURCES = src/cmd/perf-annotate-names.c
perf_cat_SOURCES = src/cmd/perf-cat.c
perf_dump_SOURCES = src/cmd/perf-dump.c
perf_filter_SOURCES = src/cmd/perf-filter.c
perf_fold_SOURCES = src/cmd/perf-fold.c
perf_synth_clock_SOURCES = src/cmd/perf-synth-clock.c
perf_synth_round_SOURCES = src/cmd/perf-synth-round.c
perf_unwind_SOURCES = src/cmd/perf-unwind.c

noinst_LIBRARIES = libperfpipe.a
libperfpipe_a_SOURCES = \
	src/base/buffer.c src/base/buffer.h \
	src/base/bytes.h \
	src/base/date.c src/base/date.h \
	src/base/error.c src/base/error.h \
	src/base/file.c src/base/file.h \
	src/base/memory.c src/base/memory.h \
	src/base/parse.c src/base/parse.h \
	src/base/table.c src/base/table.h \
	src/base/text.c src/base/text.h \
	src/cmd/console.c src/cmd/console.h \
	src/cmd/options.c src/cmd/options.h \
	src/cmd/signals.c src/cmd/signals.h \
	src/cmd/tool.c src/cmd/tool.h \
	src/format/attr.h \
	src/format/bodies.c src/format/bodies.h \
	src/format/event_name.c src/format/event_name.h \
	src/format/feature.c src/format/feature.h \
	src/format/header.h \
	src/format/layout.c src/format/layout.h \
	src/format/reading.h \
	src/format/record.h \
	src/format/sample.c src/format/sample.h \
	src/format/stat.c src/format/stat.h \
	src/format/swap.c src/format/swap.h \
	src/format/tracepoint.c src/format/tracepoint.h \
	src/format/tracing.c src/format/tracing.h \
	src/machine/binaries.c src/machine/binaries.h \
	src/machine/clock.c src/machine/clock.h \
	src/machine/counters.c src/machine/counters.h \
	src/machine/elf_file.c src/machine/elf_file.h \
	src/machine/exits.h \
	src/machine/frames.c src/machine/frames.h \
	src/machine/machine.c src/machine/machine.h \
	src/machine/maps.c src/machine/maps.h \
	src/machine/search.c \
	src/machine/symbolize.c \
	src/machine/symbols.c src/machine/symbols.h \
	src/machine/threads.c src/machine/threads.h \
	src/machine/unwind/architecture.c src/machine/unwind/architecture.h \
	src/machine/unwind/expression.c src/machine/unwind/expression.h \
	src/machine/unwind/rules.c src/machine/unwind/rules.h \
	src/machine/unwind/unwind.c src/machine/unwind/unwind.h \
	src/query/batch.c src/query/batch.h \
	src/query/column.c \
	src/query/evaluate.c \
	src/query/event_pattern.c src/query/event_pattern.h \
	src/query/expression.c src/query/expression.h \
	src/query/field.c src/query/field.h \
	src/query/parser.c \
	src/query/request.c src/query/request.h \
	src/query/set.c src/query/set.h \
	src/query/state.c src/query/state.h \
	src/query/time_spans.c src/query/time_spans.h \
	src/report/busiest.c src/report/busiest.h \
	src/report/checker.c \
	src/report/folder.c \
	src/report/ipc.h \
	src/report/printer.c src/report/printer.h \
	src/report/record_list.c \
	src/report/report.c src/report/report.h \
	src/report/row_list.c \
	src/report/summary.c \
	src/report/timeline.c src/report/timeline.h \
	src/rewrite/build_id_adder.c \
	src/rewrite/clock_stamper.c src/rewrite/clock_stamper.h \
	src/rewrite/clock_watcher.c \
	src/rewrite/compat.c src/rewrite/compat.h \
	src/rewrite/count_selector.c \
	src/rewrite/event_dropper.c src/rewrite/event_dropper.h \
	src/rewrite/event_namer.c \
	src/rewrite/filter.h \
	src/rewrite/id_folder.c \
	src/rewrite/intervals.c src/rewrite/intervals.h \
	src/rewrite/liveness.c \
	src/rewrite/name_rules.c \
	src/rewrite/names.h \
	src/rewrite/prepare.c src/rewrite/prepare.h \
	src/rewrite/rebinner.c \
	src/rewrite/record_dropper.c \
	src/rewrite/relabeler.c \
	src/rewrite/round_maker.c \
	src/rewrite/sample_selector.c \
	src/rewrite/stat_only.c \
	src/rewrite/stat_rounds.h \
	src/rewrite/stripper.c \
	src/rewrite/undefer.c src/rewrite/undefer.h \
	src/rewrite/unwinder.c src/rewrite/unwinder.h \
	src/stream/descriptors.c src/stream/descriptors.h \
	src/stream/in/collect.c \
	src/stream/in/echo.c src/stream/in/echo.h \
	src/stream/in/file_header.c \
	src/stream/in/header.c \
	src/stream/in/inflate.c \
	src/stream/in/internal.h \
	src/stream/in/reader.c src/stream/in/reader.h \
	src/stream/in/recording.c src/stream/in/recording.h \
	src/stream/in/salvage.c \
	src/stream/in/source.c src/stream/in/source.h \
	src/stream/in/survey.c src/stream/in/survey.h \
	src/stream/in/vet.c \
	src/stream/input.c src/stream/input.h \
	src/stream/locate.c src/stream/locate.h \
	src/stream/merge/boots.c \
	src/stream/merge/counts.c \
	src/stream/merge/events.c \
	src/stream/merge/internal.h \
	src/stream/merge/kernel.c \
	src/stream/merge/merge.c src/stream/merge/merge.h \
	src/stream/merge/refusals.c \
	src/stream/order.c src/stream/order.h \
	src/stream/out/encoder.c src/stream/out/encoder.h \
	src/stream/out/file_writer.c \
	src/stream/out/output.c src/stream/out/output.h \
	src/stream/out/pipe_writer.c \
	src/stream/out/writer.h \
	src/stream/preamble.c src/stream/preamble.h \
	src/stream/rounds.h \
	src/stream/segments.c src/stream/segments.h \
	src/stream/sorter.c src/stream/sorter.h \
	src/stream/stage.c src/stream/stage.h \
	src/stream/tracepoints.c src/stream/tracepoints.h \
	src/stream/translate.c src/stream/translate.h

dist_man_MANS = \
	man/perf-annotate-names.1 \
	man/perf-cat.1 \
	man/perf-dump.1 \
	man/perf-filter.1 \
	man/perf-fold.1 \
	man/perf-synth-clock.1 \
	man/perf-synth-round.1 \
	man/perf-unwind.1 \
	man/perfpipe.7

# Built by tools/fuzz, with clang.
EXTRA_PROGRAMS = fuzz-expression fuzz-features fuzz-merge fuzz-reader fuzz-unwind
FUZZ_HARNESS = tests/fuzz/harness.c tests/fuzz/harness.h
fuzz_expression_SOURCES = tests/fuzz/expression.c $(FUZZ_HARNESS)
fuzz_expression_LDFLAGS = -fsanitize=fuzzer
fuzz_features_SOURCES = tests/fuzz/features.c $(FUZZ_HARNESS)
fuzz_features_LDFLAGS = -fsanitize=fuzzer
fuzz_merge_SOURCES = tests/fuzz/merge.c $(FUZZ_HARNESS)
fuzz_merge_LDFLAGS = -fsanitize=fuzzer
fuzz_reader_SOURCES = tests/fuzz/reader.c $(FUZZ_HARNESS)
fuzz_reader_LDFLAGS = -fsanitize=fuzzer
fuzz_unwind_SOURCES = tests/fuzz/unwind.c $(FUZZ_HARNESS)
fuzz_unwind_LDFLAGS = -fsanitize=fuzzer

EXTRA_DIST = COPYING NEWS README src/README completion tests tools

dist-hook:
	find $(distdir)/tests -name __pycache__ -prune -exec rm -rf {} +
	find $(distdir)/tests \( -name .deps -o -name .dirstamp -o -name '*.o' \) -prune -exec rm -rf {} +

install-data-local:
	$(MKDIR_P) "$(DESTDIR)$(completiondir)"
	for tool in $(bin_PROGRAMS); do \
		$(INSTALL_DATA) $(srcdir)/completion/perfpipe.bash "$(DESTDIR)$(completiondir)/$$tool" || exit; \
	done

uninstall-local:
	for tool in $(bin_PROGRAMS); do rm -f "$(DESTDIR)$(completiondir)/$$tool"; done

NEED_BATS = command -v bats >/dev/null || \
	{ echo "the tests need the packages bats, bats-assert and bats-support" >&2; exit 1; }

check-local: $(bin_PROGRAMS)
	@$(NEED_BATS)
	PATH="$(abs_builddir):$$PATH" bats $(srcdir)/tests

installcheck-local:
	@$(NEED_BATS)
	PATH="$(bindir):$$PATH" MANPATH="$(mandir)" COMPLETIONS="$(completiondir)" bats $(srcdir)/tests/installed
