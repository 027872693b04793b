# shellcheck shell=sh
# shellcheck disable=SC2154 # $run is set by fence, in session.sh
# Running the author's shell. Its text, environment and profile come in $CB_SCRIPT, $CB_ENV and
# $CB_SOURCE, so that none of them is in a process's arguments or on disk.

# shellcheck disable=SC2016
START='cb_script=$CB_SCRIPT cb_env=$CB_ENV cb_source=$CB_SOURCE
unset CB_SCRIPT CB_ENV CB_SOURCE
if [ -r "$cb_source" ]; then . "$cb_source"; fi
eval "$cb_env"
set -e
eval "$cb_script"'

# author USER WRAPPER...: becomes the author's shell, under the wrapper.
author() {
    umask "$CB_UMASK"
    if [ -n "$CB_LOCALE" ]; then LC_ALL=$CB_LOCALE; else unset LC_ALL; fi
    is_self "$1" || set -- "$@" runuser -u "$1" --
    shift
    unset CB_LIB CB_NONCE CB_UMASK CB_LOCALE CB_USER
    export CB_SCRIPT CB_ENV CB_SOURCE
    exec "$@" sh -c "$START" sh
}

# Sets $now, in hundredths of a second.
clock() {
    read -r now _ </proc/uptime
    now=${now%.*}${now#*.}
}

# members SESSION: sets $members to the live processes of a session and their descendants.
# Those found by an earlier call stay in, since a child that has lost its parent is still ours.
members() {
    known=" $members " members=
    for file in /proc/[0-9]*/stat; do
        read -r line 2>/dev/null <"$file" || continue
        # shellcheck disable=SC2086
        set -- "$1" "${line%% *}" ${line##*) }
        if [ "$3" = Z ]; then continue; fi
        case "$known$members " in *" $2 "* | *" $4 "*) ;; *) [ "$6" = "$1" ] || continue ;; esac
        members="$members $2"
    done
}

# end_session SESSION SIGNAL TENTHS: fails if a process is left after that long.
end_session() {
    members "$1"
    # shellcheck disable=SC2086
    kill -s "$2" -- "-$1" $members 2>/dev/null
    clock
    deadline=$((now + $3 * 10))
    while members "$1" && [ -n "$members" ]; do
        clock
        [ "$now" -lt "$deadline" ] || return 1
        # shellcheck disable=SC2086
        if [ "$2" = KILL ]; then kill -s KILL $members 2>/dev/null; fi
        sleep 0.1
    done
}

# bounded SECONDS INPUT LEADER_FILE USER WRAPPER...: sets $status to the exit status, or to "timeout".
bounded() {
    seconds=$1 input=$2 leader_file=$3
    shift 3
    clock
    started=$now
    author "$@" <"$input" 2>&1 3>&- 4>&- 8>&- &
    leader=$!
    echo $leader >"$leader_file"
    wait $leader 2>/dev/null
    status=$?
    clock
    if [ $((now - started + 1)) -ge $((seconds * 100)) ] && { [ $status = 124 ] || [ $status = 137 ]; }; then status=timeout; fi
}

# probe LIMIT SECONDS USER: read-only shell. It leaves no process and no file behind.
probe() {
    {
        status=$({
            {
                bounded "$2" /dev/null /dev/null "$3" timeout -k 5 "$2"
                kill -s KILL -- "-$leader" 2>/dev/null
                echo "$status" >&3
            } | head -c "$1" >&4 3>&-
        } 3>&1)
    } 4>&1
    frame "$status"
}

# start ID LIMIT SECONDS USER ANSWERS: claims the id, and leaves a supervisor that outlives the link.
start() {
    job=$run/$1
    shift
    if ! [ -d "$job" ]; then
        read -r boot </proc/sys/kernel/random/boot_id
        if ! { mkdir "$job" && echo "$boot" >"$job/boot" && { [ "$4" = 0 ] || mkfifo "$job/answers" "$job/in"; } &&
            sync "$job/boot" "$job" "$run" && exec 8>"$job/alive" && flock 8; }; then
            rm -rf "$job"
            not_written "$run"
            frame $?
            return
        fi
        export CB_LIB CB_SCRIPT CB_ENV CB_SOURCE CB_UMASK CB_LOCALE CB_USER
        # shellcheck disable=SC2016
        setsid sh -c 'eval "$CB_LIB"; supervise "$@"' sh "$job" "$@" >/dev/null 2>&1 9>&- &
    fi
    frame 0
}

# Passes on this many answers, and then lets the command read the end of its input.
feed() {
    left=$1
    while [ "$left" -gt 0 ] && IFS= read -r line; do
        printf '%s\n' "$line"
        left=$((left - 1))
    done
}

# shellcheck disable=SC2094 # the output is only tested for being empty
# supervise JOB LIMIT SECONDS USER ANSWERS. Descriptor 8 holds the lock that says it is alive.
supervise() {
    {
        input=/dev/null
        if [ "$5" != 0 ]; then
            input=$1/in
            feed "$5" <>"$1/answers" >"$input" 8>&- &
            feeder=$!
        fi
        # Time running out ends only a thin shell, so that the script's descendants still have their parents.
        # shellcheck disable=SC2016
        bounded "$3" "$input" "$1/session" "$4" setsid timeout --foreground -s KILL "$3" sh -c '"$@"; exit' sh
        if [ "$status" = timeout ]; then end_session "$leader" TERM 50 || end_session "$leader" KILL 50; fi
        if [ "$5" != 0 ]; then kill "$feeder"; fi
        echo "$status" >"$1/exit"
    } | {
        # What passes the limit is drained, so that the writer is neither blocked nor killed.
        stdbuf -o0 head -c "$2"
        if [ -s "$1/out" ]; then exec cat >/dev/null; fi
    } >"$1/out" 8>&-
    true >"$1/drained"
}

# poll JOB OFFSET CHECK: output from OFFSET on. A daemon may hold the output open for ever, so a
# command can have exited and not be drained. With CHECK, also asks whether the supervisor lives.
poll() {
    job=$CB_HOME/$1 state=running
    if [ -n "$3" ] && ! [ -s "$job/exit" ] && { ! [ -d "$job" ] || flock -n "$job/alive" true; }; then
        if has_restarted "$1"; then state=restarted; else state=lost; fi
    fi
    if [ -s "$job/exit" ]; then
        read -r status <"$job/exit"
        if [ -e "$job/drained" ]; then state="drained $status"; else state="exited $status"; fi
    fi
    if [ -s "$job/out" ]; then dd if="$job/out" bs=1M skip="$2" count=1 iflag=skip_bytes status=none 2>/dev/null; fi
    frame "$state"
}

# has_restarted JOB: whether the host has booted since the command was claimed.
has_restarted() {
    read -r boot </proc/sys/kernel/random/boot_id
    [ -s "$CB_HOME/$1/boot" ] && read -r claimed <"$CB_HOME/$1/boot" && [ "$claimed" != "$boot" ]
}

# answer ID NUMBER: sends $CB_ANSWER, once. Sent twice, it would answer the next prompt.
answer() {
    if mkdir "$run/$1/answer-$2" 2>/dev/null; then
        printf '%s\n' "$CB_ANSWER" 1<>"$run/$1/answers"
    fi
    frame 0
}

# stop ID: asks, then forces, and lists whatever is still there.
stop() {
    [ -s "$run/$1/session" ] || sleep 1
    read -r session <"$run/$1/session" || exit
    members=
    end_session "$session" TERM 100 || end_session "$session" KILL 50
    printf %s "$members"
    frame 0
}

# discard ID...: output may hold a secret, so it goes once the portal has it.
discard() {
    for id; do
        if [ -s "$run/$id/out" ]; then rm -f -- "$run/$id/out"; fi
    done
}
