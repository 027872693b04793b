#!/bin/sh
# Prints the path of the root that booted lab hosts start from, and builds it if it is not there.
#
# It is this machine's own release from this machine's own mirror, with systemd, sshd, dnf and
# Slurm. It has no remote package source, only the repositories that repositories.sh makes.
set -eu
here=$(dirname "$(realpath "$0")") cache=/var/tmp/changebook-lab
# shellcheck source=/dev/null
release=$(. /etc/os-release && echo "$VERSION_CODENAME")
packages='systemd systemd-sysv dbus openssh-server openssh-client procps iproute2 cron python3 sudo tcsh acl attr
    dnf rpm createrepo-c apt-utils munge slurmctld slurmd slurm-client'

digest() { sha256sum | cut -c1-12; }
# Downloading takes minutes, so it has a stamp of its own that most edits here leave alone.
base=$cache/base-$(echo "$release $packages" | digest)
root=$cache/root-$(echo "$base" | cat - "$0" "$here/repositories.sh" | digest)

# within ROOT COMMAND...: nothing that it mounts or starts outlives it.
within() {
    # shellcheck disable=SC2016
    unshare --mount --uts --pid --fork --kill-child sh -ec 'mount -t proc -o ro proc "$1/proc"; exec chroot "$@"' - "$1" \
        env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive \
        http_proxy="${http_proxy:-}" https_proxy="${https_proxy:-}" sh -ec "$2"
}

# The mirror that holds the release itself, and not its updates or somebody's additions.
mirror() {
    # shellcheck disable=SC2016
    apt-get indextargets --format '$(REPO_URI)' "Release: $release" 'Component: main' 'Identifier: Packages' | head -n 1
}

download() {
    [ -n "$(mirror)" ] || apt-get update -qq
    components=main
    if grep -qx ID=ubuntu /etc/os-release; then components=main,universe; fi
    eval "$(apt-config shell http_proxy Acquire::http::Proxy https_proxy Acquire::https::Proxy)"
    export http_proxy https_proxy
    unshare --mount debootstrap --variant=minbase --components=$components --include=ca-certificates "$release" "$1" "$(mirror)"
    install -m 644 /etc/hosts /etc/resolv.conf "$1/etc/"
    cp /etc/ssl/certs/ca-certificates.crt "$1/etc/ssl/certs/"
    apt-config dump | grep '^Acquire::https\?::' >"$1/etc/apt/apt.conf.d/machine" || true
    printf '%s\n' force-unsafe-io 'path-exclude=/usr/share/doc/*' 'path-exclude=/usr/share/locale/*' >"$1/etc/dpkg/dpkg.cfg.d/lab"
    printf '#!/bin/sh\nexit 101\n' >"$1/usr/sbin/policy-rc.d"
    chmod 755 "$1/usr/sbin/policy-rc.d"
    within "$1" "apt-get update -qq
        apt-get install -y -qq --no-install-recommends $(echo "$packages" | tr '\n' ' ')
        apt-get clean
        apt-get install -y -qq --no-install-recommends --download-only ldap-utils
        mkdir -p /srv/apt
        mv /var/cache/apt/archives/*.deb /srv/apt/"
    rm -rf "$1/usr/sbin/policy-rc.d" "$1/etc/apt/apt.conf.d/machine" "$1/var/lib/apt/lists/"*
    : >"$1/etc/resolv.conf"
}

configure() {
    cp -a "$base" "$1"
    within "$1" "$(cat "$here/repositories.sh")"
    # Units that would set up hardware or the kernel, or start work of their own during a test.
    within "$1" 'systemctl disable munge slurmctld slurmd remote-fs.target
        rm -f /etc/systemd/system/timers.target.wants/* /etc/cron.d/* /etc/cron.daily/*
        systemctl mask getty.target systemd-modules-load.service systemd-binfmt.service \
            proc-sys-fs-binfmt_misc.automount proc-sys-fs-binfmt_misc.mount systemd-random-seed.service \
            systemd-pstore.service systemd-remount-fs.service systemd-journald-audit.socket dev-hugepages.mount \
            sys-kernel-config.mount sys-kernel-debug.mount sys-kernel-tracing.mount sys-fs-fuse-connections.mount \
            e2scrub_reap.service systemd-tmpfiles-clean.timer
        systemctl set-default multi-user.target
        rm -f /etc/ssh/ssh_host_* /var/lib/dbus/machine-id
        echo "HostKey /etc/ssh/lab_host_key" >/etc/ssh/sshd_config.d/lab.conf
        : >/etc/machine-id
        : >/etc/fstab
        : >/etc/motd
        rm -f /etc/update-motd.d/*
        mkdir /shared'
}

# build FOLDER FUNCTION: the folder appears whole or not at all.
build() {
    [ ! -d "$1" ] || return 0
    rm -rf "$1.new"
    "$2" "$1.new" </dev/null >"$cache/log" 2>&1
    mv "$1.new" "$1"
}

if ! [ -d "$root" ]; then
    umask 022
    mkdir -p "$cache"
    if ! [ -O "$cache" ] || [ -L "$cache" ]; then
        echo "$cache must be a folder of root's" >&2
        exit 1
    fi
    chmod 700 "$cache"
    exec 9>"$cache/lock"
    flock 9
    echo "Building the root of the booted lab hosts. The log is $cache/log." >&2
    trap 'tail -n 20 "$cache/log" >&2' EXIT
    build "$base" download
    build "$root" configure
    trap - EXIT
    # An older root may still have hosts running on it, so it goes only after a day without use.
    touch "$base" "$root"
    find "$cache" -mindepth 1 -maxdepth 1 -type d -mtime +0 -exec rm -rf {} +
fi
touch "$root"
echo "$root"
