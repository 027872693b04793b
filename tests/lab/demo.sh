#!/usr/bin/env bash
# The portal on four lab hosts, with one change done and one waiting for review. Run by `./dev demo`.
#
#   demo.sh BINARY ADDRESS:PORT
set -euo pipefail
binary=$(realpath "$1") listen=$2 here=$(dirname "$(realpath "$0")")
lab=$(mktemp -d -t changebook-demo.XXXXXX)
portal=

clean_up() {
    trap '' INT TERM
    if [ -n "$portal" ]; then kill "$portal" 2>/dev/null || true; fi
    exec 3>&-
    wait
    rm -rf "$lab"
}
trap clean_up EXIT
trap exit INT TERM

# await FILE TEXT PID
await() {
    until grep -qs "$2" "$1"; do
        if ! kill -0 "$3" 2>/dev/null; then
            cat "$1" >&2
            exit 1
        fi
        sleep 0.1
    done
}

"$binary" serve --data-dir "$lab/data" --listen "$listen" >"$lab/portal.log" 2>&1 &
portal=$!

# The hosts live for as long as this script holds the pipe open.
mkfifo "$lab/alive"
exec 3<>"$lab/alive"
ssh-keygen -q -t ed25519 -N '' -f "$lab/key"
network=127.$((RANDOM % 200 + 10)).$((RANDOM % 250))
number=0
for host in masters:lsf-master workers:lsf-work-01 workers:lsf-work-02 workers:lsf-work-03; do
    name=${host#*:} number=$((number + 1))
    etc=$lab/$name/upper/etc
    mkdir -p "$etc/security/limits.d"
    # One host differs, so that the plan has an odd one to show.
    soft=$([ $number = 4 ] && echo 4096 || echo 1024)
    printf '# Open files\n* hard nofile 8192\n* soft nofile %s\n' "$soft" >"$etc/security/limits.d/90-nofile.conf"
    printf 'Welcome to %s.\n' "$name" >"$etc/motd"
    "$here/host.sh" "$lab" "$name" "$network.$number" 2222 <"$lab/alive" >"$lab/$name.log" 2>&1 3>&- &
    await "$lab/$name.log" ready $!
    printf '[%s]\n%s ansible_host=%s ansible_port=2222\n' "${host%:*}" "$name" "$network.$number" >>"$lab/inventory"
done
cat "$lab"/*/known_hosts >"$lab/known_hosts"
await "$lab/portal.log" 'ready at' $portal
CHANGEBOOK_URL=$(sed -n 's/.*ready at //p' "$lab/portal.log")
export CHANGEBOOK_URL

password=$(od -An -N6 -tx1 /dev/urandom | tr -d ' ')
declare -A tokens
for role in admin engineer reviewer; do
    "$binary" admin add-user $role --role $role --password-stdin --data-dir "$lab/data" <<<"$password" >/dev/null
    tokens[$role]=$("$binary" admin token $role --data-dir "$lab/data")
done
as() {
    CHANGEBOOK_TOKEN=${tokens[$1]} "$binary" "${@:2}"
}

# submit TITLE FLAGS...: prints the new change's id.
submit() {
    local id
    id=$(as engineer new --title "$@" --set targets=masters,workers --window "$(date -u +%FT%H:00:00Z)/$(date -u -d '8 hours' +%FT%H:00:00Z)")
    as engineer plan "$id" >/dev/null && as engineer submit "$id" >/dev/null && echo "$id"
}

{
    as admin credential add lab --key-file "$lab/key"
    as admin host import "$lab/inventory" --credential lab --known-hosts "$lab/known_hosts"
    past=$(submit 'Announce the maintenance of /data' --playbook login-notice --set 'notice=/data is read-only on Saturday from 23:00. 周六 23:00 起 /data 只读。')
    as reviewer approve "$past" --digest "$(CHANGEBOOK_LANG=en as reviewer show "$past" | sed -n 's/^Digest: //p')"
    as engineer run "$past"
} >/dev/null
waiting=$(submit 'Raise the open-file limit on the farm' --playbook open-file-limit)

cat <<END

Changebook is running with four lab hosts.

  Open       $CHANGEBOOK_URL/changes/$waiting
  Sign in    as reviewer to approve it, as engineer to run it, or as admin
  Password   $password

For the command line:
  export CHANGEBOOK_URL=$CHANGEBOOK_URL CHANGEBOOK_TOKEN=${tokens[engineer]}

Press Ctrl-C to stop. Everything is then removed.
END
wait $portal
