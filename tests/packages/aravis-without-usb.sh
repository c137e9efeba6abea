#!/usr/bin/env bash
# An Aravis that was built without libusb is refused at once, with the cure. Argument: the source folder.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

aravis="aravis-0.8"
pkg-config --exists "$aravis" || aravis="aravis-0.10"
mkdir headers
sed 's/define ARAVIS_HAS_USB 1/define ARAVIS_HAS_USB 0/' \
  "$(pkg-config --variable=includedir "$aravis")/$aravis/arvfeatures.h" >headers/arvfeatures.h
configure=(cmake -S "$1" -B build -DGPUGRAB_CUDA=OFF -DCMAKE_C_FLAGS="-I$PWD/headers")
expect 1 -Dusb=enabled "${configure[@]}"

# Once Aravis is mended, the same build folder works.
rm headers/arvfeatures.h
expect 0 "Generating done" "${configure[@]}"
