#!/usr/bin/env bash
# `doctor`, and the last line of `grab`, with a camera on another host.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"
make_far_host
"${far[@]}" "$GPUGRAB" simulate --address 10.7.0.2 --set Width=320 --set Height=240 2>simulator.log &
started+=($!)
await simulator.log Simulating
doctor=("$GPUGRAB" doctor gige:10.7.0.2 --seconds 1)

expect 0 "Warnings: 0" "${doctor[@]}"
for text in "near has an MTU of 9000" "near runs at 10000 Mb/s" "none was lost" "rmem_max" "Aravis 0."; do
  grep -qF "$text" out || fail "the doctor did not say: $text"
done
expect 0 '"warnings" : 0' "$GPUGRAB" doctor --json
expect 0 "5 delivered" "$GPUGRAB" grab gige:10.7.0.2 --frames 5
! grep -q "Try:" err || fail "grab diagnosed a healthy stream"

# Each command that it prints is run, and must mend what it was printed for.
mend() {
  expect 0 "$1" "${doctor[@]}"
  eval "$(grep -A1 -F "$1" out | sed -n 's/^ *\$ sudo //p' | head -1)" >/dev/null
  expect 0 "Warnings: 0" "${doctor[@]}"
  ! grep -qF "$1" out || fail "the remedy left: $1"
}
ip link set near mtu 1000
expect 0 "WARNING  mtu" "${doctor[@]}"
mend "near has an MTU of 1000"
if hash sysctl 2>/dev/null && sysctl -qw net.ipv4.conf.all.rp_filter=0 net.ipv4.conf.near.rp_filter=1; then
  mend "near filters by reverse path"
fi

# The MTU shrinks under a stream that has agreed on larger packets.
"$GPUGRAB" grab gige:10.7.0.2 --seconds 3 2>grab.log &
started+=($!)
await grab.log Backend
sleep 0.5
ip link set near mtu 1500
wait $!
tail -1 grab.log | grep -q "exceed the MTU of near, 1500. Try: sudo ip link set near mtu 9000" || fail "$(cat grab.log)"
ip link set near mtu 9000

expect 0 "use --set AcquisitionFrameRate=" "${doctor[@]}" --set DeviceLinkThroughputLimit=1000000
expect 0 "WARNING  wire" "${doctor[@]}" --set DeviceLinkThroughputLimit=125000000 --set SimFrameLossRatio=0.3
expect 0 "waiting for a trigger" "${doctor[@]}" --set SimFrameLossRatio=0 --set TriggerMode=On

expect 0 "lost on the wire" "$GPUGRAB" grab sim --set Height=50 --set SimFrameLossRatio=0.3 --frames 20 --json
grep -q '"diagnosis" : "' out || fail "the JSON has no diagnosis"
expect 2 "not an IPv4 address" "$GPUGRAB" doctor gige:x
