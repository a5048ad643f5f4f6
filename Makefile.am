AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src \
	$(ZSTD_CFLAGS) $(ZLIB_CFLAGS) $(DEFLATE_CFLAGS) $(ELF_CFLAGS) $(DW_CFLAGS)
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wconversion
ARFLAGS = cr

# Each tool loads only the libraries that it uses, which is most of its start-up time.
AM_LDFLAGS = -Wl,--as-needed
LDADD = libcmd.a libperfpipe.a $(ZSTD_LIBS) $(DW_LIBS) $(ELF_LIBS) $(ZLIB_LIBS) $(DEFLATE_LIBS) -liberty -lm

bin_PROGRAMS = perf-annotate-names perf-cat perf-compare perf-dump perf-export perf-filter \
	perf-fold perf-scrub perf-split perf-synth-clock perf-synth-round perf-synth-wait \
	perf-unwind

perf_annotate_names_SOURCES = src/cmd/perf-annotate-names.c
perf_cat_SOURCES = src/cmd/perf-cat.c
perf_compare_SOURCES = src/cmd/perf-compare.c
perf_dump_SOURCES = src/cmd/perf-dump.c
perf_export_SOURCES = src/cmd/perf-export.c
perf_filter_SOURCES = src/cmd/perf-filter.c
perf_fold_SOURCES = src/cmd/perf-fold.c
perf_scrub_SOURCES = src/cmd/perf-scrub.c
perf_split_SOURCES = src/cmd/perf-split.c
perf_synth_clock_SOURCES = src/cmd/perf-synth-clock.c
perf_synth_round_SOURCES = src/cmd/perf-synth-round.c
perf_synth_wait_SOURCES = src/cmd/perf-synth-wait.c
perf_unwind_SOURCES = src/cmd/perf-unwind.c

noinst_LIBRARIES = libperfpipe.a libcmd.a
include src/Makemodule.am

dist_man_MANS = \
	man/perf-annotate-names.1 \
	man/perf-cat.1 \
	man/perf-compare.1 \
	man/perf-dump.1 \
	man/perf-export.1 \
	man/perf-filter.1 \
	man/perf-fold.1 \
	man/perf-scrub.1 \
	man/perf-split.1 \
	man/perf-synth-clock.1 \
	man/perf-synth-round.1 \
	man/perf-synth-wait.1 \
	man/perf-unwind.1 \
	man/perfpipe-fields.7 \
	man/perfpipe-recipes.7 \
	man/perfpipe-symbols.7 \
	man/perfpipe.7

# Built by tools/fuzz, with clang.
EXTRA_PROGRAMS = fuzz-dwarf fuzz-expression fuzz-features fuzz-folded fuzz-merge fuzz-reader \
	fuzz-symbols fuzz-unwind
FUZZ_HARNESS = tests/fuzz/harness.c tests/fuzz/harness.h
fuzz_dwarf_SOURCES = tests/fuzz/dwarf.c $(FUZZ_HARNESS)
fuzz_dwarf_LDFLAGS = -fsanitize=fuzzer
fuzz_expression_SOURCES = tests/fuzz/expression.c $(FUZZ_HARNESS)
fuzz_expression_LDFLAGS = -fsanitize=fuzzer
fuzz_features_SOURCES = tests/fuzz/features.c $(FUZZ_HARNESS)
fuzz_features_LDFLAGS = -fsanitize=fuzzer
fuzz_folded_SOURCES = tests/fuzz/folded.c $(FUZZ_HARNESS)
fuzz_folded_LDFLAGS = -fsanitize=fuzzer
fuzz_merge_SOURCES = tests/fuzz/merge.c $(FUZZ_HARNESS)
fuzz_merge_LDFLAGS = -fsanitize=fuzzer
fuzz_reader_SOURCES = tests/fuzz/reader.c $(FUZZ_HARNESS)
fuzz_reader_LDFLAGS = -fsanitize=fuzzer
fuzz_symbols_SOURCES = tests/fuzz/symbols.c $(FUZZ_HARNESS)
fuzz_symbols_LDFLAGS = -fsanitize=fuzzer
fuzz_unwind_SOURCES = tests/fuzz/unwind.c $(FUZZ_HARNESS)
fuzz_unwind_LDFLAGS = -fsanitize=fuzzer

EXTRA_DIST = COPYING NEWS README src/README completion tests tools

dist-hook:
	find $(distdir)/tests -name __pycache__ -prune -exec rm -rf {} +
	find $(distdir)/tests \( -name .deps -o -name .dirstamp -o -name '*.o' -o -name '*.log' -o -name '*.trs' \) -prune -exec rm -rf {} +

if INSTALL_COMPLETIONS
install-data-local:
	$(MKDIR_P) "$(DESTDIR)$(completiondir)"
	for tool in $(bin_PROGRAMS); do \
		$(INSTALL_DATA) $(srcdir)/completion/perfpipe.bash "$(DESTDIR)$(completiondir)/$$tool" || exit; \
	done

uninstall-local:
	for tool in $(bin_PROGRAMS); do rm -f "$(DESTDIR)$(completiondir)/$$tool"; done
endif

include tests/Makemodule.am
TEST_EXTENSIONS = .bats
AM_TESTS_ENVIRONMENT = $(NEED_BATS); PATH="$(abs_builddir):$$PATH"; export PATH;
BATS_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
BATS_LOG_COMPILER = bats
AM_BATS_LOG_FLAGS = --tap

NEED_BATS = command -v bats >/dev/null || \
	{ echo "the tests need the packages bats, bats-assert and bats-support" >&2; exit 1; }

installcheck-local:
	@$(NEED_BATS)
	PATH="$(bindir):$$PATH" MANPATH="$(mandir)" COMPLETIONS="$(completiondir)" bats $(srcdir)/tests/installed
