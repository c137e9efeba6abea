#!/usr/bin/env bash
# The command line as a user meets it, on whichever backend `auto` picks.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"
small=(--set Width=64 --set 'Height = 48' --set AcquisitionFrameRate=200)

expect 0 "Examples:" "$GPUGRAB" --help
for command in grab record convert list features simulate doctor bench; do
  expect 0 "Examples:" "$GPUGRAB" "$command" --help
done
expect 2 'did you mean "grab"' "$GPUGRAB" garb

expect 0 '"delivered" : 3,' "$GPUGRAB" grab sim "${small[@]}" --frames 3 --out 'f%%-%02d.png' --json
for key in backend memory camera incomplete starved missed dropped cancelled reconnects; do
  grep -q "\"$key\" : " out || fail "the JSON has no $key"
done
[[ $(echo f*.png) == "f%-00.png f%-01.png f%-02.png" && $(head -c1 out) == "{" ]] || fail "wrong output"
expect 0 '"receiver" : "aravis"' "$GPUGRAB" grab sim "${small[@]}" --frames 1 --json
expect 0 '"receiver" : "direct"' "$GPUGRAB" grab sim "${small[@]}" --frames 3 --receiver Direct --json
expect 2 "aravis" "$GPUGRAB" grab sim --receiver fast
expect 2 "is for --receiver aravis" "$GPUGRAB" grab sim --receiver direct --packet-ring
expect 0 '"histogram"' "$GPUGRAB" grab sim "${small[@]}" --frames 1 --pipeline stats=on --json
expect 0 '"camera" : "sim:\"\u001b%s"' "$GPUGRAB" grab $'sim:"\e%s' "${small[@]}" --frames 1 --json
expect 0 "camera1-two.raw" "$GPUGRAB" grab sim:a sim:b "${small[@]}" --frames 9 --out two.raw --policy latest --trigger-rate 50
[[ $(stat -c%s camera0-two.raw) == $((64 * 48 * 3)) ]] || fail ".raw is not tightly packed"

# The frames of a set have its number, and the same trigger drawn into them.
pulsed=("${small[@]}" --set PixelFormat=Mono8 --set SimPattern=Instant --set SimPulseRate=50
  --set TriggerMode=On --set TriggerSource=Line1 --set SimFrameLossRatio=0.2)
for match in host-time ptp; do
  expect 0 '"delivered" : 9,' "$GPUGRAB" grab sim:a sim:b sim:c "${pulsed[@]}" --match $match --complete-only \
    --frames 9 --out set-%d.raw --json
  for set in 0 4 8; do cmp camera0-set-$set.raw camera2-set-$set.raw; done
done
grep -q '"ptp" : "Slave"' out || fail "the PTP state is not reported"
expect 2 "--match takes" "$GPUGRAB" grab sim sim --match never

# A raw dump converts to what the live stream made, and a frame minus its own average is black.
packed=(--set PixelFormat=BayerGB12p --set Width=63 --set Height=47)
expect 0 Saved "$GPUGRAB" grab sim "${packed[@]}" --frames 1 --pipeline output=raw --out dump.raw
expect 0 Saved "$GPUGRAB" grab sim "${packed[@]}" --frames 1 --out live.tif
expect 0 Saved "$GPUGRAB" convert dump.raw --format bayergb12p --size 63x47 --out converted.tif
cmp live.tif converted.tif
for ending in npy png pgm tif; do
  expect 0 "mean of 4" "$GPUGRAB" grab sim:f%-00.png --set PixelFormat=BayerRG12 --frames 4 --average --out dark.$ending
  expect 0 "green  minimum 0  maximum 0 " "$GPUGRAB" grab sim:f%-00.png --set PixelFormat=BayerRG12p \
    --frames 1 --pipeline "dark=dark.$ending stats=on"
done
printf 'P2 3 1 4095 0 1 4095' >twelve.pgm
expect 0 Saved "$GPUGRAB" convert twelve.pgm --out wide.raw
[[ $(od -An -tu2 wide.raw | xargs) == "0 16 65535" ]] || fail "12 bits were not scaled to 16"
expect 0 Saved "$GPUGRAB" convert twelve.pgm --pipeline output=nv12 --out odd.raw
[[ $(od -An -tu1 odd.raw | xargs) == "16 16 235 128 128 128 128" ]] || fail "wrong nv12"
expect 0 Saved "$GPUGRAB" convert twelve.pgm --pipeline 'resize=4x2 output=chw16f channels=rgb' --out t.npy
grep -aqF "'<f2', 'fortran_order': False, 'shape': (3, 2, 4)" t.npy || fail "wrong .npy header"

expect 0 "Width = 64  [1 to 8192]" "$GPUGRAB" features sim "${small[@]}"
expect 0 Saved "$GPUGRAB" features sim "${small[@]}" --save small.pfs
printf 'Sharpness\t3\n' >>small.pfs
expect 2 'no feature "Sharpness"' "$GPUGRAB" features sim --features small.pfs
expect 0 "Height = 48" "$GPUGRAB" features sim --features small.pfs --skip-unknown

expect 0 "has incomplete frames" "$GPUGRAB" grab sim "${small[@]}" --set SimPayload=JPEG --seconds 2

# Ctrl-C still prints the summary.
"$GPUGRAB" grab sim "${small[@]}" --json >interrupted.json 2>interrupted.log &
started+=($!)
await interrupted.log Backend
kill -INT $!
wait $! || fail "Ctrl-C ended with $?"
grep -q '"streams"' interrupted.json || fail "no summary after Ctrl-C"
if command -v script >/dev/null; then
  expect 0 "MB/s  latency" script -qec "'$GPUGRAB' grab sim --seconds 1.2" /dev/null </dev/null
fi

expect 2 'did you mean "resize"' "$GPUGRAB" grab sim --pipeline rezise=1x1
expect 2 "did you mean Width" "$GPUGRAB" grab sim --set Widht=1
expect 2 "pinning budget" "$GPUGRAB" grab sim --pinning-budget-mib 1
expect 2 "choose a folder" "$GPUGRAB" grab sim --out missing/f.png
expect 2 "one %d" "$GPUGRAB" grab sim --out 'f%s%n.png'
expect 2 "PNG holds" "$GPUGRAB" grab sim --pipeline output=chw32f --out tensor.png
expect 2 "--frames takes" "$GPUGRAB" grab sim --frames -1
expect 2 "--seconds takes" "$GPUGRAB" grab sim --seconds nan
expect 2 GPU "$GPUGRAB" grab sim --gpu 99
expect 2 "No GPU" env CUDA_VISIBLE_DEVICES= "$GPUGRAB" grab sim --backend cuda
expect 0 "Backend: cpu (No GPU" env CUDA_VISIBLE_DEVICES= "$GPUGRAB" grab sim "${small[@]}" --frames 1
expect 2 "Unsupported pixel format" "$GPUGRAB" convert dump.raw --format Mono9 --size 1x1 --out no.png
expect 2 "4442 bytes, but 64x47 BayerGB12p takes 4512" \
  "$GPUGRAB" convert dump.raw --format BayerGB12p --size 64x47 --out no.png
expect 2 "65536" "$GPUGRAB" convert dump.raw --format Mono8 --size 70000x1 --out no.png
expect 2 "outside the 10 bits" "$GPUGRAB" convert twelve.pgm --format Mono10 --out no.png
expect 2 "PPM holds" "$GPUGRAB" convert twelve.pgm --out no.ppm
[[ -z $(find . -name 'no.*' -o -name 'tensor.*' -o -name '.gpugrab*') ]] || fail "a refusal left a file"
