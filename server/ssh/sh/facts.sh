# shellcheck shell=sh
# Questions about a host. Nothing here writes.

system() {
    printf '%s\n' "$CB_USER" "$CB_GROUP"
    uname -nrm
    read -r boot </proc/sys/kernel/random/boot_id
    printf '%s\n' "$boot"
    frame identity
    cat /etc/os-release 2>/dev/null
    frame release
    cat /proc/self/mountinfo
    frame mounts
}

# One line for each path, in order: its fields, or stat's own complaint. Then each link's target.
stats() {
    stat --printf '%f\t%s\t%u\t%g\t%U\t%G\n' -- "$@"
    frame stat
    for path; do
        if [ -L "$path" ]; then readlink -n -- "$path"; fi
        frame link
    done
}

# contents LIMIT PATH...
contents() {
    limit=$1
    shift
    for path; do
        if [ -f "$path" ] && ! [ -L "$path" ]; then
            head -c "$limit" -- "$path"
            frame $?
        else
            frame missing
        fi
    done
}

children() {
    if [ -d "$1" ]; then
        ls -A -- "$1"
        frame $?
    else
        frame missing
    fi
}

account() {
    if id -un -- "$1" 2>/dev/null; then
        id -gn -- "$1" 2>/dev/null
        frame 0
    else
        frame missing
    fi
}

group() {
    if row=$(getent -- group "$1"); then
        printf '%s\n%s\n' "${row%%:*}" "${row%%:*}"
        frame 0
    else
        frame missing
    fi
}
