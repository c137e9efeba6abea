#!/usr/bin/env bash
# Installs the committed state with pip from a git URL, into a new environment. Argument: the source folder.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

python3 -m venv environment
expect 0 "Successfully installed" env CMAKE_ARGS="-DGPUGRAB_CUDA=OFF -DGPUGRAB_PRECOMPILE=ON" SKBUILD_CMAKE_BUILD_TYPE=Debug \
  nice -n 19 environment/bin/pip install "git+file://$1"
expect 0 "10 of 10" environment/bin/python "$1/samples/calibrate.py"
expect 0 py.typed environment/bin/pip show --files gpugrab
expect 0 True environment/bin/python -c \
  'import gpugrab, importlib.metadata as m; print(gpugrab.__version__ == m.version("gpugrab"))'
