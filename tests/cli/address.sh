#!/usr/bin/env bash
# First contact with a camera on another host: in the wrong subnet, with a packet size that the link
# cannot carry, and by its user's name.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"
make_far_host

# A simulator can only move to an address that its host has.
"${far[@]}" sh -c 'ip address add 192.168.77.5/24 dev far; ip address add 10.7.0.30/24 dev far'
"${far[@]}" "$GPUGRAB" simulate --address 192.168.77.5 --discoverable --set DeviceUserID=Belt \
  --set Width=320 --set Height=240 2>simulator.log &
started+=($!)
await simulator.log Simulating

expect 0 '"reachable" : false' "$GPUGRAB" list --json
grep -q '"interface" : "near"' out || fail "the interface is missing"
expect 2 "gpugrab address" "$GPUGRAB" grab belt
"$GPUGRAB" doctor >out 2>err || true
grep -qE "gpugrab address \S+ 10\.7\.0\.[0-9]+/24" out || fail "doctor gave no command"

expect 2 "outside the subnet of near" "$GPUGRAB" address Belt 10.8.0.30/24
expect 2 "taken by" "$GPUGRAB" address Belt 10.7.0.1/24
expect 2 "with a prefix" "$GPUGRAB" address Belt 10.7.0.30
expect 0 "10.7.0.30" "$GPUGRAB" address Belt 10.7.0.30/24 --persistent
expect 0 $'gige:10.7.0.30' "$GPUGRAB" list

expect 0 9000 "$GPUGRAB" features belt --set GevSCPSPacketSize=9000 --get GevSCPSPacketSize
ip link set near mtu 1500
expect 0 "5 delivered, 0 incomplete" "$GPUGRAB" grab belt --frames 5
expect 0 1500 "$GPUGRAB" features belt --get GevSCPSPacketSize
expect 0 "5 delivered, 0 incomplete" "$GPUGRAB" grab gige:10.7.0.30 --frames 5 --set SimTestPackets=0 \
  --set GevSCPSPacketSize=9000

expect 0 "192.168.77.5" "$GPUGRAB" address Belt 192.168.77.5/24 --force
simulate second.log --address 127.0.0.2 --discoverable --set DeviceUserID=Belt
expect 2 "SIM7F000002" "$GPUGRAB" features Belt
grep -q SIMC0A84D05 err || fail "the first camera of that name is not listed"
