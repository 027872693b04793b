//! Ansible's INI inventory: ranges, groups, children and variables.

use crate::model::{self, Host, HostName, Message, PRODUCTION, Problem, limits, listed};
use crate::msg;
use indexmap::IndexMap;
use std::collections::{BTreeMap, BTreeSet};

pub struct Imported {
    /// With no credential and no keys yet, and no environment unless the file gives one.
    pub hosts: Vec<Host>,
    /// The jump host of each host that has one, as the file names it.
    pub jumps: BTreeMap<HostName, String>,
    pub notes: Vec<Message>,
}

type Variables = BTreeMap<String, String>;

#[derive(Default)]
struct File {
    hosts: IndexMap<HostName, Listed>,
    variables: BTreeMap<String, Variables>,
    parents: BTreeMap<String, BTreeSet<String>>,
}

#[derive(Default)]
struct Listed {
    line: usize,
    groups: BTreeSet<String>,
    variables: Variables,
}

enum Section {
    Hosts(String),
    Variables(String),
    Children(String),
}

pub fn read_ansible(text: &str) -> Result<Imported, Vec<Problem>> {
    let (mut file, mut problems) = (File::default(), Vec::new());
    let mut section = Section::Hosts("all".into());
    for (number, line) in super::content_lines(text) {
        let read = match heading(line) {
            Some(heading) => heading.map(|heading| section = heading),
            None => file.add(&section, number, line),
        };
        problems.extend(read.err().map(|message| Problem::on_line(number, message)));
        if problems.len() >= 20 {
            break;
        }
    }
    let mut imported = Imported { hosts: Vec::new(), jumps: BTreeMap::new(), notes: Vec::new() };
    let mut dropped = BTreeSet::new();
    for (name, listed) in &file.hosts {
        match file.host(name, listed, &mut dropped) {
            Ok((host, jump)) => {
                imported.jumps.extend(jump.map(|jump| (name.clone(), jump)));
                imported.hosts.push(host);
            }
            Err(message) if problems.len() < 20 => problems.push(Problem::on_line(listed.line, message)),
            Err(_) => break,
        }
    }
    if file.hosts.is_empty() && problems.is_empty() {
        problems.push(msg!("inventory-empty").into());
    }
    imported.notes.extend((!dropped.is_empty()).then(|| msg!("inventory-passwords-dropped", names = listed(dropped))));
    problems.dedup();
    if problems.is_empty() { Ok(imported) } else { Err(problems) }
}

fn heading(line: &str) -> Option<Result<Section, Message>> {
    let (inside, rest) = line.strip_prefix('[')?.split_once(']')?;
    let (group, kind) = inside.split_once(':').unwrap_or((inside, "hosts"));
    let rest = rest.trim_start();
    if !rest.is_empty() && !rest.starts_with(['#', ';']) {
        return None;
    }
    Some(model::name(group).and_then(|group| match kind.trim().to_lowercase().as_str() {
        "hosts" => Ok(Section::Hosts(group.into())),
        "vars" => Ok(Section::Variables(group.into())),
        "children" => Ok(Section::Children(group.into())),
        _ => Err(msg!("inventory-section", name = inside)),
    }))
}

impl File {
    fn add(&mut self, section: &Section, number: usize, line: &str) -> Result<(), Message> {
        // No-break and full-width spaces come with text pasted from documents.
        let line: String = line.chars().map(|c| if c.is_whitespace() { ' ' } else { c }).collect();
        let words = |text: &str| shlex::split(text).ok_or_else(|| msg!("inventory-quote"));
        match section {
            Section::Variables(group) => {
                let (key, value) = line.split_once('=').ok_or_else(|| msg!("inventory-assignment"))?;
                let value = if value.trim().starts_with(['"', '\'']) {
                    words(value)?.join(" ")
                } else {
                    value.split(" #").next().unwrap_or_default().trim().into()
                };
                self.variables.entry(group.clone()).or_default().insert(variable_name(key.trim()), value);
            }
            Section::Children(parent) => {
                self.parents.entry(model::name(&words(&line)?.join(" "))?.into()).or_default().insert(parent.clone());
            }
            Section::Hosts(group) => {
                let words = words(&line)?;
                let Some((pattern, assignments)) = words.split_first() else { return Ok(()) };
                let assignment = |word: &String| {
                    word.split_once('=')
                        .filter(|(key, _)| !key.is_empty())
                        .map(|(key, value)| (variable_name(key), value.to_string()))
                };
                let mut variables: Variables = assignments
                    .iter()
                    .map(assignment)
                    .collect::<Option<_>>()
                    .ok_or_else(|| msg!("inventory-assignment"))?;
                let pattern = match pattern.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()) {
                    Some((pattern, port)) => (variables.entry("ansible_port".into()).or_insert(port.into()), pattern).1,
                    None if pattern.ends_with(':') => return Err(msg!("inventory-is-yaml")),
                    None => pattern,
                };
                for name in expand(pattern, limits::HOSTS_PER_IMPORT.saturating_sub(self.hosts.len()))? {
                    let listed = self
                        .hosts
                        .entry(HostName::parse(&name)?)
                        .or_insert(Listed { line: number, ..Listed::default() });
                    listed.groups.insert(group.clone());
                    listed.variables.extend(variables.clone());
                }
            }
        }
        Ok(())
    }

    /// These groups and all above them, each with how far below `all` it is at most.
    fn lineage(&self, groups: &BTreeSet<String>) -> BTreeSet<(usize, String)> {
        let above = |start: &BTreeSet<String>| {
            let (mut seen, mut ahead) = (start.clone(), Vec::from_iter(start.clone()));
            while let Some(group) = ahead.pop() {
                ahead.extend(
                    self.parents
                        .get(&group)
                        .into_iter()
                        .flatten()
                        .filter(|parent| seen.insert((*parent).clone()))
                        .cloned(),
                );
            }
            seen
        };
        let depth = |group: String| (if group == "all" { 0 } else { above(&[group.clone()].into()).len() }, group);
        above(groups).into_iter().chain(["all".to_string()]).map(depth).collect()
    }

    /// A host's own variables win over its groups', and a child group's over its parent's.
    fn host(
        &self,
        name: &HostName,
        listed: &Listed,
        dropped: &mut BTreeSet<String>,
    ) -> Result<(Host, Option<String>), Message> {
        let lineage = self.lineage(&listed.groups);
        let mut variables: Variables = lineage
            .iter()
            .filter_map(|(_, group)| self.variables.get(group))
            .chain([&listed.variables])
            .flat_map(Variables::clone)
            .collect();
        // Variables are shown to everyone, so passwords belong in a credential or a secret.
        let is_password = |key: &str| {
            ["pass", "password", "passwd", "passphrase", "secret", "token"]
                .iter()
                .any(|word| key.to_lowercase().rsplit('_').next() == Some(word))
        };
        dropped.extend(variables.extract_if(.., |key, _| is_password(key)).map(|(key, _)| key));
        let mut take = |key: &str| variables.remove(key).filter(|value| !value.is_empty());
        let port = take("ansible_port")
            .map(|port| port.parse().ok().filter(|port| *port > 0).ok_or_else(|| msg!("bad-port", text = port)));
        let sudo = take("ansible_become")
            .is_some_and(|value| ["true", "yes", "on", "1", "y"].contains(&value.to_lowercase().as_str()));
        let options = [take("ansible_ssh_common_args"), take("ansible_ssh_extra_args")]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ");
        let host = Host {
            name: name.clone(),
            address: take("ansible_host").unwrap_or(name.to_string()),
            port: port.transpose()?.unwrap_or(22),
            user: take("ansible_user").unwrap_or("root".into()),
            environment: take("changebook_environment").unwrap_or_default(),
            groups: lineage
                .into_iter()
                .map(|(_, group)| group)
                .filter(|group| group != "all" && group != "ungrouped")
                .collect(),
            variables: variables.into_iter().filter(|(key, _)| !key.starts_with("ansible_")).collect(),
            sudo,
            credential: String::new(),
            jump: None,
            keys: Vec::new(),
        };
        Host { environment: PRODUCTION.into(), ..host.clone() }.checked().map_err(|problem| problem.message)?;
        Ok((host, jump(&options)?))
    }
}

/// Ansible still reads the older `ansible_ssh_` names. Its own names are never meant in capitals.
fn variable_name(key: &str) -> String {
    let lower = key.to_lowercase();
    match lower.strip_prefix("ansible_ssh_") {
        Some(short @ ("host" | "port" | "user")) => format!("ansible_{short}"),
        _ if lower.starts_with("ansible_") => lower,
        _ => key.into(),
    }
}

/// The last hop that `-J` or `ProxyJump` names, without its user and port.
fn jump(options: &str) -> Result<Option<String>, Message> {
    if options.contains("ProxyCommand") {
        return Err(msg!("inventory-proxy-command"));
    }
    let mut words = options.split([' ', '=', '"', '\'']).filter(|word| !word.is_empty());
    let hops = words.find(|word| *word == "-J" || word.ends_with("ProxyJump")).and_then(|_| words.next());
    Ok(hops.and_then(|hops| hops.rsplit([',', '@']).next()?.split(':').next()).map(String::from))
}

/// `node[01:03]` and `rack-[a:c]`, with an optional stride.
fn expand(pattern: &str, room: usize) -> Result<Vec<String>, Message> {
    let too_many = || msg!("inventory-too-large", limit = limits::HOSTS_PER_IMPORT);
    let Some((head, rest)) = pattern.split_once('[') else {
        return if room > 0 { Ok(vec![pattern.into()]) } else { Err(too_many()) };
    };
    let bad = || msg!("inventory-range", text = pattern);
    let (range, tail) = rest.split_once(']').filter(|_| pattern.len() < 300).ok_or_else(bad)?;
    let (first, last, stride) = match range.split(':').collect::<Vec<_>>()[..] {
        [first, last] => (first, last, 1),
        [first, last, stride] => (first, last, stride.parse().ok().filter(|stride| *stride > 0).ok_or_else(bad)?),
        _ => return Err(bad()),
    };
    let values: Vec<String> =
        match (first.parse::<u32>(), last.parse::<u32>(), first.parse::<char>(), last.parse::<char>()) {
            (Ok(from), Ok(to), ..) => (from..=to)
                .step_by(stride)
                .take(room + 1)
                .map(|number| format!("{number:0width$}", width = first.len()))
                .collect(),
            (Err(_), Err(_), Ok(from), Ok(to)) => {
                (from..=to).step_by(stride).take(room + 1).map(String::from).collect()
            }
            _ => return Err(bad()),
        };
    let tails = expand(tail, room / Some(values.len()).filter(|count| *count > 0).ok_or_else(bad)?)?;
    Ok(values.iter().flat_map(|value| tails.iter().map(move |tail| format!("{head}{value}{tail}"))).collect())
}
