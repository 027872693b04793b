//! The `link`, `hosts_entry`, `authorized_key` and `known_host` steps.

use crate::support::*;

/// Makes a key on the host, and gives its type and data.
fn new_key(host: &Host, name: &str, kind: &str) -> String {
    host.sh(&format!("ssh-keygen -q -t {kind} -N '' -C '' -f /tmp/{name}; cat /tmp/{name}.pub"))
}

#[test]
fn a_link_is_made_moved_and_put_back() {
    let site = Site::new(1);
    let host = site.host(1);
    host.sh("cd /opt; ln -s v1 current; echo real > plain; mkdir v2");
    let steps = "- link: { path: /opt/current, to: v2 }\n- link: { path: /opt/plain, to: /etc/hosts }\n- file: { path: /opt/current/f, content: x }";
    let change = site.done(&on_all(steps));
    assert_eq!(host.sh("cd /opt; readlink current plain; cat v2/f"), "v2\n/etc/hosts\nx");
    host.sh("ln -sfn v3 /opt/plain");
    change.ask("drift").exits(1).says("⇢ v3 → ⇢ /etc/hosts");
    host.sh("ln -sfn /etc/hosts /opt/plain");
    change.ask("rollback --yes").ok();
    assert_eq!(host.sh("cd /opt; readlink current; cat plain; ls v2"), "v1\nreal");
    site.draft(&on_all("- link: { path: /opt/v2, to: x }")).ask("plan").exits(1).says("is not a link");
}

#[test]
fn a_name_gets_one_address_and_the_rest_of_etc_hosts_stays() {
    let site = Site::new(1);
    let before = "127.0.0.1\tlocalhost\n127.0.1.1 master\n::1 localhost master\n10.0.0.1\tMaster.site  # the head\n10.0.0.9 work1 old\n#10.0.0.2 work1\n10.0.0.7 gone";
    site.host(1).write("/etc/hosts", before);
    let steps = "- hosts_entry: { address: 10.0.0.1, name: master.site, aliases: master }
- hosts_entry: { address: 10.0.0.2, name: work1 }
- hosts_entry: { name: gone, state: absent }";
    let change = site.done(&on_all(steps));
    let after = "127.0.0.1\tlocalhost\n::1 localhost master\n10.0.0.1\tMaster.site master  # the head\n10.0.0.9 old\n#10.0.0.2 work1\n10.0.0.2 work1\n";
    assert_eq!(site.host(1).read("/etc/hosts"), after);
    change.ask("rollback --yes").ok();
    assert_eq!(site.host(1).read("/etc/hosts"), before);
    site.draft(&on_all("- hosts_entry: { address: 10.0.0.256, name: x }"))
        .ask("plan")
        .exits(1)
        .says("not an IP address");
}

#[test]
fn adding_an_authorized_key_is_a_one_line_diff_whatever_else_the_file_holds() {
    let site = Site::new(1);
    let host = site.host(1);
    host.sh("useradd -m fresh");
    host.add_user("ops");
    let [twice, new] = ["twice", "new"].map(|name| new_key(host, name, "ecdsa"));
    let before = format!("# the team\nfrom=\"10.0.0.1\" {twice} a\n\ncommand=\"echo {new} \" {twice} b\n#{new}\n");
    host.write("/home/ops/.ssh/authorized_keys", &before);
    let steps = format!(
        "- authorized_key: {{ user: '{{{{ item }}}}', key: '{new} night shift', options: no-pty }}\n  for_each: [ops, fresh]\n- authorized_key: {{ user: ops, key: {twice} }}"
    );
    let change = site.done(&on_all(&steps));
    assert_eq!(host.read("/home/ops/.ssh/authorized_keys"), format!("{before}no-pty {new} night shift\n"));
    assert_eq!(host.sh("cd /home/fresh; stat -c '%a %U' .ssh .ssh/*"), "700 fresh\n600 fresh");

    let removal = site.done(&on_all(&format!("- authorized_key: {{ user: ops, key: {twice}, state: absent }}")));
    assert_eq!(
        host.read("/home/ops/.ssh/authorized_keys"),
        format!("# the team\n\n#{new}\nno-pty {new} night shift\n")
    );
    removal.ask("rollback --yes").ok();
    change.ask("rollback --yes").ok();
    assert_eq!((host.read("/home/ops/.ssh/authorized_keys"), host.exists("/home/fresh/.ssh")), (before, false));

    let cut = &new[..new.len() - 8];
    site.draft(&on_all(&format!("- authorized_key: {{ user: ops, key: {cut} }}")))
        .ask("plan")
        .exits(1)
        .says("not a whole SSH public key");
    host.sh("ln -sf /etc/shadow /home/ops/.ssh/authorized_keys");
    site.draft(&on_all(&format!("- authorized_key: {{ user: ops, key: {new} }}")))
        .ask("plan")
        .exits(1)
        .says("Permission denied");
}

#[test]
fn known_hosts_keeps_each_whole_key_and_reads_hashed_names_and_keyscan_output() {
    let site = Site::new(1);
    let host = site.host(1);
    // Keys of this type share their first 52 characters.
    let [first, second] = ["first", "second"].map(|name| new_key(host, name, "ecdsa"));
    let (rsa, file) = (new_key(host, "rsa", "rsa -b 2048"), "/home/root/.ssh/known_hosts");
    host.sh(&format!("echo 'work1 {first}' > {file}; ssh-keygen -qHf {file}; echo 'work2,work9 {first}' >> {file}"));
    let before = host.read(file);
    let scanned =
        format!("# work1:22 SSH-2.0-OpenSSH_9.2\\nwork1 {first}\\n# work1:22 SSH-2.0-OpenSSH_9.2\\nwork1 {rsa}\\n");
    let steps = format!(
        "- known_host: {{ user: root, names: work1, keys: \"{scanned}\" }}\n- known_host: {{ user: root, names: [work2, 10.0.0.2], keys: [{second}] }}"
    );
    site.done(&on_all(&steps));
    assert_eq!(host.read(file), format!("{before}work1 {rsa}\nwork2,10.0.0.2 {second}\n"));
    site.draft(&on_all(&steps)).ask("plan").ok().says("Nothing to do");
    site.done(&on_all("- known_host: { user: root, names: [work1, work2], state: absent }"));
    assert_eq!(host.read(file), format!("work9 {first}\n10.0.0.2 {second}\n"));
}
