# shellcheck shell=bash
# bats runs this once. Starting Python is a large part of most tests, so make that quick.

setup_suite() {
	# Where python3 is a version manager's script, go straight to the interpreter.
	mkdir "$BATS_SUITE_TMPDIR/bin"
	ln -s "$(python3 -c 'import sys; print(sys.executable)')" "$BATS_SUITE_TMPDIR/bin/python3"
	PATH=$BATS_SUITE_TMPDIR/bin:$PATH
	# Compile each module once, and not into the source tree.
	unset PYTHONDONTWRITEBYTECODE
	export PYTHONPYCACHEPREFIX=$BATS_SUITE_TMPDIR/pycache
}
