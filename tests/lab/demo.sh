#!/usr/bin/env bash
# The portal on a six-host cluster of the LSF simulator, with three changes done and one waiting for
# review. Run by `./dev demo`.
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
echo "Starting six lab hosts."
declare -A machines=()
for name in lsf-master-0{1,2} lsf-work-0{1,2,3} hpc-submit; do
    "$here/machine.sh" "$lab" "$name" $((${#machines[@]} + 1)) <"$lab/alive" >"$lab/$name.log" 2>&1 3>&- &
    machines[$name]=$!
done
for name in "${!machines[@]}"; do await "$lab/$name.log" '^ready' "${machines[$name]}"; done
"$here/lsf/cluster.sh" "$lab" >"$lab/inventory" 3>&-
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

# quietly ROLE COMMAND...: shows the output only of a command that fails.
quietly() {
    as "$@" >"$lab/last.log" 2>&1 || { cat "$lab/last.log" >&2 && exit 1; }
}

# submit TITLE PLAYBOOK KEY=VALUE...: sets `id`.
submit() {
    local values=("${@:3}")
    id=$(as engineer new --title "$1" --playbook "$2" "${values[@]/#/--set=}" \
        --window "$(date -u +%FT%H:00:00Z)/$(date -u -d '8 hours' +%FT%H:00:00Z)")
    quietly engineer plan "$id"
    quietly engineer submit "$id"
}

carry_out() {
    echo "Running a past change: $1."
    submit "$@"
    quietly reviewer approve "$id" --digest "$(CHANGEBOOK_LANG=en as reviewer show "$id" | sed -n 's/^Digest: //p')"
    quietly engineer run "$id"
}

quietly admin credential add lab --key-file "$lab/key"
quietly admin host import "$lab/inventory" --credential lab --known-hosts "$lab/known_hosts"
cluster=(cluster=lab top=/data/nfs/lsf/lsf test_user=user1)
carry_out 'Add an urgent queue and fair shares' lsf-queues "${cluster[@]}" shares=design:5:user1,verify:3:user2
carry_out 'Count the simulation licences' lsf-licence-pool "${cluster[@]}" resource=sim_licence count=20
carry_out 'Announce the maintenance of /data' login-notice targets=masters,workers \
    'notice=/data is read-only on Saturday from 23:00. 周六 23:00 起 /data 只读。'
submit 'Add hpc-submit as a submit host' lsf-add-submit-host "${cluster[@]}" submit=hpc-submit \
    mountpoint=/data/nfs/lsf export=/shared/lsf fs_type=none fs_options=bind

cat <<END

Changebook is running with six lab hosts. Their LSF is a simulator.

  Open       $CHANGEBOOK_URL/changes/$id
  Sign in    as reviewer to approve it, as engineer to run it, or as admin
  Password   $password

For the command line:
  export CHANGEBOOK_URL=$CHANGEBOOK_URL CHANGEBOOK_TOKEN=${tokens[engineer]}

Press Ctrl-C to stop. Everything is then removed.
END
wait $portal
