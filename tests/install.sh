#!/usr/bin/env bash
# Installs the build, and uses it as an application would. Arguments: source folder, build folder.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/support/shell.sh"

cmake --install "$2" --prefix "$PWD/prefix" >/dev/null
library=$(find "$PWD/prefix" -name libgpugrab.so)
export PKG_CONFIG_PATH=${library%/*}/pkgconfig:${PKG_CONFIG_PATH:-}
read -ra flags <<<"$(pkg-config --cflags gpugrab)"
read -ra libraries <<<"$(pkg-config --libs gpugrab)"

cmake -S "$1/samples" -B samples -DCMAKE_PREFIX_PATH="$PWD/prefix" >/dev/null
cmake --build samples --parallel "$(nproc)" >/dev/null
(cd samples && ctest --output-on-failure) | tee out
grep -q "100% tests passed" out || fail "a sample failed"
[[ -z ${GPUGRAB_REQUIRE_GPU:-} ]] || ! grep -q Skipped out || fail "a sample found no GPU"
! pkg-config --exists Qt5Widgets || grep -q "qt-preview .* Passed" out || fail "the Qt sample did not run"
if [[ -f samples/libdefects.so ]]; then
  expect 0 '"result_base64"' prefix/bin/gpugrab grab sim --frames 1 --json \
    --pipeline 'output=mono8 stage=samples/libdefects.so:count_defects'
fi
cc -Wall -Wextra -Werror "$1/samples/hello.c" "${flags[@]}" "${libraries[@]}" -Wl,-rpath,"${library%/*}" -o hello
expect 0 "frame 30: 1280x960 RGB" ./hello
expect 1 "not an IPv4 address" ./hello gige:x

# completes_to WANTED WORD...
completes_to() {
  local COMP_WORDS=(gpugrab "${@:2}") COMP_CWORD=$(($# - 1)) COMPREPLY
  _gpugrab prefix/bin/gpugrab
  [[ ${COMPREPLY[*]} == "$1" ]] || fail "${*:2} completes to: ${COMPREPLY[*]}"
}
# shellcheck source=src/cli/completion.bash
. prefix/share/bash-completion/completions/gpugrab
completes_to "convert calibrate" c
completes_to "--policy --packet-ring --pipeline --priority --pinning-budget-mib" grab sim --p
completes_to "ordered latest" grab --policy ""
completes_to "ordered latest" grab --policy =
completes_to "cuda cpu" record --backend = c
completes_to "dark defects" calibrate d
completes_to "" grab --out ""
for words in ".SS calibrate" '.B \-\-segment\-mib=MIB' "EXIT STATUS"; do
  expect 0 "$words" cat prefix/share/man/man1/gpugrab.1
done

read -ra aravis_flags <<<"$(pkg-config --cflags aravis-0.8 2>/dev/null || pkg-config --cflags aravis-0.10)"
for header in prefix/include/gpugrab/*.h; do
  [[ $header == */aravis.h ]] && extra=("${aravis_flags[@]}") || extra=()
  for language in "c -std=c11" "c++ -std=c++11"; do
    # shellcheck disable=SC2086
    echo "#include <gpugrab/${header##*/}>" | cc -Wall -Werror -fsyntax-only "${flags[@]}" "${extra[@]}" -x $language -
  done
done

for header in prefix/include/gpugrab/{,cxx/}*.hpp; do
  c++ -std=c++20 -Wall -Wextra -Wpedantic -Wconversion -Werror -fsyntax-only "${flags[@]/#-I\/usr/-isystem/usr}" -x c++ - <<<"#include <${header#*/include/}>"
done

# As after Qt, whose macros must neither break a header nor be changed by one.
printf '%s\n' "#include <gpugrab/gpugrab.hpp>" "class Widget { signals: int emit slots a; };" |
  cc -std=c++17 -Werror -fsyntax-only "${flags[@]}" -Dsignals=public -Dslots= -Demit= -D{forever,foreach}=for -x c++ -

declared=$(grep -hoE '^(GG_API |int gg_flat_)[^(]*\(' prefix/include/gpugrab/*.h | grep -oE 'gg_\w+' | sort)
exported=$(nm -D --defined-only "$library" | awk '$2 != "A" {sub(/@.*/, "", $3); print $3}' | sort)
diff <(echo "$declared") <(echo "$exported") || fail "the exports are not what the headers declare"
expect 0 "[libgpugrab.so.0]" readelf -d "$library"
! grep -qiE 'cuda|cufft|cublas|npp|stdc\+\+|gst' out || fail "the library links more than it should"
