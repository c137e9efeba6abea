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
cmake --build samples >/dev/null
expect 0 "frame 30: 1280x960 RGB" samples/hello
cc -Wall -Wextra -Werror "$1/samples/hello.c" "${flags[@]}" "${libraries[@]}" -Wl,-rpath,"${library%/*}" -o hello
expect 1 "not an IPv4 address" ./hello gige:x
expect 0 "1 delivered" prefix/bin/gpugrab grab sim --frames 1

read -ra aravis_flags <<<"$(pkg-config --cflags aravis-0.8 2>/dev/null || pkg-config --cflags aravis-0.10)"
for header in prefix/include/gpugrab/*.h; do
  [[ $header == */aravis.h ]] && extra=("${aravis_flags[@]}") || extra=()
  echo "#include <gpugrab/${header##*/}>" | cc -std=c11 -Wall -Werror -fsyntax-only "${flags[@]}" "${extra[@]}" -xc -
done
echo "#include <gpugrab/gpugrab.h>" | c++ -Wall -Werror -fsyntax-only "${flags[@]}" -xc++ -

declared=$(grep -hoE '^(GG_API |int gg_flat_)[^(]*\(' prefix/include/gpugrab/*.h | grep -oE 'gg_\w+' | sort)
exported=$(nm -D --defined-only "$library" | awk '$2 == "T" {sub(/@.*/, "", $3); print $3}' | sort)
diff <(echo "$declared") <(echo "$exported") || fail "the exports are not what the headers declare"
