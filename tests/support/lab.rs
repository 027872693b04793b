//! Lab hosts, made by `tests/lab/host.sh`, or by `machine.sh` where a test needs systemd.

use super::{Daemon, Ran, scratch};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const PORT: u16 = 2222;

pub struct Lab {
    pub hosts: Vec<Host>,
    folder: tempfile::TempDir,
}

pub struct Host {
    pub name: String,
    pub address: String,
    is_booted: bool,
    lab: PathBuf,
    process: Daemon,
}

impl Lab {
    /// Hosts `n1`, `n2` and so on.
    pub fn new(count: usize) -> Self {
        // Labs that run at the same time must not share addresses.
        let (a, b) = (rand::random_range(10..250), rand::random_range(0..240));
        let address = |index: usize| format!("127.{a}.{}.{}", b + index / 250, index % 250 + 1);
        Self::of((0..count).map(|index| (format!("n{}", index + 1), address(index))), false)
    }

    /// Hosts that run systemd, on a network of their own.
    pub fn booted(names: &[&str]) -> Self {
        Self::of(names.iter().zip(1..).map(|(name, number)| (name.to_string(), format!("{number}"))), true)
    }

    fn of(hosts: impl Iterator<Item = (String, String)>, is_booted: bool) -> Self {
        assert!(nix::unistd::geteuid().is_root(), "the lab needs root: run the tests with ./dev test");
        let folder = scratch();
        Ran::of(
            Command::new("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(folder.path().join("key")),
            b"",
        )
        .ok();
        let mut hosts: Vec<_> =
            hosts.map(|(name, address)| Host::start(folder.path(), name, address, is_booted)).collect();
        hosts.iter_mut().for_each(Host::wait_until_ready);
        Self { hosts, folder }
    }

    pub fn path(&self, name: &str) -> String {
        self.folder.path().join(name).to_str().unwrap().into()
    }

    /// Writes a file beside the lab, and gives its path.
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    pub fn known_hosts(&self) -> String {
        let line = |host: &Host| match host.is_booted {
            true => format!("{} {}\n", host.address, host.key()),
            false => format!("[{}]:{PORT} {}\n", host.address, host.key()),
        };
        self.hosts.iter().map(line).collect()
    }
}

impl Host {
    fn start(lab: &Path, name: String, address: String, is_booted: bool) -> Self {
        let script = if is_booted { "machine.sh" } else { "host.sh" };
        let mut command = Command::new(format!("{}/tests/lab/{script}", env!("CARGO_MANIFEST_DIR")));
        command.arg(lab).args([&name, &address]).args((!is_booted).then(|| PORT.to_string()));
        Self { name, address, is_booted, lab: lab.into(), process: Daemon::start(&mut command) }
    }

    fn wait_until_ready(&mut self) {
        self.process.line_with("ready");
        if self.is_booted {
            self.address = self.told("address");
        }
    }

    /// What `machine.sh` says about the host in a file.
    fn told(&self, file: &str) -> String {
        fs::read_to_string(self.lab.join(&self.name).join(file)).unwrap().trim().into()
    }

    /// Ends every process on it at once.
    pub fn power_off(&mut self) {
        self.process.wait();
    }

    pub fn reboot(&mut self) {
        self.power_off();
        *self = Self::start(&self.lab, self.name.clone(), self.address.clone(), self.is_booted);
        self.wait_until_ready();
    }

    /// Its line in an inventory.
    pub fn listing(&self) -> String {
        let port = if self.is_booted { 22 } else { PORT };
        format!("{} ansible_host={} ansible_port={port}", self.name, self.address)
    }

    pub fn key(&self) -> String {
        self.read("/etc/ssh/lab_host_key.pub").trim().into()
    }

    fn init(&self) -> String {
        if self.is_booted {
            return self.told("pid");
        }
        fs::read_to_string(format!("/proc/{0}/task/{0}/children", self.process.id())).unwrap().trim().into()
    }

    fn path(&self, path: &str) -> String {
        format!("/proc/{}/root{path}", self.init())
    }

    pub fn exists(&self, path: &str) -> bool {
        fs::symlink_metadata(self.path(path)).is_ok()
    }

    #[track_caller]
    pub fn bytes(&self, path: &str) -> Vec<u8> {
        fs::read(self.path(path)).unwrap_or_else(|error| panic!("{path} on {}: {error}", self.name))
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        String::from_utf8(self.bytes(path)).unwrap()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        use std::os::unix::fs::PermissionsExt;
        let is_new = !self.exists(path);
        fs::write(self.path(path), content).unwrap();
        if is_new {
            fs::set_permissions(self.path(path), fs::Permissions::from_mode(0o644)).unwrap();
        }
    }

    /// Runs shell on it as root, not through SSH, and gives the output.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let mut command = Command::new("nsenter");
        command.args(["-t", &self.init(), "-m", "-u", "-i", "-n", "-p", "sh", "-ec", &format!("umask 022; {script}")]);
        Ran::of(command.env_clear().env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin"), b"").ok().out.trim_end().into()
    }

    /// Adds lines to sshd's configuration, and has it read them.
    pub fn configure_sshd(&mut self, lines: &str) {
        self.write("/etc/ssh/lab_sshd_config", format!("{lines}\n{}", self.read("/etc/ssh/lab_sshd_config")));
        self.reboot();
    }

    /// Adds a user whom the lab's key signs in.
    pub fn add_user(&self, name: &str) {
        self.sh(&format!(
            "useradd -m -s /bin/sh -p '*' {name}; cp -r ~root/.ssh /home/{name}/; chown -R {name}: /home/{name}"
        ));
    }

    /// Every process's command line, as `ps` shows them.
    pub fn processes(&self) -> String {
        let entries = fs::read_dir(self.path("/proc")).unwrap().flatten();
        entries
            .filter_map(|entry| fs::read(entry.path().join("cmdline")).ok())
            .map(|line| String::from_utf8_lossy(&line).replace('\0', " ") + "\n")
            .collect()
    }

    /// Everything that has been written to it, with times and hashes. sshd's own log is left out.
    pub fn snapshot(&self) -> String {
        let list = "-printf '%p %y %m %U:%G %s %T@ %C@\\n' -type f -exec sha256sum {} +";
        let script = format!(
            "find {0}/upper {1}/shared {2}/ {3}/ {4}/ ! -name sshd.log {list}",
            self.lab.join(&self.name).display(),
            self.lab.display(),
            self.path("/tmp"),
            self.path("/run"),
            self.path("/dev")
        );
        Ran::of(Command::new("sh").args(["-c", &script]), b"").ok().out
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.power_off();
    }
}
