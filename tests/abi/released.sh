#!/usr/bin/env bash
# The last release's own samples and tests, against this build. Arguments: the source folder, the
# build folder, Python, and the library with the tests' stages.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

git -C "$1" archive "$(<"$1/tests/abi/released-commit")" 2>/dev/null | tar x 2>/dev/null || skip "the release is not in this checkout's history"

# Its headers, with today's library.
read -ra flags <<<"$(pkg-config --cflags --libs gio-2.0)"
for sample in hello ring flat; do
  cc -Iinclude samples/$sample.c -L"$2" -Wl,-rpath,"$2" -lgpugrab "${flags[@]}" -o $sample
  ./$sample >out 2>err || fail "the sample $sample ended with $?"
done

export PYTHONPATH=$2/python${PYTHONPATH:+:$PYTHONPATH} GPUGRAB_TEST_BUILD=$2 GPUGRAB_TEST_LIBRARY=$2/libgpugrab.so GPUGRAB_TEST_STAGE=$4
expect 0 "10 of 10" "$3" -B samples/calibrate.py
"$3" -B -m pytest -q tests/python/test_{flat,streams,rigs_and_recordings,tensors}.py
# Its Ctrl-C test waits for a word that the log of the command before also has, so it could signal
# the shell's child before that has become gpugrab. The old log has to go first.
sed -i '/ 2>err &$/i rm err' tests/cli/commands.sh
bash "$PWD/tests/cli/commands.sh"
bash "$PWD/tests/cli/recording.sh" "$PWD/tests/record/version-1"
