#!/usr/bin/env bash
# gpugrab.exe beside the Linux command.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

windows=("$ROOT/tools/wine" "$BUILD/gpugrab.exe")
small=(--set Width=320 --set Height=200 --set SimPattern=Counter)
folder="взять 镜头 1"

# What is Linux's alone.
expect 2 "for Linux alone" "${windows[@]}" bench
expect 2 "for Linux alone" "${windows[@]}" view
expect 2 "for Linux alone" "${windows[@]}" grab sim --receiver direct
expect 0 "no NVIDIA driver is installed" "${windows[@]}" grab sim "${small[@]}" --frames 2
expect 2 "no NVIDIA driver is installed" "${windows[@]}" grab sim --backend cuda

# Pixels, by a path with backslashes and through standard output.
mkdir "$folder"
expect 0 Saved "$GPUGRAB" grab sim --frames 1 --pipeline output=raw --out "$folder/мозаика.png"
expect 0 Saved "$GPUGRAB" grab sim --frames 1 --pipeline output=raw --set ExposureTime=100 --out "$folder/dark.png"
for kind in png tif npy; do
  expect 0 "" "$GPUGRAB" convert "$folder/мозаика.png" --format BayerRG8 --pipeline "dark='$folder/dark.png' rotate=90" --out linux.$kind
  expect 0 "" "${windows[@]}" convert "$folder\\мозаика.png" --format BayerRG8 --pipeline "dark=\"$folder\\dark.png\" rotate=90" --out "$folder\\图.$kind"
  "$GPUGRAB" convert "$folder/图.$kind" --out theirs.raw 2>err
  "$GPUGRAB" convert linux.$kind --out ours.raw 2>err
  cmp ours.raw theirs.raw
done

# A recording from each system is read on the other.
for options in "" --compress; do
  rm -rf "$folder"/{linux,windows}
  expect 0 "Recorded 12 frames" "$GPUGRAB" record sim "$folder/linux" "${small[@]}" --frames 12 ${options:+"$options"}
  expect 0 "Recorded 12 frames" "${windows[@]}" record sim "$folder\\windows" "${small[@]}" --frames 12 ${options:+"$options"}
  for maker in linux windows; do
    "$GPUGRAB" grab "replay:$folder/$maker" --fast --pipeline output=raw --out - >ours.raw 2>err
    "${windows[@]}" grab "replay:$folder\\$maker" --fast --pipeline output=raw --out - >theirs.raw 2>err
    [[ $(stat -c %s ours.raw) == $((12 * 320 * 200)) ]] || fail "the recording from $maker is not whole"
    cmp ours.raw theirs.raw
  done
done
! grep -rqI $'\r' "$folder/windows" || fail "the recording has Windows's line ends"
expect 0 "Saved 12 frames" "${windows[@]}" export "$folder\\linux" "$folder\\стопка.ome.tif"
"$GPUGRAB" export "$folder/linux" linux.ome.tif 2>err
cmp linux.ome.tif "$folder/стопка.ome.tif"
[[ -z $(find . -name '.gpugrab-*') ]] || fail "a draft was left"
for recording in "$SOURCE"/tests/record/version-1/*/ "$SOURCE/tests/record/version-1/"; do
  [[ -f $recording/recording.ini ]] || continue
  "$GPUGRAB" grab "replay:$recording" --fast --out - >ours.raw 2>err
  "${windows[@]}" grab "replay:Z:$recording" --fast --out - >theirs.raw 2>err
  cmp ours.raw theirs.raw
done

# Ctrl-C ends a recording properly.
set -m
"${windows[@]}" record sim interrupted "${small[@]}" 2>record.log &
recorder=$!
set +m
started+=("$recorder")
await interrupted/index.csv Bayer
kill -INT "$recorder"
wait "$recorder" || fail "Ctrl-C ended the recorder with $?"
grep -q "^Recorded" record.log || fail "the recorder did not finish"

# The Linux simulator on another host.
make_far_host
"${far[@]}" "$GPUGRAB" simulate --address 10.7.0.2 --discoverable 2>simulator.log &
started+=($!)
await simulator.log Simulating
expect 0 "gige:10.7.0.2" "${windows[@]}" list
grep -q near out || fail "the camera's interface is not named"
expect 0 "120 delivered, 0 incomplete, 0 starved, 0 missed" "${windows[@]}" grab SIM0A070002 --set Width=512 --set Height=512 --frames 120 --out theirs.raw
expect 0 Saved "$GPUGRAB" grab gige:10.7.0.2 --frames 1 --out ours.raw
ip link set near mtu 1500
expect 0 "New-NetFirewallRule" "${windows[@]}" doctor
grep -qF "Set-NetAdapterAdvancedProperty -Name 'near' -RegistryKeyword '*JumboPacket' -RegistryValue 9014" out || fail "no cure for the MTU"
grep -qF "'*ReceiveBuffers'" out || fail "no cure for the receive buffers"
! grep -q sudo out || fail "a cure is Linux's"
ip link delete near
