#!/usr/bin/env bash
# Builds, lints and tests gpugrabsrc with conda-forge's GStreamer, which has the CUDA library, where
# the system's is too old. The argument is a finished build, in which that GStreamer is kept.
# With --fetch-only after it, that folder may be empty, and only GStreamer is installed.
here=$(realpath "$(dirname "$0")")
build=$(realpath "$1")
# shellcheck source=tests/support/shell.sh
. "$here/../../support/shell.sh"
prefix=$build/newer-gstreamer
out=$build/newer-gpugrabsrc

if [[ ! -f $prefix/lib/pkgconfig/gstreamer-cuda-1.0.pc ]]; then
  hash micromamba 2>/dev/null || skip "the newer GStreamer comes by micromamba"
  micromamba create -qy -p "$prefix" -c conda-forge 'gstreamer>=1.24' gst-plugins-base gst-plugins-bad
fi
[[ ${2:-} != --fetch-only ]] || exit 0
PKG_CONFIG_PATH=$prefix/lib/pkgconfig:$prefix/share/pkgconfig cmake -S "$here" -B "$out" \
  -DGPUGRAB_LIBRARY="$build/libgpugrab.so" -DCMAKE_BUILD_TYPE=RelWithDebInfo -DCMAKE_EXPORT_COMPILE_COMMANDS=ON >/dev/null
cmake --build "$out" --parallel 2 >/dev/null
printf '%s\0' "$here"/*.c "$here"/../../../src/gst/cuda/*.c | "$here/../../../.ci/tidy" "$out"

# Of its hundreds of plug-ins, only these are worth the time that scanning takes.
mkdir plug-ins
ln -s "$prefix"/lib/gstreamer-1.0/libgst{coreelements,app,videoconvertscale,nvcodec}.so "$out"/gstreamer-1.0/*.so plug-ins
run=("$build/tests/isolated" env "LD_LIBRARY_PATH=$prefix/lib:$build" "GST_PLUGIN_SYSTEM_PATH=$PWD/plug-ins"
  GST_PLUGIN_PATH= "GST_REGISTRY=$PWD/registry" GST_REGISTRY_FORK=no)
"${run[@]}" GPUGRAB_TEST_PLUGIN="$PWD/plug-ins/libgstgpugrab.so" "$build/tests/gst-element" cpu
"${run[@]}" "$out/gst-cuda-memory" cpu
"${run[@]}" "$out/gst-cuda-memory" cuda || [[ $? == 77 ]]
