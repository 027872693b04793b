#!/usr/bin/env bash
# Makes a cluster of the LSF simulator out of booted lab hosts, and prints its inventory.
#
#   cluster.sh LAB [lsf | openlava]
#
# LAB must have these six hosts running. The last is left outside the cluster, ready to be added.
# LAB/shared/lsf stands in for the NFS export, and the members have it at /data/nfs/lsf.
set -euo pipefail
umask 022
lab=$1 family=${2:-lsf} here=$(dirname "$(realpath "$0")")
masters=(lsf-master-01 lsf-master-02) workers=(lsf-work-01 lsf-work-02 lsf-work-03) newcomer=hpc-submit
members=("${masters[@]}" "${workers[@]}")
mountpoint=/data/nfs/lsf admin_id=5001
top=$mountpoint/lsf
commands=(lsid lsadmin badmin bhosts lshosts lsload lsinfo bqueues bugroup bsub bjobs bkill)

case $family in
lsf) conf=conf batch=conf/lsbatch/lab/configdir bin=10.1/bin servers=10.1/etc profile=conf/profile.lsf ;;
openlava) conf=etc batch=etc bin=bin servers=sbin profile=etc/openlava.sh ;;
*)
    echo "the family is lsf or openlava" >&2
    exit 2
    ;;
esac

# on HOST SCRIPT
on() {
    nsenter -t "$(<"$lab/$1/pid")" -m -u -i -n -p -C env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin sh -ec "$2" </dev/null >&2
}

# link FOLDER COMMAND...
link() {
    local command
    mkdir -p "$1"
    for command in "${@:2}"; do ln -s "$top/lib/launcher" "$1/$command"; done
}

install_files() {
    mkdir -p lib/simulator work $batch
    cp "$here/launcher" lib/
    cp "$here"/simulator/*.py lib/simulator/
    cp "$here"/conf/lsf.* $conf/
    cp "$here"/conf/lsb.* $batch/
    link $bin "${commands[@]}"
    link $servers lim res sbatchd
    printf '%s\n' "LSF_MASTER_LIST=\"${masters[*]}\"" "LSF_SERVERDIR=$top/$servers" >$conf/lsf.conf
    echo "export LSF_ENVDIR=$top/$conf LSF_SERVERDIR=$top/$servers PATH=$top/$bin:$top/$servers:\$PATH" >$profile
    if [ "$family" = lsf ]; then
        link $bin blimits
        link $servers lsf_daemons
        link 10.1/install hostsetup
        printf '%s\n' LSF_UNIT_FOR_LIMITS=MB "LSF_LIVE_CONFDIR=$top/work/live_confdir" >>$conf/lsf.conf
    else
        link etc openlava
        # This family has neither the AFFINITY and CONSUMABLE columns nor lsb.resources.
        sed -i -E 's/ +(AFFINITY|\(Y\))$//' etc/lsb.hosts
        sed -i -E '/^Begin Resource/,/^End/s/^(.{45}).{12}/\1/' etc/lsf.shared
        rm etc/lsb.resources
    fi
    touch work/jobs.lock
    chmod -R a+rX .
    chown -R $admin_id:$admin_id $conf work
    # There is no mbatchd to write the job list on a user's behalf.
    chmod 777 work
}

prepare() {
    on "$1" "useradd -l -m -u $admin_id lsfadmin; useradd -l -m -u 5002 user1; useradd -l -m -u 5003 user2"
}

join() {
    on "$1" "printf '127.0.0.1 localhost\n$addresses' >/etc/hosts
        mkdir -p $mountpoint
        echo '/shared/lsf $mountpoint none bind 0 0' >>/etc/fstab
        mount $mountpoint
        echo '. $top/$profile' >/etc/profile.d/$family.sh"
    if [ "$family" = lsf ]; then
        on "$1" "umask 077; echo 'LSF_EAUTH_KEY=$key' >/etc/lsf.sudoers; umask 022
            $top/10.1/install/hostsetup --top=$top --boot=y >/dev/null
            $top/$servers/lsf_daemons start >/dev/null"
    else
        on "$1" "$top/etc/openlava start >/dev/null"
    fi
}

# each FUNCTION HOST...: all at once.
each() {
    local host started=() id
    for host in "${@:2}"; do
        "$1" "$host" &
        started+=($!)
    done
    for id in "${started[@]}"; do wait "$id"; done
}

group() {
    local host
    echo "[$1]"
    for host in "${@:2}"; do echo "$host ansible_host=$(<"$lab/$host/address")"; done
}

mkdir -p "$lab/shared/lsf/lsf"
(cd "$lab/shared/lsf/lsf" && install_files)
key=$(od -An -N12 -tx1 /dev/urandom | tr -d ' ')
addresses=$(for host in "${members[@]}"; do printf '%s %s\\n' "$(<"$lab/$host/address")" "$host"; done)
# Commands write no bytecode, since a plan must change nothing.
on "${masters[0]}" "python3 -m compileall -q /shared/lsf/lsf/lib/simulator"
each prepare "${members[@]}" $newcomer
each join "${members[@]}"
group masters "${masters[@]}"
group workers "${workers[@]}"
group spare $newcomer
