# shellcheck shell=bash
# What the shell tests share. Each runs in an empty folder that is removed at the end.
set -euo pipefail

scratch=$(mktemp -d)
started=()
finish() {
  for pid in "${started[@]}"; do kill "$pid" 2>/dev/null || true; done
  rm -rf "$scratch"
}
trap finish EXIT
cd "$scratch"

fail() {
  echo "FAILED: $*" >&2
  cat out err >&2 2>/dev/null || true
  exit 1
}

skip() {
  echo "SKIPPED: $*"
  exit 77
}

# expect STATUS TEXT COMMAND...: TEXT must be in what the command prints, left in `out` and `err`.
expect() {
  local wanted=$1 text=$2 status=0
  shift 2
  # CTest shows this if the test fails, so a command that hangs has a name.
  echo "Running: $*"
  "$@" >out 2>err || status=$?
  [[ $status == "$wanted" ]] || fail "$* exited with $status, not $wanted"
  grep -qF -- "$text" out err || fail "$* did not say: $text"
}

# await FILE TEXT: FILE must be new. A background command empties its file only once it runs, and
# until then it also ignores Ctrl-C.
await() {
  for _ in $(seq 600); do
    grep -qF -- "$2" "$1" 2>/dev/null && return
    sleep 0.1
  done
  fail "$1 never said: $2"
}

# simulate LOG ARGUMENT...: leaves the process in `simulator`.
simulate() {
  local log=$1
  shift
  "$GPUGRAB" simulate "$@" 2>"$log" &
  simulator=$!
  started+=("$simulator")
  await "$log" Simulating
}

# A second host in a network namespace of its own: it is 10.7.0.2 on `far`, and this one 10.7.0.1 on
# `near`. Commands run there after "${far[@]}".
make_far_host() {
  { [[ $ISOLATED == yes ]] && hash ip nsenter 2>/dev/null; } || skip "this needs network namespaces, ip and nsenter"
  unshare -n sh -c 'echo ready; exec sleep 600' >far.log &
  started+=($!)
  await far.log ready
  far=(nsenter -t $! -n)
  ip link add near mtu 9000 type veth peer name far mtu 9000 netns $! || skip "this system has no veth"
  ip address add 10.7.0.1/24 dev near
  ip link set near up
  "${far[@]}" sh -c 'ip address add 10.7.0.2/24 dev far; ip link set far up; ip link set lo up'
}
