#!/usr/bin/env bash
# The C# sample under Mono. Arguments: the source folder, and the folder of the library.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

hash mcs mono 2>/dev/null || skip "Mono is not installed"
export LD_LIBRARY_PATH=$2:${LD_LIBRARY_PATH:-} LC_ALL=C.UTF-8
mcs -warnaserror -out:Pair.exe "$1/samples/Pair.cs"

expect 0 "Set 3: " mono Pair.exe
[[ $(grep -cE '^Set [123]: ([1-9][0-9]+), \1$' out) == 3 ]] || fail "the two cameras do not show the same scene"
expect 1 "снимок 1" mono Pair.exe "replay:снимок 1"
