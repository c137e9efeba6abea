#!/usr/bin/env bash
# The commands, on the test producer, which is the argument.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"
[[ $ISOLATED == yes ]] || skip "listing would broadcast"
mkdir producers
cp "$1" producers/good.cti
echo "Some text" >producers/broken.cti
camera=gentl:producers/good.cti
small=(--set Width=320 --set Height=200 --set AcquisitionFrameRate=100)

expect 0 "The producer fills gpugrab's own buffers" "$GPUGRAB" grab $camera "${small[@]}" --frames 1 --out grabbed.raw --json
grep -qF '"receiver" : "gentl"' out || fail "the JSON names another receiver"
expect 0 Saved "$GPUGRAB" grab sim "${small[@]}" --frames 1 --out simulated.raw
cmp grabbed.raw simulated.raw
expect 0 '"buffers" : "producer"' "$GPUGRAB" grab $camera "${small[@]}" --set Device.TestRefusesMemory=1 --frames 3 --json
expect 0 "only a part of the frame" "$GPUGRAB" grab $camera "${small[@]}" --set Device.TestIncompleteEvery=2 --frames 5
expect 0 NewestOnly "$GPUGRAB" features $camera --set Stream.BufferHandlingMode=NewestOnly --get Stream.BufferHandlingMode
expect 0 "CxpLinkCount = 4" "$GPUGRAB" features $camera
expect 0 " complete, 0 incomplete, 3 delivered" "$GPUGRAB" grab "$camera#Link0" "$camera#Link1" "${small[@]}" --trigger-rate 20 --frames 3
expect 2 "To load that producer, write gentl:" "$GPUGRAB" grab producers/good.cti

# The recording names its camera, which must not be loaded to play it.
expect 0 Recorded "$GPUGRAB" record $camera take "${small[@]}" --frames 5
expect 0 "5 delivered" env LD_DEBUG=files "$GPUGRAB" grab replay:take --fast
! grep -q 'file=.*good\.cti' err || fail "the replay loaded the producer"

export GENICAM_GENTL64_PATH=$PWD/producers
expect 0 "good.cti#Link1" "$GPUGRAB" list
grep -qF "broken.cti: It cannot be loaded" err || fail "the broken producer was not named"
expect 0 "2 delivered" "$GPUGRAB" grab CXP101 "${small[@]}" --frames 2
expect 0 "WARNING  gentl" "$GPUGRAB" doctor
expect 0 "none was lost" "$GPUGRAB" doctor $camera "${small[@]}" --seconds 1
expect 0 "the grabber's PCIe link" "$GPUGRAB" doctor $camera "${small[@]}" --seconds 1 --set SimFrameLossRatio=0.3

# A vendor's producer must not make a host's only GigE camera one of several.
expect 2 "2 cameras were found" "$GPUGRAB" grab --frames 1
simulate simulator.log --address 127.0.0.1 --discoverable "${small[@]}"
expect 0 "gige:127.0.0.1: 1 delivered" "$GPUGRAB" grab --frames 1
