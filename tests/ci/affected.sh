#!/usr/bin/env bash
# No change may escape the analyzer's full search. Argument: the script .ci/affected.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"
hash git 2>/dev/null || skip "this needs git"
script=$1

# affects COMMIT WANTED
affects() {
  local found
  found=$("$script" "$1" | LC_ALL=C sort | xargs)
  [[ $found == "$2" ]] || fail "it names \"$found\", not \"$2\""
  git reset -q --hard
}

commit() {
  git add .
  git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm test
}

git init -q
mkdir src
echo '#include <src/inner.h>' >src/outer.h
echo '#include "outer.h"' >src/user.c
touch .clang-tidy src/inner.h src/other.c
commit
first=$(git rev-parse HEAD)
everything=".clang-tidy src/inner.h src/other.c src/outer.h src/user.c"

affects "$first" ""
echo 'int a;' >src/other.c
affects "$first" src/other.c
echo 'int a;' >src/inner.h
affects "$first" "src/inner.h src/outer.h src/user.c"
git mv src/outer.h src/renamed.h
affects "$first" "src/outer.h src/renamed.h src/user.c"
echo 'Checks: "*"' >.clang-tidy
affects "$first" "$everything"
affects "" "$everything"
affects 0123456789012345678901234567890123456789 "$everything"
# Only headers are included, so the word "outer" in a file means nothing.
touch outer src/new.c src/unused.h
commit
affects "$first" "outer src/new.c src/unused.h"
