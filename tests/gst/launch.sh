#!/usr/bin/env bash
# The one-liners of docs/gstreamer.md. The arguments are the plug-in's folder and the test producer.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"
export GST_PLUGIN_PATH=$1 GST_REGISTRY=$PWD/registry G_DEBUG=fatal-criticals
hash gst-launch-1.0 2>/dev/null || skip "gst-launch-1.0 is not installed"
for element in pngenc vp8enc rtpvrawpay ximagesink; do
  gst-inspect-1.0 --exists $element || skip "the element $element is not installed"
done
launch=(timeout 100 gst-launch-1.0)

# A row of 130 pixels is no multiple of GStreamer's four bytes.
for size in "128 rgb8" "130 rgb8" "130 mono8" "128 rgba8"; do
  read -r width output <<<"$size"
  pipeline="gamma=srgb output=$output"
  expect 0 Saved "$GPUGRAB" grab sim --set Width="$width" --set Height=50 --frames 1 --pipeline output=raw --out dump.raw
  expect 0 Saved "$GPUGRAB" convert dump.raw --format BayerRG8 --size "$width"x50 --pipeline "$pipeline" --out converted.png
  expect 0 EOS "${launch[@]}" gpugrabsrc camera=sim features="Width=$width Height=50" pipeline="$pipeline" \
    num-buffers=1 ! pngenc ! filesink location=launched.png
  for name in converted launched; do expect 0 Saved "$GPUGRAB" convert $name.png --out $name.raw; done
  cmp converted.raw launched.raw
done

# A camera behind a producer gives what the same camera gives over GigE.
for camera in sim "gentl:$2"; do
  expect 0 EOS "${launch[@]}" gpugrabsrc camera="$camera" features="Width=128 Height=50" num-buffers=1 ! \
    filesink location="${camera:0:3}.rgb"
done
cmp sim.rgb gen.rgb

# Twelve bits of colour become RGB, and a replay loses no frame over that.
expect 0 Recorded "$GPUGRAB" record sim take --set PixelFormat=BayerRG12p --set Width=320 --set Height=240 --frames 12
expect 0 EOS "${launch[@]}" gpugrabsrc camera=replay:take ! filesink location=take.rgb
expect 0 Saved "$GPUGRAB" grab replay:take --fast --pipeline output=rgb8 --out take-%02d.raw
cat take-*.raw | cmp - take.rgb

expect 0 "colorimetry=(string)bt709" "${launch[@]}" -v gpugrabsrc camera=replay:take pipeline=output=nv12 ! \
  videoconvert ! vp8enc deadline=1 target-bitrate=8000000 ! webmmux ! filesink location=take.webm
expect 0 EOS "${launch[@]}" filesrc location=take.webm ! matroskademux ! vp8dec ! videoconvert ! video/x-raw,format=RGB ! filesink location=played.rgb
[[ $(stat -c%s played.rgb) == $(stat -c%s take.rgb) ]] || fail "the file does not play back whole"
paste <(od -An -v -tu1 -w1 -N230400 played.rgb) <(od -An -v -tu1 -w1 -N230400 take.rgb) |
  awk '{sum += $1 > $2 ? $1 - $2 : $2 - $1} END {print "Mean error", sum / NR; exit sum / NR > 5}' || fail "the colours are off"

! "${launch[@]}" gpugrabsrc camera=sim pipeline=rezise=1x1 ! fakesink >out 2>err || fail "a bad pipeline played"
grep -qF "did you mean" err || fail "the bad key was not named"
expect 1 "GStreamer has no format" "${launch[@]}" gpugrabsrc camera=sim pipeline=output=chw16f ! fakesink

make_far_host
caps="application/x-rtp,clock-rate=90000,encoding-name=RAW,sampling=RGB,depth=(string)8,width=(string)320,height=(string)240"
"${far[@]}" "${launch[@]}" udpsrc address=10.7.0.2 port=5000 buffer-size=4000000 caps="$caps" ! rtpvrawdepay ! \
  multifilesink location=far-%02d.raw >receiver.log &
started+=($!)
await receiver.log "New clock"
expect 0 EOS "${launch[@]}" gpugrabsrc camera=replay:take ! rtpvrawpay mtu=8000 ! udpsink host=10.7.0.2 port=5000
await far-10.raw ""
md5sum far-*.raw take-*.raw | cut -c1-32 | sort | uniq -d | wc -l | grep -qE '^([6-9]|1.)$' || fail "the frames did not cross intact"

hash Xvfb xwd 2>/dev/null || skip "no Xvfb for a window; all else passed"
Xvfb -displayfd 3 -screen 0 640x480x24 -nolisten tcp -nolisten unix 3>display 2>/dev/null &
started+=($!)
await display ""
DISPLAY=:$(cat display)
export DISPLAY
"${launch[@]}" -v gpugrabsrc camera=sim policy=latest pipeline="resize=640x480" ! videoconvert ! ximagesink >window.log &
started+=($!)
for _ in $(seq 100); do
  sleep 0.2
  xwd -root -silent | md5sum >>screens
  [[ $(sort -u screens | wc -l) -lt 5 ]] || exit 0
done
fail "the window's picture does not move"
