//! Which files belong together, going by where LSF and OpenLava keep them.

use super::{File, FileKind, Finding, lint};
use indexmap::IndexSet;

const BATCH_FILES: [&str; 5] = ["lsb.hosts", "lsb.queues", "lsb.users", "lsb.resources", "lsb.params"];

/// The `conf` directory that a file belongs to, and its cluster if it is not for all of them.
pub fn home(path: &str) -> (&str, Option<&str>) {
    let (directory, name) = path.rsplit_once('/').unwrap_or(("", path));
    let batch = directory.strip_suffix("/configdir").and_then(|rest| rest.rsplit_once('/'));
    match batch.and_then(|(rest, cluster)| Some((rest.strip_suffix("lsbatch")?, cluster))) {
        Some((conf, cluster)) => (conf.trim_end_matches('/'), Some(cluster)),
        None => (directory, name.strip_prefix("lsf.cluster.").and_then(|rest| rest.split('.').next())),
    }
}

/// Every file that LSF may read, relative to a `conf` directory that holds these names.
pub fn expected(names: &[String]) -> Vec<String> {
    let mut paths = Vec::new();
    for name in names {
        match name.strip_prefix("lsf.cluster.") {
            Some(cluster) if super::is_cluster_name(cluster) => {
                paths.push(name.clone());
                paths.extend(BATCH_FILES.map(|file| format!("lsbatch/{cluster}/configdir/{file}")));
            }
            None if FileKind::of(name).is_some() && name.matches('.').count() == 1 => paths.push(name.clone()),
            _ => {}
        }
    }
    paths
}

/// Lints files of any number of clusters, each with those that it shares.
pub fn lint_clusters(files: &[File]) -> Vec<Finding> {
    let homes: IndexSet<_> = files.iter().map(|file| home(file.path)).collect();
    let has_cluster = |conf| homes.iter().any(|home| home.0 == conf && home.1.is_some());
    let mut findings = IndexSet::new();
    for (conf, cluster) in homes.iter().filter(|(conf, cluster)| cluster.is_some() || !has_cluster(*conf)) {
        let belongs = |file: &&File| [(*conf, *cluster), (*conf, None)].contains(&home(file.path));
        findings.extend(lint(&files.iter().filter(belongs).copied().collect::<Vec<_>>()));
    }
    findings.into_iter().collect()
}
