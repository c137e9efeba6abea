#!/usr/bin/env bash
# Commands that broadcast, and cameras in another process.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"
[[ $ISOLATED == yes ]] || skip "this system allows no network namespace, and these tests would broadcast"

expect 2 "No camera \"nothing\"" "$GPUGRAB" grab nothing
expect 2 "gpugrab grab sim" "$GPUGRAB" grab
expect 2 "range is 0 to 1" "$GPUGRAB" simulate --loss 2

simulate simulator.log --address 127.0.0.2 --discoverable --loss 0.01 --set Width=320 --set Height=240
expect 0 $'gpugrab-Simulator-SIM7F000002\tgige:127.0.0.2' "$GPUGRAB" list
expect 0 '"serial" : "SIM7F000002"' "$GPUGRAB" list --json
expect 0 "10 delivered, 0 incomplete" "$GPUGRAB" grab --frames 10

"$GPUGRAB" grab gige:127.0.0.2 --set Width=200 --json >grab.json 2>grab.log &
grabber=$!
started+=("$grabber")
await grab.log Backend
expect 0 "controlled by another program" "$GPUGRAB" features gige:127.0.0.2
expect 0 200 "$GPUGRAB" features gige:127.0.0.2 --get width
expect 2 "controlled by another program" "$GPUGRAB" features gige:127.0.0.2 --set Width=100
expect 2 "controlled by another program" "$GPUGRAB" grab gige:127.0.0.2
expect 0 '"holder" : "127.0.0.1"' "$GPUGRAB" list --json
kill -KILL "$simulator"
wait "$simulator" || true
simulate restarted.log --address 127.0.0.2
await grab.log "is back"
kill -INT "$grabber"
wait "$grabber"
grep -q '"reconnects" : 1,' grab.json || fail "the reconnection was not counted"
expect 0 "Width = 200" "$GPUGRAB" features gige:127.0.0.2

"$GPUGRAB" grab gige:127.0.0.2 --no-reconnect 2>strict.log &
grabber=$!
started+=("$grabber")
await strict.log Backend
kill -KILL "$simulator"
wait "$simulator" || true
simulate third.log --address 127.0.0.2
status=0
wait "$grabber" || status=$?
[[ $status == 1 ]] || fail "a lost camera ended with $status"
grep -q "Lost gige:127.0.0.2" strict.log || fail "the loss was not named"
