#!/usr/bin/env bash
# One booted lab host: systemd as process 1 and sshd on port 22, in namespaces of its own, on an
# overlay of the root that root.sh builds. Whatever it writes goes to LAB/NAME.
#
#   machine.sh LAB NAME ADDRESS
#
# ADDRESS lies in 198.18.0.0/15, in the same /24 for all hosts of a lab. Given only the last of its
# four numbers, the lab finds a free /24 by itself. LAB/NAME/address then holds the whole address.
#
# LAB holds `key.pub`, which may sign in as root, and `shared`, which every host sees at /shared
# in place of NFS. Files put under LAB/NAME/upper beforehand are there when it boots. The host
# prints "ready" and lives until its standard input closes. After `systemctl reboot`, or when
# started again, it has its old files and a new boot id.
#
# This guards the machine against mistakes, not against malice: the host's root can mount, and
# could turn on swap for the whole machine.
set -euo pipefail
umask 022
lab=$(realpath "$1") name=$2 address=$3 here=$(dirname "$(realpath "$0")")
home=$lab/$name

fail() {
    echo "$1" >&2
    exit 2
}

if ! [[ $address =~ ^(198\.1[89]\.[0-9]+\.)?[0-9]+$ ]] || ((${address##*.} < 1 || ${address##*.} > 253)); then
    fail "a booted host's address lies in 198.18.0.0/15 and ends in 1 to 253"
fi

# The name is the claim: two labs cannot both make the bridge of one network.
bridge_of() {
    echo "cb${1#198.}"
}

make_bridge() {
    local bridge ipv6
    bridge=$(bridge_of "$1")
    [ -z "$(ip route show root "$1.0/24")" ] && ip link add "$bridge" address 02:00:00:00:00:fe type bridge || return 1
    ipv6=/proc/sys/net/ipv6/conf/$bridge/disable_ipv6
    if [ -e "$ipv6" ]; then echo 1 >"$ipv6"; fi
    echo 0 >"/proc/sys/net/ipv4/conf/$bridge/forwarding"
    ip address add "$1.254/24" dev "$bridge"
    ip link set "$bridge" up
    echo "$1" >"$lab/network"
}

# Every running host holds a shared lock on LAB/members, so the last to leave can tell that it is.
join_network() {
    local network
    exec 8>"$lab/network.lock" 9>"$lab/members"
    flock 8
    if flock -n 9; then
        if [[ $address == *.* ]]; then
            make_bridge "${address%.*}" || fail "${address%.*}.0/24 is taken"
        else
            for _ in {1..100}; do make_bridge "198.$((18 + RANDOM % 2)).$((RANDOM % 256))" 2>/dev/null && break; done
        fi
    fi
    flock -s 9
    network=$(<"$lab/network")
    flock -u 8
    bridge=$(bridge_of "$network")
    if [[ $address == *.* && $address != "$network".* ]]; then
        fail "this lab's network is $network.0/24"
    fi
    address=$network.${address##*.}
}

leave_network() {
    flock 8
    if flock -n 9; then
        ip link delete "$bridge"
        rm "$lab/network"
    fi
    flock -u 9
}

power_on() {
    rm -f "$home/pid" "$home/ended"
    mkdir "$cgroup"
    (
        echo $BASHPID >"$cgroup/cgroup.procs"
        status=0
        unshare --mount --uts --ipc --pid --net --cgroup --fork --kill-child --propagation private \
            "$here/boot.sh" "$lab" "$name" "$address" "$lower" "$bridge" "/proc/$$/ns/net" || status=$?
        echo $status >"$home/ended"
    ) </dev/null >>"$home/log" 2>&1 8>&- 9>&- &
    disown
}

power_off() {
    [ -d "$cgroup" ] || return 0
    echo 1 >"$cgroup/cgroup.kill"
    until grep -qx 'populated 0' "$cgroup/cgroup.events"; do sleep 0.02; done
    find "$cgroup" -depth -type d -delete
    # The kernel would take its time over this, and the next boot wants the name.
    ip link delete "$bridge.${address##*.}" 2>/dev/null || true
}

is_up() {
    [ -s "$home/pid" ] && [ -e "/proc/$(<"$home/pid")/root/run/lab-ready" ]
}

# Waits a moment, and fails once standard input has closed.
is_wanted() {
    read -r -t 0.1 _ || (($? > 128))
}

clean_up() {
    trap '' INT TERM HUP
    power_off
    if [ -n "$bridge" ]; then leave_network; fi
}

lower=$("$here/root.sh")
cgroup=$(findmnt -n -f -t cgroup2 -o TARGET)$(sed -n 's/^0:://p' /proc/self/cgroup)/changebook-lab-$$
bridge=
trap clean_up EXIT
trap exit INT TERM HUP
mkdir -p "$home" "$lab/shared"
join_network
echo "$address" >"$home/address"

power_on
SECONDS=0
until is_up; do
    if [ -e "$home/ended" ] || ((SECONDS > 90)); then
        echo "$name did not boot" | cat - "$home/log" >&2
        exit 1
    fi
    is_wanted || exit 0
done
echo ready

while is_wanted; do
    [ -s "$home/ended" ] || continue
    status=$(<"$home/ended")
    rm "$home/ended"
    power_off
    # The kernel ends a namespace's process 1 with SIGHUP for a reboot, and with SIGINT for a halt.
    if [ "$status" = 129 ]; then power_on; fi
done
