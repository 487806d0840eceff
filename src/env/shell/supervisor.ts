// The program of a resident shell. Keep it to the features of bash 3.2, which macOS ships.
import { quote } from "./words.ts";

/**
 * Commands write to a pipe (3) that `cat` relays to Rein. Whatever outlives its command keeps that pipe, so the relay is
 * then replaced; and when a relay ends, for that reason or because Rein has gone, its twin drains the pipe. A background
 * job therefore never blocks, never turns up in a later command's output, and can outlive Rein. Where `rein_logs`
 * is set, the twin writes to a log of that name and the relay's number, and moves it aside when it is 4 MB at most.
 *
 * Forking costs more than all else here, so the relay is kept where Linux shows that every process started since the
 * command's own has ended. Any doubt counts as a survivor, and parents are looked for before their children, so that none
 * slips through by forking. A command's `killall cat` is not meant for the relay.
 */
const OUTPUT = `
rein_drain() {
  umask 077; set -C
  local log=$rein_logs-$rein_relays first
  while [ -n "$rein_logs" ] && IFS= read -r -d '' -n 1 first; do
    mv -f "$log" "$log.old"
    { printf %s "$first" && dd bs=16384 count=256; } >"$log" || break
  done
  cat
}
rein_new_relay() {
  kill -KILL $rein_relay 2>/dev/null
  rein_relays=$((rein_relays + 1))
  exec 3> >(exec 3>&- 4<&0 2>/dev/null; trap '' TERM; exec cat 5> >(exec >/dev/null; trap - TERM; read -r; rein_drain <&4; exit))
  rein_relay=$!
}
rein_none_left() {
  local seen=$((rein_last - 1)) newest
  while read -r _ _ _ _ newest 2>/dev/null </proc/loadavg; do
    (( SECONDS - rein_began < 2 && newest >= rein_last && newest - rein_last < 100 )) || break
    (( newest > seen )) || return 0
    while (( seen < newest )); do [ ! -e /proc/$((++seen)) ] || return 1; done
    (( newest > rein_last )) || return 0
  done
  return 1
}
rein_keep_relay() { kill -0 $rein_relay 2>/dev/null || rein_new_relay; }
rein_finish() { rein_none_left || rein_new_relay; }
`;

/** A tree is the command's process group, their descendants, and on Linux the orphans that still carry its id. */
const STOPPING = `
rein_tree() {
  ps -A -o pid= -o ppid= -o pgid= | awk -v root=$rein_job '
    { parent[$1] = $2; if ($3 == root) ours[$1] = 1 }
    END { do { more = 0; for (p in parent) if (!(p in ours) && parent[p] in ours) { ours[p] = 1; more = 1 } } while (more)
          for (p in ours) print p }'
  grep -lsF "REIN_COMMAND_ID=$rein_mark" /proc/[0-9]*/environ | cut -d/ -f3
}
rein_stop() {
  [ -n "$rein_job" ] || return 0
  local PATH=$PATH:/usr/bin:/bin try
  local pids=$(rein_tree)
  kill -TERM -- -$rein_job $pids
  for try in 1 2 3 4 5 6 7 8 9 10; do kill -0 -- -$rein_job || break; sleep 0.03; done
  kill -KILL -- -$rein_job $pids $(rein_tree)
} 2>/dev/null
trap 'rein_stopped=1; rein_stop' TERM
trap 'rein_closed=1; rein_stop' HUP
trap : USR1
`;

/**
 * Given a program and its arguments, a new bash would only replace itself with that program. As in make, it is then left
 * out, unless it has a script to read first, or the name is a builtin, a keyword, a function or no executable.
 */
const PLAIN = `
rein_plain() {
  if [ -z "$BASH_ENV" ] && ! PATH=/dev/null type "\${2%% *}" && hash "\${2%% *}"; then set -- "$1" "$2" program; fi &>/dev/null
  [ -z "$3" ] || eval "exec $2"
  exec "$1" -c "$2"
}
rein_long() { exec "$1" -c 'eval "$(cat <&3)"' 3< <(printf %s "$2"); }
`;

/**
 * Messages end with a NUL. One is shell code; an empty one stops the running command, and `&` stops the wait for it. A
 * listener passes them on, so that they are heard while the shell waits, and so is the end of the input, however Rein ended.
 */
const MESSAGES = `
rein_run() {
  rein_mark=$1 rein_stopped= rein_began=$SECONDS
  rein_keep_relay
  printf '%s<' $rein_mark >&3
  set -m
  (export REIN_COMMAND_ID=$rein_mark; rein_set_up; shift; "$@") </dev/null >&3 2>&3 3>&- &
  rein_job=$! rein_last=$!
  set +m
  [ -z "$rein_stopped$rein_closed" ] || rein_stop
  wait $rein_job 2>/dev/null
  rein_code=$?
  rein_keep_relay
  rein_none_left
  printf '\\036%s>%03d%010d%010d%d' $rein_mark $rein_code $rein_job $rein_relays $? >&3
  rein_job=
}
rein_listen() {
  while IFS= read -r -d '' message; do
    case $message in '') kill -TERM $$;; '&') kill -USR1 $$;; *) printf '%s\\0' "$message";; esac
  done
  kill -HUP $$ 2>/dev/null
}
hash cat 2>/dev/null || hash -p /bin/cat cat
while IFS= read -r -d '' rein_message; do eval "$rein_message"; done < <(rein_listen)
`;

/** The first message. It is not an argument, where a `pkill -f` for any of its words would find it. */
export const SUPERVISOR = `${OUTPUT}${STOPPING}${PLAIN}${MESSAGES}\0`;
export const SUPERVISOR_ARGS = ["--norc", "-c", `read -r -d '' rein_shell; eval "$rein_shell"`];

/** Linux refuses a single argument of 128 KB. */
const ARGUMENT_LIMIT = 100_000;
/** A name and words, in which a shell has nothing to expand or interpret. */
const IS_PLAIN = /^\w[\w.+-]*( ([\w ./=:,+@%-]|'[^']*'|"[^"$`\\]*")*)?$/;

/** What a resident shell runs to the effect of `shell -c command`. */
export function invocation(shell: string, command: string, isResident: boolean): string {
  if (Buffer.byteLength(command) >= ARGUMENT_LIMIT) return `rein_long ${quote(shell)} ${quote(command)}`;
  if (isResident && IS_PLAIN.test(command)) return `rein_plain ${quote(shell)} ${quote(command)}`;
  return `exec ${quote(shell)} -c ${quote(command)}`;
}
