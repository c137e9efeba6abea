#!/usr/bin/env bash
# ./quickstart on a system that lacks its libraries, with stand-ins for apt and the build. Argument: that script.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

stand_in() {
  printf '#!/usr/bin/env bash\ncd %q\n%s\n' "$PWD" "$2" >"bin/$1"
  chmod +x "bin/$1"
}

# apt_fails COUNT MESSAGE
apt_fails() {
  : >calls
  stand_in apt-get "echo \"\$*\" >>calls; ((\$(wc -l <calls) > $1)) || { echo 'E: $2' >&2; exit 100; }"
}

mkdir bin
stand_in pkg-config false
stand_in sudo '"$@"'
for program in cmake gpugrab sleep; do stand_in $program true; done
quickstart=(env PATH="$PWD/bin:$PATH" GPUGRAB_BUILD="$PWD/bin" bash "$1")

apt_fails 3 "Could not get lock /var/lib/apt/lists/lock"
expect 0 "The picture is" "${quickstart[@]}"
[[ $(grep -c update calls) == 4 ]] || fail "it did not try again until the lock was free"
grep -q 'Lock::Timeout=.* install .*libaravis-dev' calls || fail "the install would not wait for dpkg's lock"

apt_fails 99 "The repository is not signed"
expect 1 "not signed" "${quickstart[@]}"
[[ $(wc -l <calls) == 1 ]] || fail "it waited for a fault that does not pass"
