# shellcheck shell=sh
# Loaded into the kept shell, with the other files here. Each request runs in a subshell.
# A reply is a row of frames: any bytes, then a line with the request's nonce and a status.

frame() {
    printf '\n%s %s\n' "$CB_NONCE" "$1"
}

# Control commands get a fixed locale; the author's shell gets the login's own back.
# shellcheck disable=SC2034 # read in the other files
begin() {
    CB_UMASK=$(umask) CB_LOCALE=${LC_ALL-} CB_USER=$(id -un) CB_GROUP=$(id -gn 2>/dev/null)
    export LC_ALL=C PATH="$PATH:/usr/local/sbin:/usr/sbin:/sbin:/usr/bin:/bin"
    unset CDPATH QUOTING_STYLE POSIXLY_CORRECT
    umask 077
    cd / || return
    if [ "$CB_USER" = root ]; then CB_HOME=/var/lib/changebook; else CB_HOME=$HOME/.local/state/changebook; fi
    frame greeting
    printf %s "$CB_HOME"
    frame home
}

is_self() {
    [ -z "$1" ] || [ "$1" = "$CB_USER" ]
}

# as USER COMMAND...: runs a program, or a function of these files, as USER.
as() {
    if is_self "$1"; then
        shift
        "$@"
    else
        as_user=$1
        shift
        # shellcheck disable=SC2016
        CB_LIB=$CB_LIB CB_NONCE=$CB_NONCE runuser -u "$as_user" -- sh -c 'eval "$CB_LIB"; "$@"' sh "$@"
    fi
}

# fence CHANGE RUN LEASE: holds the change's lock for the rest of the request, and ends the
# request if a later worker has been here.
fence() {
    store=$CB_HOME/$1 run=$CB_HOME/$1/$2
    if ! [ -d "$run" ]; then
        frame gone
        exit
    fi
    exec 9>>"$store/lock"
    flock 9 || exit
    lease=0
    if [ -s "$store/lease" ]; then read -r lease <"$store/lease"; fi
    if [ "$lease" -gt "$3" ]; then
        frame fenced
        exit
    fi
    [ "$lease" = "$3" ] || echo "$3" >"$store/lease" || exit
}

# enter CHANGE RUN LEASE: makes the run's journal. If it is ever missing later, nothing can be
# concluded from a claim that is not in it.
enter() {
    mkdir -p "$CB_HOME/$1/$2" && fence "$@" && sync "$run" "$store" "$CB_HOME"
    frame $?
}

# settle ID: what the journal knows of an operation.
settle() {
    if [ -e "$run/$1.done" ]; then
        frame 'done'
    elif [ -e "$run/$1" ]; then
        frame claimed
    else
        frame unclaimed
    fi
}
