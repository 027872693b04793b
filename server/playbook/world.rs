//! The planner's model of the hosts: what they answered, overlaid with what earlier steps will do.

use super::yaml::Tree;
use crate::model::*;
use crate::msg;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

/// Why a step was not planned.
pub enum Halt {
    /// A question is on its way, or its host cannot be reached.
    Wait,
    /// A template needs this host's system facts.
    Introduce(HostName),
    /// Only the run can tell.
    Later(Message),
    Fail(Problem),
}

impl Halt {
    pub fn at(tree: &Tree, message: Message) -> Self {
        Self::Fail(Problem::at(tree.place, message))
    }

    pub fn into_problem(self) -> Problem {
        match self {
            Self::Fail(problem) => problem,
            Self::Later(message) => message.into(),
            Self::Wait | Self::Introduce(_) => msg!("template-needs-host").into(),
        }
    }
}

impl From<Message> for Halt {
    fn from(message: Message) -> Self {
        Self::Fail(message.into())
    }
}

/// One file, however many hosts see it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FileKey {
    Own(HostName, RemotePath),
    Shared(String),
}

impl FileKey {
    pub fn of(host: &HostName, path: &RemotePath, shared: &Option<String>) -> Self {
        shared.clone().map_or_else(|| Self::Own(host.clone(), path.clone()), Self::Shared)
    }
}

struct Written {
    /// Absent where an earlier step changes the file in a way that cannot be foreseen.
    node: Option<Node>,
    hidden: bool,
    stage: usize,
    by: HostName,
}

/// Who looks, and on which host.
#[derive(Clone)]
pub struct Viewpoint {
    pub host: HostName,
    pub user: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Follows a link at the path, and reads the file.
    Content,
    /// Reads the file, but takes a link at the path for itself.
    Itself,
    /// Follows links and reads nothing: a file's blob in the result means nothing.
    Outline,
}

#[derive(Clone)]
pub struct Located {
    pub path: RemotePath,
    pub via: Option<RemotePath>,
    pub node: Node,
    pub hidden: bool,
    /// Every directory above the path lets anyone through.
    pub reachable: bool,
    /// The attributes of its directory, if that exists.
    pub parent: Option<Attributes>,
    pub shared: Option<String>,
    pub in_place: bool,
}

impl Located {
    /// The operation that makes this path hold `after`.
    pub fn put(&self, user: &Option<String>, after: Node) -> Put {
        let private = matches!(&after, Node::File(_, attributes) if !(self.reachable && attributes.mode.has(0o004)));
        Put {
            path: self.path.clone(),
            via: self.via.clone(),
            before: self.node.clone(),
            after,
            user: user.clone(),
            hidden: self.hidden || private,
            authored: false,
            shared: self.shared.clone(),
            in_place: self.in_place,
            backup_beside: false,
            like: None,
            validate: None,
            findings: Vec::new(),
        }
    }
}

pub struct World<'a> {
    facts: &'a Facts,
    /// Hosts outside this set are not asked anything.
    allowed: Option<&'a BTreeSet<HostName>>,
    pub blobs: Blobs,
    pub stage: usize,
    /// Hosts on which an earlier command may bring what is missing now.
    pub commanded: HashSet<HostName>,
    /// Hosts on which an earlier step changes anything.
    pub altered: HashSet<HostName>,
    pub hosts: BTreeSet<HostName>,
    /// Packages, units and the like that an earlier step sets.
    pub set: HashSet<(HostName, String)>,
    written: HashMap<FileKey, Written>,
    needs: BTreeMap<HostName, BTreeSet<Query>>,
}

impl<'a> World<'a> {
    pub fn new(facts: &'a Facts, allowed: Option<&'a BTreeSet<HostName>>) -> Self {
        let (commanded, altered, hosts, set, written, needs) = Default::default();
        Self { facts, allowed, blobs: facts.blobs.clone(), stage: 0, commanded, altered, hosts, set, written, needs }
    }

    /// The open questions if there are any, or else what `result` makes of this world.
    pub fn conclude<T>(self, result: impl FnOnce(Self) -> T) -> Planning<T> {
        if self.needs.is_empty() {
            return Planning::Ready(result(self));
        }
        Planning::Need(self.needs.into_iter().map(|(host, queries)| (host, queries.into_iter().collect())).collect())
    }

    /// As [`Self::conclude`], for one piece of work on one host.
    pub fn conclude_one<T>(self, result: Result<T, Halt>) -> Planning<Result<(T, Blobs), Message>> {
        self.conclude(|world| match (result, world.unreachable().into_values().next()) {
            (_, Some(cause)) => Err(cause),
            (Ok(value), None) => Ok((value, world.blobs)),
            (Err(halt), None) => Err(halt.into_problem().message),
        })
    }

    pub fn unreachable(&self) -> BTreeMap<HostName, Message> {
        let cause = |host| match self.facts.unreachable.get(host) {
            None if !self.is_allowed(host) => Some(msg!("moved-host-added", host = host)),
            cause => cause.cloned(),
        };
        self.hosts.iter().filter_map(|host| Some((host.clone(), cause(host)?))).collect()
    }

    fn is_allowed(&self, host: &HostName) -> bool {
        self.allowed.is_none_or(|allowed| allowed.contains(host))
    }

    pub fn ask(&mut self, host: &HostName, query: Query) -> Result<&'a Fact, Halt> {
        if !self.hosts.contains(host) {
            self.hosts.insert(host.clone());
        }
        match self.facts.get(host, &query) {
            Some(Fact::Refused(message)) => Err(message.clone().into()),
            Some(fact) => Ok(fact),
            None => {
                if self.is_allowed(host) && !self.facts.unreachable.contains_key(host) {
                    self.needs.entry(host.clone()).or_default().insert(query);
                }
                Err(Halt::Wait)
            }
        }
    }

    pub fn system(&mut self, host: &HostName) -> Result<&'a System, Halt> {
        match self.ask(host, Query::System)? {
            Fact::System(system) => Ok(system),
            _ => Err(Halt::Wait),
        }
    }

    pub fn output(&mut self, host: &HostName, shell: &Shell) -> Result<&'a Output, Halt> {
        match self.ask(host, Query::Shell(shell.clone()))? {
            Fact::Output(output) => Ok(output),
            _ => Err(Halt::Wait),
        }
    }

    /// Something is missing. That fails the plan, unless an earlier command may bring it.
    pub fn missing(&self, host: &HostName, what: Message) -> Halt {
        if self.commanded.contains(host) { Halt::Later(msg!("later-missing").because(what)) } else { what.into() }
    }

    pub fn write(&mut self, host: &HostName, put: &Put) {
        let written =
            Written { node: Some(put.after.clone()), hidden: put.hidden, stage: self.stage, by: host.clone() };
        self.written.insert(FileKey::of(host, &put.path, &put.shared), written);
    }

    /// From here on, only the run can tell what the path holds.
    pub fn forget(&mut self, host: &HostName, located: &Located) {
        let written = Written { node: None, hidden: located.hidden, stage: self.stage, by: host.clone() };
        self.written.insert(FileKey::of(host, &located.path, &located.shared), written);
    }

    /// Walks to a path as the kernel would, through links and through what earlier steps will make.
    pub fn locate(&mut self, from: &Viewpoint, wanted: &RemotePath, depth: Depth) -> Result<Located, Halt> {
        const MOST_LINKS: usize = 40;
        let Ok(system) = self.system(&from.host) else {
            return Err(self.ask_ahead(from, &RemotePath::root(), wanted.parts(), depth));
        };
        let mut ahead: VecDeque<String> = wanted.parts().map(String::from).collect();
        // The directories walked through so far, each with its node.
        let mut trail: Vec<(RemotePath, Node)> = Vec::new();
        // Those that keep ordinary users out, now or before an earlier step opens them.
        let mut closed: Vec<RemotePath> = Vec::new();
        let mut path = RemotePath::root();
        let mut links = 0;
        loop {
            let is_last = ahead.is_empty();
            let key = FileKey::of(&from.host, &path, &system.shared_name(&path));
            let (node, was_hidden) = match self.written.get(&key) {
                Some(written) if written.stage == self.stage && written.by != from.host => {
                    return Err(msg!("shared-file-two-writers", path = path, first = written.by).into());
                }
                Some(Written { node: Some(node), hidden, .. }) => (node.clone(), *hidden),
                Some(_) => return Err(Halt::Later(msg!("later-touched", path = path))),
                None if trail.last().is_some_and(|(_, node)| *node == Node::Absent) => (Node::Absent, false),
                None => match self.node(from, &path, is_last && depth != Depth::Outline) {
                    Err(Halt::Wait) => {
                        return Err(self.ask_ahead(from, &path, ahead.iter().map(String::as_str), depth));
                    }
                    node => (node?, false),
                },
            };
            match node {
                Node::Link(target) if !(is_last && depth == Depth::Itself) => {
                    links += 1;
                    if links > MOST_LINKS {
                        return Err(msg!("path-link-loop", path = wanted).into());
                    }
                    target
                        .split('/')
                        .rev()
                        .filter(|part| !part.is_empty())
                        .for_each(|part| ahead.push_front(part.into()));
                    ahead.push_front(".".into());
                    trail.truncate(if target.starts_with('/') { 1 } else { trail.len() });
                }
                node if is_last => {
                    let reachable = trail.iter().all(|(directory, _)| !closed.contains(directory));
                    let file = node.blob().and(node.attributes());
                    let actor = from.user.as_ref().unwrap_or(&system.user);
                    return Ok(Located {
                        via: (path != *wanted).then(|| wanted.clone()),
                        hidden: was_hidden
                            || is_closed(&node)
                            || file.is_some_and(|file| !(reachable && file.mode.has(0o004))),
                        reachable,
                        parent: trail.last().and_then(|(_, node)| node.attributes().cloned()),
                        shared: system.shared_name(&path),
                        // Only root can give a new file to the old one's owner.
                        in_place: system.is_mount_point(&path)
                            || file.is_some_and(|file| actor != "root" && *actor != file.owner),
                        path,
                        node,
                    });
                }
                Node::File(..) => return Err(msg!("path-not-a-directory", path = path).into()),
                node => {
                    closed.extend((was_hidden || is_closed(&node)).then(|| path.clone()));
                    trail.push((path, node));
                }
            }
            let next = ahead.pop_front().unwrap_or_default();
            path = trail.last().map_or_else(RemotePath::root, |(directory, _)| directory.join(&next));
            trail.retain(|(directory, _)| *directory != path && path.below(directory).is_some());
        }
    }

    /// Asks about the whole rest of a path at once, so that its length costs no round trips.
    fn ask_ahead<'p>(
        &mut self,
        from: &Viewpoint,
        start: &RemotePath,
        rest: impl Iterator<Item = &'p str>,
        depth: Depth,
    ) -> Halt {
        let mut path = start.clone();
        for part in [""].into_iter().chain(rest) {
            path = path.join(part);
            let _ = self.ask(&from.host, Query::Stat { user: from.user.clone(), path: path.clone() });
        }
        if depth != Depth::Outline {
            let _ = self.ask(&from.host, Query::Content { user: from.user.clone(), path });
        }
        Halt::Wait
    }

    fn node(&mut self, from: &Viewpoint, path: &RemotePath, read: bool) -> Result<Node, Halt> {
        let (user, path) = (from.user.clone(), path.clone());
        let stat = self.ask(&from.host, Query::Stat { user: user.clone(), path: path.clone() });
        let Fact::Stat(stat) = stat.map_err(|halt| self.may_come_later(from, halt))? else { return Ok(Node::Absent) };
        Ok(match stat {
            Stat::Directory(attributes) => Node::Directory(attributes.clone()),
            Stat::Link(target) => Node::Link(target.clone()),
            Stat::File { attributes, .. } if !read => Node::File(BlobId([0; 32]), attributes.clone()),
            Stat::Special => return Err(msg!("path-special", path = path).into()),
            Stat::File { size, .. } if *size > limits::FILE_BYTES as u64 => {
                return Err(msg!("file-too-large", path = path, limit = limits::FILE_BYTES >> 20).into());
            }
            Stat::File { attributes, .. } => match self.ask(&from.host, Query::Content { user, path: path.clone() })? {
                Fact::Content(blob) => Node::File(*blob, attributes.clone()),
                _ => return Err(msg!("path-changing", path = path).into()),
            },
        })
    }

    /// An earlier step may create the user who looks, or let them in.
    fn may_come_later(&self, from: &Viewpoint, halt: Halt) -> Halt {
        match halt {
            Halt::Fail(problem) if from.user.is_some() => self.missing(&from.host, problem.message),
            halt => halt,
        }
    }

    /// The names in a directory, as earlier steps will leave it.
    pub fn children(&mut self, from: &Viewpoint, directory: &RemotePath) -> Result<Vec<String>, Halt> {
        let system = self.system(&from.host)?;
        let mut names = BTreeSet::new();
        if let Fact::Children(found) =
            self.ask(&from.host, Query::Children { user: from.user.clone(), path: directory.clone() })?
        {
            names.extend(found.iter().cloned());
        }
        let shared = system.shared_name(directory);
        for (key, written) in &self.written {
            let rest = match key {
                FileKey::Own(host, path) if *host == from.host => path.below(directory),
                FileKey::Shared(name) => shared.as_ref().and_then(|shared| name.strip_prefix(shared)),
                FileKey::Own(..) => None,
            };
            if let Some(name) = rest.and_then(|rest| rest.strip_prefix('/')).filter(|name| !name.contains('/')) {
                if written.node == Some(Node::Absent) {
                    names.remove(name)
                } else {
                    names.insert(name.into())
                };
            }
        }
        Ok(names.into_iter().collect())
    }
}

fn is_closed(node: &Node) -> bool {
    matches!(node, Node::Directory(attributes) if !attributes.mode.has(0o001))
}

/// What some paths hold now, each as an operation that would leave it so.
pub fn inspect(
    facts: &Facts,
    host: &HostName,
    user: &Option<String>,
    paths: &[RemotePath],
    follow_links: bool,
) -> Planning<Result<(Vec<Put>, Blobs), Message>> {
    let mut world = World::new(facts, None);
    let from = Viewpoint { host: host.clone(), user: user.clone() };
    let depth = if follow_links { Depth::Content } else { Depth::Itself };
    let found: Vec<_> = paths.iter().map(|path| world.locate(&from, path, depth)).collect();
    world.conclude_one(
        found.into_iter().map(|located| located.map(|located| located.put(user, located.node.clone()))).collect(),
    )
}
