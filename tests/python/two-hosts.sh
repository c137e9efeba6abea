#!/usr/bin/env bash
# The Holoscan sample across two network namespaces. Arguments: Python, and the sample.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

ulimit -s 32768
"$1" -c 'import holoscan.core' 2>/dev/null || skip "Holoscan is not installed"
make_far_host
# A fragment ends when it has heard nothing for this long.
export HOLOSCAN_UCX_NETWORK_CONNECTION_TIMEOUT=15000

# Frames whose ids, times and pixels are known beforehand.
expect 0 "Recorded 20 frames" "$GPUGRAB" record sim take --set Width=320 --set Height=240 --set SimPattern=Counter --frames 20
# Holoscan's transport finds interfaces in /sys, which must be the namespace's own.
with_own_sys=(unshare -m sh -c 'mount -t sysfs sysfs /sys && exec "$@"' -)
"${with_own_sys[@]}" true || skip "this system lets no namespace mount /sys"
sample=("${with_own_sys[@]}" timeout -k 5 200 "$1" -B "$2" --camera replay:take --frames 20 --address 10.7.0.1:10000)

# A worker that finds the driver at once may be called back before it listens, so it starts first.
HOLOSCAN_MAX_CONNECTION_RETRY_COUNT=120 "${far[@]}" "${sample[@]}" --worker --fragments capture &>capture.log &
capture=$!
started+=("$capture")
await capture.log "AppWorkerServer listening"
"${sample[@]}" --driver --worker --fragments analysis >analysis.log 2>err || fail "the analysis ended with $?"
wait "$capture" || fail "the capture ended with $?: $(cat capture.log)"
grep -q "from client at address 10.7.0.2" err || fail "the frames did not cross the link"

"$1" -B - <<'PYTHON' || fail "the frames have changed on their way"
import json
import gpugrab

received = [json.loads(line) for line in open("analysis.log") if line.startswith("{")]
with gpugrab.Stream("replay:take", "resize=160x120 output=mono8") as stream:
    for message, frame in zip(received, stream, strict=True):
        assert message["sum"] == frame.numpy().sum()
        for key in ("id", "timestamp_ns", "utc_ns"):
            assert message[f"camera.{key}"] == getattr(frame, key), (key, message)
        for key, count in vars(stream.counters).items():
            assert message[f"camera.{key}"] == count, (key, message)
assert len(received) == 20
PYTHON
