#!/bin/sh
# Run by machine.sh as process 1 of new namespaces. Lays out the host, and becomes its systemd.
#
#   boot.sh LAB NAME ADDRESS ROOT BRIDGE NETWORK-NAMESPACE-OF-THE-BRIDGE
set -eu
lab=$1 name=$2 address=$3 lower=$4 bridge=$5 outside=$6
home=$lab/$name root=$lab/$name/root number=${address##*.}
if [ $$ != 1 ]; then
    echo "only machine.sh runs this" >&2
    exit 2
fi
# /proc is still the machine's, so this is the id by which the machine knows this process.
read -r pid _ </proc/self/stat

# The hardware address stays over a reboot, or the neighbours' ARP entries would go stale.
nsenter --net="$outside" ip link add "$bridge.$number" up master "$bridge" type veth \
    peer name eth0 address "$(printf '02:00:00:00:00:%02x' "$number")" netns 1
ip address add "$address/24" dev eth0
ip link set eth0 up
ip link set lo up
hostname "$name"

# `volatile` spares the disk every fsync, and wants a new work folder each time.
rm -rf "$home/work"
mkdir -p "$home/upper" "$home/work" "$root"
mount -t overlay overlay -o "lowerdir=$lower,upperdir=$home/upper,workdir=$home/work,index=off,volatile" "$root"
cd "$root"

# Of the kernel's settings, only those of the host's own network can be written.
mount -t proc proc proc
for part in sys sysrq-trigger irq bus fs acpi scsi; do
    if [ -e proc/$part ]; then mount --bind -o ro proc/$part proc/$part; fi
done
mount --bind proc/sys/net proc/sys/net
mount -o remount,bind,rw "$root/proc/sys/net"
mount -t sysfs -o ro sysfs sys
mount -t cgroup2 cgroup2 sys/fs/cgroup
for folder in dev run; do mount -t tmpfs -o mode=755 tmpfs $folder; done
for device in null zero full random urandom tty; do cp -a /dev/$device dev/; done
mkdir dev/pts
mount -t devpts -o newinstance,ptmxmode=666,mode=620,gid=5 devpts dev/pts
ln -s pts/ptmx dev/ptmx
mount --bind "$lab/shared" shared

if [ -e "$home/known_hosts" ]; then
    cat /proc/sys/kernel/random/uuid >"$home/boot_id"
    mount --bind -o ro "$home/boot_id" proc/sys/kernel/random/boot_id
else
    mkdir -p root/.ssh
    chmod 700 root/.ssh
    cat "$lab/key.pub" >>root/.ssh/authorized_keys
    echo "$name" >etc/hostname
    tr -d - </proc/sys/kernel/random/uuid >etc/machine-id
    [ -e "$home/upper/etc/hosts" ] || printf '127.0.0.1 localhost\n%s %s\n' "$address" "$name" >etc/hosts
    ssh-keygen -q -t ed25519 -N '' -C '' -f etc/ssh/lab_host_key
fi
echo "$address $(cat etc/ssh/lab_host_key.pub)" >"$home/known_hosts"

mkdir -p run/systemd/system/multi-user.target.wants
printf '%s\n' '[Unit]' 'After=multi-user.target' '[Service]' 'Type=oneshot' 'RemainAfterExit=yes' 'ExecStart=touch /run/lab-ready' \
    >run/systemd/system/lab-ready.service
ln -s ../lab-ready.service run/systemd/system/multi-user.target.wants/
echo "$pid" >"$home/pid"

mkdir -p .machine
pivot_root . .machine
cd /
umount -l /.machine
rmdir /.machine
mount --make-rshared /
# These capabilities act on the whole machine, whatever the namespace.
exec setpriv --bounding-set -sys_module,-sys_time,-sys_rawio,-sys_pacct,-mknod,-syslog,-mac_admin,-mac_override,-wake_alarm \
    env -i container=lab /lib/systemd/systemd
