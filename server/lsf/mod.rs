//! IBM LSF's configuration files: edits that keep every other byte, and lint across a cluster's files.

mod document;
mod edit;
mod line;
mod lint;
mod places;
mod schema;
mod words;

pub use edit::{Edit, edit};
pub use lint::{File, Finding, lint};
pub use places::{expected, home, lint_clusters};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FileKind {
    Conf,
    Shared,
    Cluster,
    Hosts,
    Queues,
    Users,
    Resources,
    Params,
}

impl FileKind {
    /// The kind that a file's name stands for. A backup has none, since LSF does not read it.
    pub fn of(file_name: &str) -> Option<Self> {
        let name = file_name.rsplit('/').next()?;
        let name = [".erb", ".j2", ".txt"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name);
        Some(match name {
            "lsf.conf" => Self::Conf,
            "lsf.shared" => Self::Shared,
            "lsf.cluster" => Self::Cluster,
            "lsb.hosts" => Self::Hosts,
            "lsb.queues" => Self::Queues,
            "lsb.users" => Self::Users,
            "lsb.resources" => Self::Resources,
            "lsb.params" => Self::Params,
            _ => return name.strip_prefix("lsf.cluster.").is_some_and(is_cluster_name).then_some(Self::Cluster),
        })
    }
}

fn is_cluster_name(name: &str) -> bool {
    !["", "bak", "old", "orig"].contains(&name) && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
}
