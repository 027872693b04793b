//! Asks a host the planner's questions, all in one request, and reads the answers.

use super::Fault;
use super::command::{output, probe_call, probe_silence};
use super::session::{Frame, Session, call};
use super::shell::SILENCE;
use crate::model::*;
use crate::msg;
use bstr::ByteSlice;
use std::collections::BTreeMap;

/// Most files are far smaller. One that is not is read again, once its size is known to be allowed.
const FIRST_READ: usize = 1 << 20;
const PATHS_PER_CALL: usize = 200;

impl Session {
    pub async fn ask(&mut self, queries: &[Query], blobs: &mut Blobs) -> Result<Vec<(Query, Fact)>, Fault> {
        let mut facts = self.ask_up_to(FIRST_READ, queries, blobs).await?;
        let is_cut = |fact: &Fact| matches!(fact, Fact::Content(blob) if blobs.get(*blob).is_some_and(|bytes| bytes.len() > FIRST_READ));
        let cut: Vec<Query> = facts.extract_if(.., |(_, fact)| is_cut(fact)).map(|(query, _)| query).collect();
        let too_large = |query: &Query| {
            facts.iter().any(|fact| match (query, fact) {
                (
                    Query::Content { path, .. },
                    (Query::Stat { path: same, .. }, Fact::Stat(Stat::File { size, .. })),
                ) => path == same && *size > limits::FILE_BYTES as u64,
                _ => false,
            })
        };
        let again: Vec<Query> = cut.into_iter().filter(|query| !too_large(query)).collect();
        if !again.is_empty() {
            facts.extend(self.ask_up_to(limits::FILE_BYTES, &again, blobs).await?);
        }
        Ok(facts)
    }

    async fn ask_up_to(
        &mut self,
        limit: usize,
        queries: &[Query],
        blobs: &mut Blobs,
    ) -> Result<Vec<(Query, Fact)>, Fault> {
        let same_call = |a: &Query, b: &Query| match (a, b) {
            (Query::Stat { user: a, .. }, Query::Stat { user: b, .. })
            | (Query::Content { user: a, .. }, Query::Content { user: b, .. }) => a == b,
            _ => false,
        };
        let groups: Vec<&[Query]> =
            queries.chunk_by(same_call).flat_map(|group| group.chunks(PATHS_PER_CALL)).collect();
        let body: String = groups.iter().map(|group| question(group, limit) + "\nframe next\n").collect();
        let shells = queries
            .iter()
            .filter_map(|query| if let Query::Shell(shell) = query { Some(probe_silence(shell)) } else { None });
        let frames = self.request(&body, shells.max().unwrap_or(SILENCE)).await?;

        let mut sections = frames.split_inclusive(|frame| frame.status == "next");
        let mut facts = Vec::new();
        for group in groups {
            let section = sections.next().unwrap_or_default();
            let refused = || {
                vec![
                    Fact::Refused(msg!("host-said", said = section.last().map(Frame::said).unwrap_or_default()));
                    group.len()
                ]
            };
            let answers = section.split_last().and_then(|(_, frames)| answers(group, frames, blobs));
            facts.extend(
                group
                    .iter()
                    .cloned()
                    .zip(answers.filter(|answers| answers.len() == group.len()).unwrap_or_else(refused)),
            );
        }
        Ok(facts)
    }
}

fn path_of(query: &Query) -> &str {
    match query {
        Query::Stat { path, .. } | Query::Content { path, .. } | Query::Children { path, .. } => path,
        _ => "",
    }
}

fn question(group: &[Query], limit: usize) -> String {
    let on_paths = |user: &Option<String>, function: &[&str]| {
        let user = [user.as_deref().unwrap_or_default()];
        call("as", user.into_iter().chain(function.iter().copied()).chain(group.iter().map(path_of)))
    };
    match &group[0] {
        Query::System => "system".into(),
        Query::Stat { user, .. } => on_paths(user, &["stats"]),
        Query::Content { user, .. } => on_paths(user, &["contents", &(limit + 1).to_string()]),
        Query::Children { user, .. } => on_paths(user, &["children"]),
        Query::User(name) => call("account", [name]),
        Query::Group(name) => call("group", [name]),
        Query::Shell(shell) => probe_call(shell),
    }
}

fn answers(group: &[Query], frames: &[Frame], blobs: &mut Blobs) -> Option<Vec<Fact>> {
    match (&group[0], frames) {
        (Query::System, [identity, release, mounts]) => {
            Some(vec![Fact::System(system(identity, release, mounts)?.into())])
        }
        (Query::Stat { .. }, [lines, links @ ..]) => Some(
            lines
                .bytes
                .lines()
                .zip(links)
                .zip(group)
                .map(|((line, link), query)| stat(&line.to_str_lossy(), link, path_of(query)))
                .collect(),
        ),
        (Query::System | Query::Stat { .. }, _) => None,
        _ => group.iter().zip(frames).map(|(query, frame)| answer(query, frame, blobs)).collect(),
    }
}

fn answer(query: &Query, frame: &Frame, blobs: &mut Blobs) -> Option<Fact> {
    let mut lines = frame.bytes.lines().map(|line| line.to_str_lossy().into_owned());
    Some(match (query, frame.status.as_str()) {
        (Query::Shell(_), status) => Fact::Output(output(status, frame.bytes.clone(), limits::CHECK_OUTPUT_BYTES)?),
        (_, "missing") => Fact::Missing,
        (Query::Content { path, .. }, "0") if frame.bytes.len() > limits::FILE_BYTES => {
            Fact::Refused(msg!("file-too-large", path = path, limit = limits::FILE_BYTES >> 20))
        }
        (Query::Content { .. }, "0") => Fact::Content(blobs.add(&frame.bytes[..])),
        (Query::Children { .. }, "0") => Fact::Children(lines.collect()),
        (Query::User(_) | Query::Group(_), "0") => Fact::Account { name: lines.next()?, group: lines.next()? },
        // Only the complaint's own end is kept: what precedes it may be part of a hidden file.
        _ => Fact::Refused(cannot_read(path_of(query), &frame.said())),
    })
}

fn cannot_read(path: &str, complaint: &str) -> Message {
    msg!("path-unreadable", path = path, reason = complaint.rsplit(": ").next().unwrap_or_default())
}

fn stat(line: &str, link: &Frame, path: &str) -> Fact {
    let fields: Vec<&str> = line.split('\t').collect();
    let parsed = || {
        let [mode, size, uid, gid, owner, group] = fields[..] else { return None };
        let mode = u32::from_str_radix(mode, 16).ok()?;
        let named = |name: &str, number: &str| if name == "UNKNOWN" { number } else { name }.to_string();
        let attributes = Attributes { mode: Mode(mode & 0o7777), owner: named(owner, uid), group: named(group, gid) };
        Some(match mode >> 12 {
            0o10 => Stat::File { attributes, size: size.parse().ok()? },
            0o04 => Stat::Directory(attributes),
            0o12 => link
                .bytes
                .to_str()
                .ok()
                .filter(|target| !target.contains(char::is_control))
                .map_or(Stat::Special, |target| Stat::Link(target.into())),
            _ => Stat::Special,
        })
    };
    match parsed() {
        Some(stat) => Fact::Stat(stat),
        None if line.ends_with("No such file or directory") || line.ends_with("Not a directory") => Fact::Missing,
        None => Fact::Refused(cannot_read(path, line)),
    }
}

fn system(identity: &Frame, release: &Frame, mounts: &Frame) -> Option<System> {
    let identity = identity.bytes.to_str_lossy();
    let [user, group, uname, boot_id] = identity.lines().collect::<Vec<_>>()[..] else { return None };
    let release = release.bytes.to_str_lossy();
    let release: BTreeMap<&str, &str> = release
        .lines()
        .filter_map(|line| line.split_once('='))
        .map(|(key, value)| (key, value.trim_matches(['"', '\''])))
        .collect();
    let field = |key| release.get(key).copied().unwrap_or_default();
    let kin: Vec<&str> = field("ID_LIKE").split(' ').chain([field("ID")]).collect();
    let family = [
        ("rhel", "rhel"),
        ("fedora", "rhel"),
        ("centos", "rhel"),
        ("openEuler", "rhel"),
        ("debian", "debian"),
        ("suse", "suse"),
    ];
    let family = family.iter().find(|(id, _)| kin.contains(id)).map_or(field("ID"), |(_, family)| family);
    let named =
        [("id", field("ID")), ("family", family), ("version", field("VERSION_ID")), ("name", field("PRETTY_NAME"))];
    let os = named.into_iter().chain(["hostname", "kernel", "arch"].into_iter().zip(uname.split(' ')));
    Some(System {
        user: user.into(),
        group: group.into(),
        os: os.map(|(key, value)| (key.into(), value.into())).collect(),
        mounts: mounts.bytes.to_str_lossy().lines().filter_map(|line| mount(line, boot_id)).collect(),
    })
}

/// Reads a line of `/proc/self/mountinfo`.
fn mount(line: &str, boot_id: &str) -> Option<Mount> {
    const NETWORK: &[&str] = &[
        "nfs",
        "nfs4",
        "lustre",
        "gpfs",
        "beegfs",
        "ceph",
        "cifs",
        "smb3",
        "panfs",
        "wekafs",
        "fuse.glusterfs",
        "fuse.ceph-fuse",
    ];
    let unescape = |text: &str| text.replace(r"\040", " ").replace(r"\134", "\\");
    let (place, filesystem) = line.split_once(" - ")?;
    let [_, _, device, root, point, ..] = place.split(' ').collect::<Vec<_>>()[..] else { return None };
    let [kind, source, options, ..] = filesystem.split(' ').collect::<Vec<_>>()[..] else { return None };
    let option = |name: &str| options.split(',').find_map(|option| option.strip_prefix(name));
    let export = if NETWORK.contains(&kind) {
        // One host may name the server and another give its address.
        let source = match (option("addr="), source.split_once(":/")) {
            (Some(address), Some((_, path))) => format!("{address}:/{path}"),
            _ => source.into(),
        };
        Some(format!("{}{root}", source.trim_end_matches('/')))
    } else {
        // A bind mount, which containers on one kernel may share.
        (root != "/" && option("subvol=") != Some(root))
            .then(|| format!("{}-{device}:{root}", boot_id.get(..8).unwrap_or_default()))
    };
    Some(Mount { point: unescape(point), export: export.as_deref().map(unescape) })
}
