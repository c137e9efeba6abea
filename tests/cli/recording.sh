#!/usr/bin/env bash
# `record` and `replay:` as a user meets them. The argument is a recording of format version 1.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"
small=(--set Width=64 --set Height=48 --set AcquisitionFrameRate=200)

# Every release must play this one. Its bytes are (i + n) mod 251 in frame n.
expect 0 "3 delivered, 0 incomplete" "$GPUGRAB" grab "replay:$1" --pipeline output=samples --out old-%d.raw
[[ $(od -An -tu2 -N8 old-2.raw | xargs) == "1027 80 1798 128" ]] || fail "version 1 has changed its meaning"

expect 0 '"written" : 20,' "$GPUGRAB" record sim take "${small[@]}" --frames 20 --json
[[ $(stat -c%s take/frames.bin) == $((20 * 64 * 48)) ]] || fail "the frames are not tightly packed"
expect 0 "Width = 64" "$GPUGRAB" features sim --features take/features.pfs
expect 2 "not empty" "$GPUGRAB" record sim take
expect 0 "20 delivered" "$GPUGRAB" grab replay:take --fast --out replayed-%d.png
expect 0 Saved "$GPUGRAB" grab sim "${small[@]}" --frames 20 --out live-%d.png
cmp live-19.png replayed-19.png
expect 0 "50 delivered" "$GPUGRAB" grab replay:take --loop --frames 50
expect 0 "Sets: 20 complete, 0 incomplete" "$GPUGRAB" grab replay:take replay:take --fast
printf x | dd of=take/frames.bin bs=1 seek=$((7 * 64 * 48)) conv=notrunc status=none
expect 0 "Damaged frames, from 0: 7" "$GPUGRAB" grab replay:take --fast
expect 2 "no features" "$GPUGRAB" grab replay:take --set Gain=1
expect 2 "no features" "$GPUGRAB" features replay:take
expect 2 "no sense" "$GPUGRAB" record sim refused --pipeline 'output=raw gamma=2'
[[ ! -e refused ]] || fail "a refusal left a folder"

"$GPUGRAB" record sim killed --set AcquisitionFrameRate=500 --set Height=100 2>log &
started+=($!)
await killed/index.csv $((40 * 1280 * 100)),
kill -9 $!
wait $! || true
expect 0 "$(($(wc -l <killed/index.csv) - 1)) delivered, 0 incomplete" "$GPUGRAB" grab replay:killed --fast --pipeline output=raw

mkdir tiny
unshare -m mount -t tmpfs none tiny 2>/dev/null || skip "no mount namespace for a full disk; all else passed"
# shellcheck disable=SC2016
expect 0 "No space left" unshare -m sh -ec 'mount -t tmpfs -o size=200k none tiny
  ! "$GPUGRAB" record sim tiny/full "$@"; "$GPUGRAB" grab replay:tiny/full --fast --json' sh "${small[@]}"
grep -q '"incomplete" : 0,' out || fail "a full disk damaged a frame"
