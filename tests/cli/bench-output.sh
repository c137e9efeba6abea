#!/usr/bin/env bash
# What the benchmark says of rows that it cannot run. No host has GPU 999.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"
mkdir temporary
export TMPDIR=$PWD/temporary

expect 0 '"checked" : false' "$GPUGRAB" bench everyday --gpu 999 --no-check --json
[[ $(grep -c '"name" : "everyday_' out) == 30 ]] || fail "there are not 30 everyday rows"
[[ $(grep -c '"skipped" : ' out) == 31 && $(grep -c '"target" : ' out) == 31 ]] ||
  fail "each row and their mean must be skipped, and have a target"
[[ $(grep '"name"' out | tail -1) == *'"everyday",' ]] || fail "the mean is not last"

expect 0 '"input" : "Mono8 3648x2748"' "$GPUGRAB" bench flat --gpu 999 --json
expect 0 'floor    target' "$GPUGRAB" bench steps neighbours batch batch_stack --gpu 999
for row in neural lut_3d polar_colour_aolp demosaic_odd_width batch batch_stack; do
  grep -q "^$row " out || fail "the table has no $row"
done
[[ -z $(ls temporary) ]] || fail "files were left behind"

expect 2 'The group steps: neural' "$GPUGRAB" bench every
