//! Settings: flags first, then `CHANGEBOOK_*` variables, then a TOML file.

use anyhow::{Context, Result};
use jiff::tz::TimeZone;
use serde::Deserialize;
use serde_with::{DisplayFromStr, serde_as};
use std::{path::PathBuf, time::Duration};

#[serde_as]
#[derive(Clone, Default, clap::Args, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// A TOML file of these settings [default: changebook.toml in the data folder, if it exists]
    #[arg(long, env = "CHANGEBOOK_CONFIG", value_name = "FILE")]
    #[serde(skip)]
    config: Option<PathBuf>,
    /// Holds the key and the private PostgreSQL [default: ~/.local/share/changebook; for root, /var/lib/changebook-portal]
    #[arg(long, env = "CHANGEBOOK_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Use this PostgreSQL server instead of a private one
    #[arg(long, env = "CHANGEBOOK_DATABASE_URL", hide_env_values = true, value_name = "URL")]
    pub database_url: Option<String>,
    /// Where `serve` listens [default: 127.0.0.1:8080]
    #[arg(long, env = "CHANGEBOOK_LISTEN", value_name = "ADDRESS:PORT")]
    listen: Option<String>,
    /// The address that people use, if a proxy is in front
    #[arg(long, env = "CHANGEBOOK_PUBLIC_URL", value_name = "URL")]
    pub public_url: Option<String>,
    /// Leave runs to separate `worker` processes
    #[arg(long, env = "CHANGEBOOK_NO_WORKER", value_parser = clap::builder::FalseyValueParser::new())]
    pub no_worker: bool,
    /// The zone that times are shown in, such as Asia/Shanghai [default: this machine's]
    #[arg(long, env = "CHANGEBOOK_TIME_ZONE", value_name = "ZONE")]
    time_zone: Option<String>,
    /// How often each finished change is checked for drift; 0s for never [default: 24h]
    #[arg(long, env = "CHANGEBOOK_DRIFT_EVERY", value_name = "DURATION")]
    #[serde_as(as = "Option<DisplayFromStr>")]
    drift_every: Option<humantime::Duration>,
    /// How long a worker may be silent before another takes its runs [default: 8s]
    #[arg(long, env = "CHANGEBOOK_TAKEOVER", value_name = "DURATION")]
    #[serde_as(as = "Option<DisplayFromStr>")]
    takeover: Option<humantime::Duration>,
}

impl Settings {
    /// Fills what was not given from the file.
    pub fn with_file(self) -> Result<Self> {
        let Some(path) =
            self.config.clone().or(Some(self.data_dir().join("changebook.toml")).filter(|path| path.exists()))
        else {
            return Ok(self);
        };
        let read = || anyhow::Ok(toml::from_str::<Self>(&std::fs::read_to_string(&path)?)?);
        let file = read().with_context(|| format!("cannot read the settings in {}", path.display()))?;
        Ok(Self {
            config: self.config,
            data_dir: self.data_dir.or(file.data_dir),
            database_url: self.database_url.or(file.database_url),
            listen: self.listen.or(file.listen),
            public_url: self.public_url.or(file.public_url),
            no_worker: self.no_worker || file.no_worker,
            time_zone: self.time_zone.or(file.time_zone),
            drift_every: self.drift_every.or(file.drift_every),
            takeover: self.takeover.or(file.takeover),
        })
    }

    pub fn data_dir(&self) -> PathBuf {
        self.data_dir.clone().unwrap_or_else(|| match nix::unistd::geteuid().is_root() {
            true => "/var/lib/changebook-portal".into(),
            false => std::env::home_dir().unwrap_or_default().join(".local/share/changebook"),
        })
    }

    pub fn listen(&self) -> &str {
        self.listen.as_deref().unwrap_or("127.0.0.1:8080")
    }

    pub fn zone(&self) -> Result<TimeZone> {
        match &self.time_zone {
            Some(name) => {
                TimeZone::get(name).with_context(|| format!("{name} is not a time zone; write one like Asia/Shanghai"))
            }
            None => Ok(TimeZone::try_system().unwrap_or(TimeZone::UTC)),
        }
    }

    pub fn drift_every(&self) -> Option<Duration> {
        Some(self.drift_every.map_or(Duration::from_secs(24 * 3600), Into::into)).filter(|every| !every.is_zero())
    }

    pub fn takeover(&self) -> Duration {
        self.takeover.map_or(Duration::from_secs(8), Into::into).max(Duration::from_secs(1))
    }
}
