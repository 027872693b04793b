# shellcheck shell=sh
# shellcheck disable=SC2154 # $run is set by fence, in session.sh
# Changing one path. A node is described by its outline: "absent", "link TARGET",
# "file MODE OWNER:GROUP" or "directory MODE OWNER:GROUP".
# New content is the printf format $content, or the file $staged.

STALE=10 TORN=11 NOT_EMPTY=12 NOT_WRITTEN=13

# look PATH: sets $found to its outline and $links to its number of names.
look() {
    links=1
    if [ -L "$1" ]; then
        found="link $(readlink -- "$1")"
    elif [ -e "$1" ]; then
        found=$(stat -c '%04a:%h:%u:%g:%U:%G' -- "$1") || return
        if [ -d "$1" ]; then kind=directory; else kind='file'; fi
        set -f
        IFS=:
        # shellcheck disable=SC2086
        set -- $found
        unset IFS
        set +f
        links=$2 owner=$5 group=$6
        if [ "$owner" = UNKNOWN ]; then owner=$3; fi
        if [ "$group" = UNKNOWN ]; then group=$4; fi
        found="$kind $1 $owner:$group"
    else
        found=absent
    fi
}

# expect PATH OUTLINE
expect() {
    look "$1" && [ "$found" = "$2" ] || return $STALE
}

emit() {
    # shellcheck disable=SC2059
    if [ -n "${content+set}" ]; then printf -- "$content"; else cat -- "${staged:--}"; fi
}

# The last line names the file system, since "no space left" alone does not.
not_written() {
    df -k --output=avail,target -- "$1" | tail -n 1
    return $NOT_WRITTEN
}

# set_attributes PATH OUTLINE. The fifth digit makes chmod clear a directory's special bits too.
set_attributes() {
    set -- "$1" "${2#* }"
    # shellcheck disable=SC3067 # dash and bash both have these tests, which save a process
    if ! { [ "${2#* }" = "$CB_USER:$CB_GROUP" ] && [ -O "$1" ] && [ -G "$1" ]; }; then chown -- "${2#* }" "$1" || return; fi
    chmod "0${2%% *}" "$1"
}

# back_up USER PATH BACKUP. Another user reads for root, whom the server may squash.
back_up() {
    if is_self "$1"; then
        cp -a --remove-destination -- "$2" "$3"
    else
        as "$1" cat -- "$2" >"$3"
    fi || not_written "${3%/*}"
}

# write_new NAME OUTLINE MODEL MODEL_OUTLINE: a new file with MODEL's ACLs, capabilities and label.
# It is handled through its descriptor, so the directory's owner cannot swap in a link.
write_new() {
    if [ -e "$1" ] || [ -L "$1" ]; then rm -f -- "$1"; fi
    set -C
    {
        set +C
        [ -f /proc/self/fd/7 ] && emit >&7 &&
            if [ -n "$3" ]; then
                cp --attributes-only --preserve=mode,ownership,xattr -- "$3" /proc/self/fd/7
            fi &&
            { [ "$2" = "$4" ] || set_attributes /proc/self/fd/7 "$2"; }
    } 7>"$1"
    written=$?
    set +C
    [ $written = 0 ] || not_written .
}

# held COMMAND...: runs with descriptor 7 open on $path itself, and not on a link put in its place.
held() {
    {
        [ "$(readlink /proc/self/fd/7)" = "$path" ] || return $STALE
        "$@"
    } 7<"$name"
}

# For a file that has other names or is mounted. The space is reserved first.
overwrite() {
    size=$(stat -c %s -- "$temp") || return
    if ! complaint=$(fallocate -n -l "$size" /proc/self/fd/7 2>&1); then
        case $complaint in *space* | *quota*)
            printf '%s\n' "$complaint"
            not_written "$name"
            return
            ;;
        esac
    fi
    true >>/proc/self/fd/7 || return
    dd if="$temp" of=/proc/self/fd/7 bs=1M conv=notrunc status=none &&
        truncate -s "$size" /proc/self/fd/7 && sync /proc/self/fd/7 &&
        { [ "$before" = "$after" ] || set_attributes /proc/self/fd/7 "$after"; } &&
        case $(sha256sum <&7) in "$after_hash"*) ;; *) false ;; esac || return $TORN
}

# Everything that can fail without harm: the backup, the new file beside the old, and both hashes.
prepare() {
    set -- ${claim:+"$claim"} ${unsynced:+"$unsynced"} ${last_done:+"$last_done"}
    if [ -n "$backup" ]; then
        back_up '' "$name" "$backup" || return
        set -- "$@" "$backup"
    fi
    model=$like model_outline=
    if ! [ -f "$model" ]; then model=; fi
    if [ -n "$before_hash" ]; then model=$name model_outline=$before; fi
    if [ "$links" -gt 1 ] && [ -n "$before_hash" ]; then in_place=yes; fi
    case $after in
    file*)
        if [ -n "$in_place" ]; then
            write_new "$temp" '' '' ''
        else
            write_new "$temp" "$after" "$model" "$model_outline"
        fi || return
        set -- "$@" "$temp"
        ;;
    link*) ln -sfT -- "${after#link }" "$temp" || return ;;
    esac
    [ $# = 0 ] || sync -- "$@" || not_written . || return
    [ -n "$before_hash$after_hash" ] || return 0
    sums=$(sha256sum -- ${before_hash:+"$name"} ${after_hash:+"$temp"}) || return
    # Each is held to its own line: when only the mode changes, the two hashes are the same.
    case ${sums#\\} in "$before_hash"*) ;; *) return $STALE ;; esac
    case $sums in *"${after_hash:+$after_hash  $temp}") ;; *) not_written . ;; esac
}

commit() {
    case $before,$after in
    directory*,absent)
        rmdir --ignore-fail-on-non-empty -- "$name" && { ! [ -d "$name" ] || return $NOT_EMPTY; }
        ;;
    *,absent) rm -f -- "$name" ;;
    absent,directory*)
        mkdir -- "$name" || return
        held set_attributes /proc/self/fd/7 "$after" || { rmdir -- "$name" && false; }
        ;;
    directory*) held set_attributes /proc/self/fd/7 "$after" ;;
    *) if [ -n "$in_place" ]; then held overwrite && rm -f -- "$temp"; else mv -fT -- "$temp" "$name"; fi ;;
    esac
}

# apply BACKUP PATH BEFORE BEFORE_HASH AFTER AFTER_HASH IN_PLACE LIKE TEMP
apply() {
    backup=$1 path=$2 before=$3 before_hash=$4 after=$5 after_hash=$6 in_place=$7 like=$8 temp=./$9
    directory=${path%/*}/ name=./${path##*/}
    cd -P "$directory" && [ "${PWD%/}/" = "$directory" ] || return $STALE
    expect "$name" "$before" || return
    prepare && commit
    applied=$?
    if [ $applied != 0 ] && [ $applied != $TORN ]; then rm -f -- "$temp" ${backup:+"$backup"}; fi
    return $applied
}

apply_and_sync() {
    apply "$@" && { sync . || true; }
}

apply_as() {
    put_backup=$1
    shift
    case $put_backup in "$run"/*)
        as "$user" expect "$1" "$2" && back_up "$user" "$1" "$put_backup" && sync "$put_backup" || return
        put_backup=
        ;;
    esac
    cd / && sync "$claim" && emit | as "$user" apply_and_sync "$put_backup" "$@"
}

# put ID USER, then the arguments of apply. The claim is on disk before anything changes, and
# the mark that it is done goes to disk with the next write's.
put() {
    claim=$run/$1 user=$2
    shift 2
    if ! true >"$claim"; then
        not_written "$run"
    elif is_self "$user"; then
        apply "$@" && unsynced=$PWD
    else
        apply_as "$@"
    fi
    status=$?
    case $status in
    0) true >"$claim.done" && last_done=$claim.done ;;
    "$TORN") ;;
    *) rm -f -- "$claim" ;;
    esac
    if [ -n "$staged" ]; then rm -f -- "$staged"; fi
    frame $status
    return $status
}

flush() {
    [ -z "$last_done" ] || sync -- ${unsynced:+"$unsynced"} "$last_done"
}

# keep USER PATH BACKUP: backs up a file that a command is about to touch.
keep() {
    back_up "$@" && sync -- "$3"
    frame $?
}

# candidate PATH OUTLINE: new content under a passing name, for `validate` to judge.
candidate() {
    cd -P "${1%/*}/" && write_new "./${1##*/}" "$2" '' ''
}
