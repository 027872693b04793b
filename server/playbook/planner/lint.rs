//! Lints LSF's files as the plan would leave them, whichever kind of step changes them.

use super::pass::Pass;
use crate::lsf::{self, File, FileKind, Finding};
use crate::model::{Message, Node, Op, RemotePath};
use crate::msg;
use crate::playbook::world::{Depth, FileKey, Halt, Viewpoint};
use indexmap::IndexMap;
use std::{collections::HashMap, sync::Arc};

/// For one file; a pasted file can have a mistake on every line.
const MOST_FINDINGS: usize = 20;

/// The files of one `conf` directory, by the path that gives each its meaning.
type Files = IndexMap<String, Versions>;

struct Versions {
    before: Node,
    after: Node,
    hidden: bool,
    /// The action and operation that write it last.
    writer: Option<(usize, usize)>,
}

impl Pass<'_, '_> {
    pub fn lint(&mut self) {
        for (from, conf, mut files) in self.edited() {
            self.add_siblings(&from, &conf, &mut files);
            let mut known = HashMap::<_, usize>::new();
            for old in self.findings(&files, |file| &file.before) {
                *known.entry((old.path, old.message)).or_default() += 1;
            }
            let mut findings = self.findings(&files, |file| &file.after);
            findings.sort_by_key(|finding| !finding.is_error);
            let mut told = HashMap::<(String, bool), usize>::new();
            for finding in findings {
                let left = known.entry((finding.path.clone(), finding.message.clone())).or_default();
                let is_new = std::mem::replace(left, left.saturating_sub(1)) == 0;
                let count = told.entry((finding.path.clone(), is_new)).or_default();
                *count += 1;
                if *count <= MOST_FINDINGS {
                    self.tell(&from, &files[&finding.path], finding, is_new);
                }
            }
        }
    }

    fn edited(&mut self) -> Vec<(Viewpoint, RemotePath, Files)> {
        let mut homes = IndexMap::<FileKey, (Viewpoint, RemotePath, Files)>::new();
        for (place, action) in self.plan.actions.iter().enumerate() {
            for (index, put) in action.ops.iter().enumerate().filter_map(|(index, op)| Some((index, op.put()?))) {
                let mut paths = put.via.iter().chain([&put.path]);
                let Some(path) = paths.find(|path| FileKind::of(path).is_some()) else { continue };
                let conf = RemotePath::root().join(lsf::home(path).0);
                let shared = self.world.system(&action.target).ok().and_then(|system| system.shared_name(&conf));
                let from = Viewpoint { host: action.target.clone(), user: put.user.clone() };
                let home = homes.entry(FileKey::of(&action.target, &conf, &shared));
                let files = &mut home.or_insert((from, conf, Files::new())).2;
                let before = files.get(&**path).map_or(&put.before, |file| &file.before).clone();
                let writer = Some((place, index));
                files.insert(
                    path.to_string(),
                    Versions { before, after: put.after.clone(), hidden: put.hidden, writer },
                );
            }
        }
        homes.into_values().collect()
    }

    /// A rule stays silent when a file that it needs is left out, as is one that is hidden or cannot be read.
    fn add_siblings(&mut self, from: &Viewpoint, conf: &RemotePath, files: &mut Files) {
        for rest in lsf::expected(&self.world.children(from, conf).unwrap_or_default()) {
            let path = conf.join(&rest);
            if let Ok(found) = self.world.locate(from, &path, Depth::Content)
                && !found.hidden
            {
                let versions = Versions { before: found.node.clone(), after: found.node, hidden: false, writer: None };
                files.entry(path.to_string()).or_insert(versions);
            }
        }
    }

    fn findings(&self, files: &Files, version: fn(&Versions) -> &Node) -> Vec<Finding> {
        let present = files.iter().filter(|(_, file)| version(file).blob().is_some());
        let contents: Vec<(&str, Arc<[u8]>)> =
            present.map(|(path, file)| (path.as_str(), self.world.blobs.of(version(file)))).collect();
        let files = contents.iter().filter_map(|(path, bytes)| Some(File { path, kind: FileKind::of(path)?, bytes }));
        lsf::lint_clusters(&files.collect::<Vec<_>>())
    }

    fn tell(&mut self, from: &Viewpoint, file: &Versions, finding: Finding, is_new: bool) {
        let key = match (finding.is_error, is_new) {
            (true, true) => "lsf-new-error",
            (true, false) => "lsf-old-error",
            (false, _) => "lsf-warning",
        };
        // A finding quotes its line.
        let cause = if file.hidden { msg!("lsf-finding-hidden") } else { finding.message };
        let message = msg!(key, line = finding.line).because(cause);
        let in_file: Message = msg!("in-file", path = finding.path).because(message.clone());
        if finding.is_error && is_new {
            let step = file.writer.and_then(|(place, _)| self.planner.step_of(&self.plan.actions[place].id));
            self.halted(Halt::from(in_file.clone()), step.map(|(_, step)| step.tree.place), Some(&from.host));
        }
        match file.writer.map(|(place, index)| &mut self.plan.actions[place].ops[index]) {
            Some(Op::Put(put)) => put.findings.push(message),
            _ if finding.is_error != is_new && !self.plan.notes.contains(&in_file) => self.plan.notes.push(in_file),
            _ => {}
        }
    }
}
