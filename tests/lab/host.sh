#!/bin/sh
# One lab host: a real sshd in its own mount, UTS, IPC and PID namespaces, on an overlay of this
# machine's root. Whatever it writes goes to LAB/NAME, never to the machine's own files.
#
#   host.sh LAB NAME ADDRESS PORT
#
# LAB holds `key.pub`, which may sign in as root, and `shared`, which every host sees at /shared
# in place of NFS. The host prints "ready" and lives until its standard input closes. Started
# again, it has its old files and a new boot id, as after a reboot.
set -eu
lab=$1 name=$2 address=$3 port=$4
case $address in 127.*) ;; *)
    echo "a lab host listens only on loopback" >&2
    exit 2
    ;;
esac

if [ $$ != 1 ]; then
    exec unshare --mount --uts --ipc --pid --fork --kill-child --propagation private "$0" "$@"
fi

home=$lab/$name root=$lab/$name/root
mkdir -p "$home/upper" "$home/work" "$root" "$lab/shared"
mount -t overlay overlay -o "lowerdir=/,upperdir=$home/upper,workdir=$home/work" "$root"
mount -t proc proc "$root/proc"
mount --bind -o ro "$root/proc/sys" "$root/proc/sys"
if [ -e "$home/known_hosts" ]; then
    cat /proc/sys/kernel/random/uuid >"$home/boot_id"
    mount --bind -o ro "$home/boot_id" "$root/proc/sys/kernel/random/boot_id"
fi
for folder in dev run tmp; do mount -t tmpfs -o mode=755 tmpfs "$root/$folder"; done
chmod 1777 "$root/tmp"
for device in null zero full random urandom tty; do cp -a "/dev/$device" "$root/dev/"; done
mkdir -p "$root/dev/pts" "$root/run/sshd" "$root/shared"
mount -t devpts -o newinstance,ptmxmode=666 devpts "$root/dev/pts"
ln -s pts/ptmx "$root/dev/ptmx"
ln -s /proc/self/fd "$root/dev/fd"
ln -s fd/0 "$root/dev/stdin"
ln -s fd/1 "$root/dev/stdout"
ln -s fd/2 "$root/dev/stderr"
mount --bind "$lab/shared" "$root/shared"
hostname "$name"

if ! [ -e "$root/etc/ssh/lab_host_key" ]; then
    # The machine's own login files and keys are not the host's.
    sed -i 's|^\(root:[^:]*:0:0:[^:]*\):[^:]*:|\1:/home/root:|' "$root/etc/passwd"
    mkdir -p "$root/home/root"
    mkdir -m 700 "$root/home/root/.ssh"
    cp "$lab/key.pub" "$root/home/root/.ssh/authorized_keys"
    printf '127.0.0.1 localhost\n%s %s\n' "$address" "$name" >"$root/etc/hosts"
    ssh-keygen -q -t ed25519 -N '' -C '' -f "$root/etc/ssh/lab_host_key"
    printf '%s\n' 'HostKey /etc/ssh/lab_host_key' 'PermitRootLogin prohibit-password' 'UsePAM yes' >"$root/etc/ssh/lab_sshd_config"
    printf '%s\n' 'auth required pam_unix.so nodelay' 'account required pam_unix.so' 'session required pam_unix.so' \
        'password required pam_unix.so' >"$root/etc/pam.d/sshd"
fi
printf '[%s]:%s %s\n' "$address" "$port" "$(cat "$root/etc/ssh/lab_host_key.pub")" >"$home/known_hosts"

cd "$root"
mkdir -p .machine
pivot_root . .machine
umount -l /.machine
cd /
env -i /usr/sbin/sshd -f /etc/ssh/lab_sshd_config -o "ListenAddress=$address:$port" -E /run/sshd.log </dev/null
# sshd writes its process id once it listens.
tries=0
until [ -s /run/sshd.pid ]; do
    tries=$((tries + 1))
    if [ $tries -gt 1000 ]; then
        cat /run/sshd.log >&2
        exit 1
    fi
    sleep 0.01
done
echo ready
# As process 1, this shell reaps orphans while it waits, and its end ends the whole host.
cat >/dev/null
