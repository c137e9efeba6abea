#!/usr/bin/env bash
# Installs the .deb on this system, uses it, and removes it. Arguments: source folder, build folder.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"
as_root=()
[[ $EUID == 0 ]] || as_root=(sudo)
! dpkg -s gpugrab >/dev/null 2>&1 || fail "gpugrab is installed already, and this test would replace it"

expect 0 "generated" cpack --config "$2/CPackConfig.cmake" -B .
for dependency in libaravis libglib2.0-dev libjson-glib libdeflate libjpeg libpng libsoup libtiff libyaml libzstd; do
  expect 0 "$dependency" dpkg-deb -f gpugrab_*.deb Depends
done
! grep -qiE 'cuda|nvidia' out || fail "the package depends on CUDA"

"${as_root[@]}" dpkg -i gpugrab_*.deb >/dev/null
trap '"${as_root[@]}" dpkg -P gpugrab >/dev/null; finish' EXIT
read -ra flags <<<"$(pkg-config --cflags --libs gpugrab)"
cc "$1/samples/hello.c" "${flags[@]}" -o hello
expect 0 "frame 30: 1280x960 RGB" ./hello
expect 0 man1/gpugrab.1 dpkg -L gpugrab
expect 0 completions/gpugrab dpkg -L gpugrab
expect 0 "1 delivered" /usr/bin/gpugrab grab sim --frames 1
expect 0 "Generating done" cmake -S "$1/samples" -B samples -DCMAKE_CUDA_COMPILER=NOTFOUND
