#!/bin/sh
# Run by root.sh inside the root. Makes the only repositories that booted hosts have, /srv/apt and
# /srv/dnf. Each holds lab-tool, and lab-daemon with a unit, in versions 1.0 and 2.0.
set -eu
mkdir -p /srv/apt /srv/dnf /etc/yum.repos.d /tmp/build
cd /tmp/build

for version in 1.0 2.0; do
    for name in lab-tool lab-daemon; do
        files=$PWD/$name-$version
        mkdir -p "$files/usr/bin"
        printf '#!/bin/sh\necho %s %s\n' $name $version >"$files/usr/bin/$name"
        chmod 755 "$files/usr/bin/$name"
        if [ $name = lab-daemon ]; then
            mkdir -p "$files/usr/lib/systemd/system"
            printf '%s\n' '[Service]' 'ExecStart=/bin/sleep infinity' 'ExecReload=/bin/touch /run/lab-daemon.reloaded' \
                '[Install]' 'WantedBy=multi-user.target' >"$files/usr/lib/systemd/system/$name.service"
        fi

        printf '%s\n' "Name: $name" "Version: $version" 'Release: 1' 'Summary: For tests' 'License: none' 'BuildArch: noarch' \
            'AutoReqProv: no' '%description' 'For tests' '%install' "cp -a $files/. %{buildroot}" '%files' >spec
        find "$files" -type f -printf '/%P\n' >>spec
        rpmbuild --quiet -bb -D "_topdir $PWD/rpm" -D '_rpmdir /srv/dnf' -D '__os_install_post %{nil}' spec

        mkdir "$files/DEBIAN"
        printf '%s\n' "Package: $name" "Version: $version" 'Architecture: all' 'Maintainer: Lab <lab@example.org>' \
            'Description: For tests' >"$files/DEBIAN/control"
        dpkg-deb --build "$files" /srv/apt
    done
done

cd /srv/apt
apt-ftparchive packages . >Packages
rm -rf /tmp/build /etc/apt/sources.list.d/*
echo 'deb [trusted=yes] file:/srv/apt ./' >/etc/apt/sources.list
apt-get update -qq

createrepo_c --quiet /srv/dnf
printf '%s\n' '[lab]' 'name=Lab' 'baseurl=file:///srv/dnf' 'gpgcheck=0' >/etc/yum.repos.d/lab.repo
# Debian's rpm keeps its database in the caller's home, which would differ between SSH and a test.
mkdir -p /etc/rpm /etc/dnf/vars
echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros.lab
rpm --initdb
echo lab >/etc/dnf/vars/releasever
