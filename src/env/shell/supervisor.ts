/**
 * What a resident bash reads first. It needs nothing newer than bash 3.2, which macOS ships.
 *
 * Each command writes to a pipe of its own, which `cat` relays to the shell's output between two marks. When the command
 * has ended, whatever still holds that pipe is a background job: its output is drained from then on, so it neither blocks
 * nor turns up in a later command's output, and it outlives Rein. The shell itself only reads its input, so it hears a
 * request to stop; and when that input closes, however Rein ended, it stops the running command.
 */
export const SUPERVISOR = `
hash cat 2>/dev/null || hash -p /bin/cat cat
rein_start() {
  exec 4< <(rein_work "$1" 2>/dev/null </dev/null 4<&-)
  rein_worker=$!
  cat <&4 4<&- &
  rein_relay=$!
}
rein_work() {
  trap 'rein_stopped=1' TERM
  printf '%s<' "$1"
  set -m
  (export REIN_COMMAND_ID=$1; rein_command) 2>&1 &
  rein_job=$!
  set +m
  [ -n "$rein_stopped" ] || wait $rein_job
  rein_code=$?
  if [ -n "$rein_stopped" ]; then trap '' TERM PIPE; rein_end_tree $rein_job "$1"; rein_code=143; fi
  printf '%s>%03d' "$1" $rein_code
}
rein_finish() {
  rein_worker=
  if kill -KILL $rein_relay 2>/dev/null; then
    wait $rein_relay 2>/dev/null
    cat <&4 4<&- >/dev/null 2>&1 &
  fi
  exec 4<&-
}
rein_stop() { [ -z "$rein_worker" ] || kill -TERM $rein_worker 2>/dev/null; }
rein_tree() {
  ps -A -o pid= -o ppid= -o pgid= | awk -v root=$1 '
    { parent[$1] = $2; if ($3 == root) ours[$1] = 1 }
    END { do { more = 0; for (p in parent) if (!(p in ours) && parent[p] in ours) { ours[p] = 1; more = 1 } } while (more)
          for (p in ours) print p }'
  grep -lsF "REIN_COMMAND_ID=$2" /proc/[0-9]*/environ | cut -d/ -f3
}
rein_end_tree() {
  PATH=$PATH:/usr/bin:/bin
  rein_pids=$(rein_tree "$@")
  kill -TERM -- -$1 $rein_pids
  for rein_try in 1 2 3 4 5 6 7 8 9 10; do kill -0 -- -$1 || break; sleep 0.03; done
  kill -KILL -- -$1 $rein_pids $(rein_tree "$@")
}
trap rein_stop EXIT
`;
