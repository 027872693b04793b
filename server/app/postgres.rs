//! The private PostgreSQL: the system's binaries, on a unix socket in the data folder.
//!
//! Every process that uses it holds a shared lock. Whoever finds it down starts it, and the last
//! to leave stops it, so a server left by a killed parent is simply used again.

use anyhow::{Context, Result, bail, ensure};
use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, User, geteuid};
use sqlx::{ConnectOptions, Connection, postgres::PgConnectOptions};
use std::fs::{self, File};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};
use tokio::process::Command;

const ROLE: &str = "changebook";

pub struct Postgres {
    folder: PathBuf,
    /// The folder, open. Children inherit it and name the folder through it, which needs no
    /// right to the folders above and keeps the socket's path under the kernel's 108 bytes.
    handle: OwnedFd,
    users: File,
}

impl Postgres {
    pub async fn join(folder: &Path) -> Result<Self> {
        fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        // PostgreSQL refuses to run as root.
        if geteuid().is_root() && fs::metadata(folder)?.uid() == 0 {
            let account = User::from_name("postgres")?
                .or(User::from_name("nobody")?)
                .context("there is no user `postgres` or `nobody` to run PostgreSQL as")?;
            std::os::unix::fs::chown(folder, Some(account.uid.as_raw()), Some(account.gid.as_raw()))?;
        }
        let users = lock_file(&folder.with_extension("users"))?;
        tokio::task::block_in_place(|| users.lock_shared())?;
        let postgres = Self { folder: folder.into(), handle: nix::unistd::dup(File::open(folder)?)?, users };
        postgres
            .ensure_running()
            .await
            .with_context(|| format!("cannot start the private PostgreSQL in {}", folder.display()))?;
        Ok(postgres)
    }

    fn short_path(&self) -> String {
        format!("/proc/self/fd/{}", self.handle.as_raw_fd())
    }

    pub fn options(&self) -> PgConnectOptions {
        let options = PgConnectOptions::new_without_pgpass().socket(self.short_path()).port(5432);
        options.username(ROLE).database("postgres").ssl_mode(sqlx::postgres::PgSslMode::Disable)
    }

    /// The server's process, if there is one. After a reboot the number may be another program's.
    fn server(&self) -> Option<Pid> {
        let pid: i32 =
            fs::read_to_string(self.folder.join("data/postmaster.pid")).ok()?.lines().next()?.parse().ok()?;
        let folder = fs::metadata(format!("/proc/{pid}/cwd")).ok()?;
        let data = fs::metadata(self.folder.join("data")).ok()?;
        ((folder.dev(), folder.ino()) == (data.dev(), data.ino())).then_some(Pid::from_raw(pid))
    }

    async fn answers(&self) -> bool {
        match self.options().connect().await {
            Ok(connection) => connection.close().await.is_ok(),
            Err(_) => false,
        }
    }

    async fn ensure_running(&self) -> Result<()> {
        let turn = lock_file(&self.folder.with_extension("starting"))?;
        tokio::task::block_in_place(|| turn.lock())?;
        let log = self.folder.with_extension("log");
        let mut child = None;
        while !self.answers().await {
            if child.is_none() && self.server().is_none() {
                self.initialise().await?;
                let output = fs::OpenOptions::new().create(true).append(true).open(&log)?;
                let mut command = self.command("postgres")?;
                command.args([
                    "-D",
                    &format!("{}/data", self.short_path()),
                    "-k",
                    &self.short_path(),
                    "-p",
                    "5432",
                    "-c",
                    "listen_addresses=",
                    "-c",
                    "fsync=on",
                ]);
                // A group of its own, so that Ctrl-C reaches it only after the runs are handed over.
                child = Some(command.process_group(0).stdout(output.try_clone()?).stderr(output).spawn()?);
            }
            if let Some(status) = child.as_mut().and_then(|child| child.try_wait().transpose()) {
                let said = fs::read_to_string(&log).unwrap_or_default();
                bail!(
                    "it ended with {}: {}",
                    status?,
                    said.lines().rev().find(|line| line.contains("FATAL")).unwrap_or("see postgres.log")
                );
            }
            tokio::time::sleep(Duration::from_millis(15)).await;
        }
        // Waited for, so that a server that dies leaves no zombie holding its process id.
        child.map(|mut child| tokio::spawn(async move { child.wait().await }));
        Ok(())
    }

    /// Made under another name first, so that a start that is interrupted leaves no half of one.
    async fn initialise(&self) -> Result<()> {
        let (data, new) = (self.folder.join("data"), self.folder.join("new"));
        if data.exists() {
            return Ok(());
        }
        let _ = fs::remove_dir_all(&new);
        let arguments = [
            "-D",
            &format!("{}/new", self.short_path()),
            "-U",
            ROLE,
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--locale",
            "C.UTF-8",
        ];
        let output = self.command("initdb")?.args(arguments).output().await?;
        ensure!(output.status.success(), "initdb failed: {}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(fs::rename(new, data)?)
    }

    fn command(&self, program: &str) -> Result<Command> {
        let version = fs::read_to_string(self.folder.join("data/PG_VERSION")).ok();
        let mut command = Command::new(binaries(version.as_deref().map(str::trim))?.join(program));
        command.current_dir("/").env_clear().env("LC_ALL", "C.UTF-8").stdin(Stdio::null());
        if geteuid().is_root() {
            let owner = fs::metadata(&self.folder)?;
            command.uid(owner.uid()).gid(owner.gid());
        }
        Ok(command)
    }

    /// Starts the server again whenever it stops.
    pub async fn supervise(&self) {
        loop {
            tokio::time::sleep(Duration::from_millis(500)).await;
            if self.server().is_none()
                && let Err(error) = self.ensure_running().await
            {
                tracing::error!("cannot start the private PostgreSQL again: {error:#}");
            }
        }
    }

    pub async fn leave(&self) {
        if self.users.unlock().is_ok()
            && self.users.try_lock().is_ok()
            && let Some(pid) = self.server()
        {
            let _ = kill(pid, Signal::SIGINT);
            let asked = Instant::now();
            while self.server().is_some() && asked.elapsed() < Duration::from_secs(30) {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        }
    }
}

fn lock_file(path: &Path) -> Result<File> {
    fs::OpenOptions::new()
        .create(true)
        .append(true)
        .open(path)
        .with_context(|| format!("cannot open {}", path.display()))
}

/// The version that made the data, or else the newest; where Debian or PGDG puts it, or on the PATH.
fn binaries(version: Option<&str>) -> Result<PathBuf> {
    let versions: Vec<String> =
        version.map_or_else(|| (14..40).rev().map(|major| major.to_string()).collect(), |version| vec![version.into()]);
    let packaged = versions
        .iter()
        .flat_map(|major| [format!("/usr/lib/postgresql/{major}/bin"), format!("/usr/pgsql-{major}/bin")])
        .map(PathBuf::from);
    let path = std::env::var_os("PATH").unwrap_or_default();
    let found = packaged
        .chain(std::env::split_paths(&path))
        .find(|folder| folder.join("initdb").exists() && folder.join("postgres").exists());
    found.context("PostgreSQL's server is not installed: install the package `postgresql` (on Rocky, `postgresql-server`), or give --database-url")
}
