#!/usr/bin/env bash
# Runs models.c on vendors' descriptions. Arguments: that program, the backend, and a pattern that
# the files' names must match.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"
archive=${GPUGRAB_TEST_DATA:-}/camera-xml.tar.xz
[[ -f $archive ]] || skip "GPUGRAB_TEST_DATA has no camera-xml.tar.xz"
tar -xf "$archive"

run_one() {
  local status=0
  GPUGRAB_TEST_DESCRIPTION=$PWD/$3 "$1" "$2" >"$3.log" 2>&1 || status=$?
  case $status in
  0) echo "${3##*/}: $(grep Passed "$3.log")" ;;
  77) grep SKIPPED "$3.log" ;;
  *) echo "${3##*/} FAILED: $(tail -12 "$3.log")" ;;
  esac
}
export -f run_one

# More at once than there are cores, as each waits a second for its heartbeat. The largest first.
find camera-xml -name '*.xml' -printf '%s %p\n' | sort -rn | cut -d' ' -f2- | grep -E "$3" >wanted
xargs -d'\n' -n1 -P"$((2 * $(nproc)))" bash -c 'run_one "$@"' - "$1" "$2" <wanted | tee results
! grep -q SKIPPED results || exit 77
[[ $(grep -c ': Passed' results) == "$(wc -l <wanted)" ]] || fail "not every description passed"
