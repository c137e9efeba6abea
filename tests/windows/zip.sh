#!/usr/bin/env bash
# The zip runs with nothing but Windows.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

expect 0 generated cpack --config "$BUILD/CPackConfig.cmake" -B .
cmake -E tar xf gpugrab-*-win64.zip
mv gpugrab-*-win64 "программа 1"
cd "программа 1"

WINEPREFIX=$ROOT/wine WINEDEBUG=-all LC_ALL=C.UTF-8 expect 0 "Saved the last frame" wine bin/gpugrab.exe grab sim --frames 3 --out picture.png
for part in bin/cudart64_13.dll lib/gpugrab.lib include/gpugrab/flat.h include/glib.h include/glibconfig.h \
  python/gpugrab/_dlpack.pyd licences/{aravis,cuda-runtime,json-glib,libusb,mingw-w64}/* licences/lib{glib,tiff,xml2}-*/*; do
  [[ -s $part ]] || fail "the zip lacks $part"
done
