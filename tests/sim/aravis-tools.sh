#!/usr/bin/env bash
# Aravis's own programs must accept the simulator.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"
[[ $ISOLATED == yes ]] || skip "this system allows no network namespace, and these tests would broadcast"
command -v arv-test-0.8 arv-tool-0.8 >/dev/null || skip "Aravis's tools are not installed"

simulate simulator.log --address 127.0.0.2 --discoverable --set Width=640 --set Height=480
expect 0 "gpugrab-Simulator-SIM7F000002" arv-tool-0.8
expect 0 "Width = 640" arv-tool-0.8 -a 127.0.0.2 control Width
expect 0 "TriggerSource" arv-tool-0.8 -a 127.0.0.2 values
if grep -i error out err; then fail "arv-tool met an error"; fi

expect 0 n_completed_buffers arv-camera-test-0.8 -n 127.0.0.2 --duration 2 --no-packet-socket
grep -Eq 'n_completed_buffers += [1-9]' out || fail "arv-camera-test got no frame"
grep -Eq 'n_failures += 0' out || fail "arv-camera-test got a bad frame"

printf '[gpugrab:Simulator]\nSensorSize=8192;8192\nSchema=1.1.0\n' >arv-test.cfg
expect 0 SUCCESS arv-test-0.8 -c arv-test.cfg
cat out
# The two frame rate checks depend on the machine's load, so they are not held against the simulator.
if grep FAILURE out | grep -v FrameRate; then fail "arv-test found a failure"; fi
