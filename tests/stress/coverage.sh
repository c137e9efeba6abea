#!/usr/bin/env bash
# A public function must take part in the random calls. Arguments: the library, and that test's objects.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

# The first hands over a camera that nothing else may touch; the others are called by the tests' stages.
left_out='^gg_source_new_from_aravis$|^gg_stage_(set|declare|get)_'
missing=$(comm -23 <(nm -D --defined-only "$1" | grep -oE '\bgg_\w+' | grep -vE "$left_out" | sort) \
  <(nm -u "${@:2}" | grep -oE '\bgg_\w+' | sort -u))
[[ -z $missing ]] || fail "never called: $missing"
