#!/usr/bin/env bash
# The Python module, and the flat API as LabVIEW calls it.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

# As from the zip, since Python looks for no DLL on the PATH.
cmake --install "$BUILD" --prefix gpugrab >out
install -D -t gpugrab/bin/tests "$BUILD/tests/test-producer.cti"
# NumPy needs functions that Wine 8's own C runtime lacks.
PYTHONPATH=Z:$PWD/gpugrab/python GPUGRAB_TEST_BUILD=Z:$PWD/gpugrab/bin \
  GPUGRAB_TEST_LIBRARY=Z:$PWD/gpugrab/bin/gpugrab.dll GPUGRAB_TEST_STAGE=Z:$BUILD/tests/libgg_test_stage.dll \
  WINEDLLOVERRIDES=ucrtbase=n,b "$ROOT/tools/wine" "$ROOT/conda/python.exe" -B -X utf8 -m pytest -q --rootdir "Z:$SOURCE" \
  "Z:$SOURCE"/tests/python/test_{flat,streams,tensors,sensor,setup,rigs_and_recordings,reading}.py </dev/null 2>&1 | cat
