//! YAML as a tree of text with places. No scalar is typed here, so `0600`, `no` and `1.10` stay as written.

use crate::model::{Message, Place, Problem, limits};
use crate::msg;
use serde_saphyr::granit_parser::{Event, Marker, Parser, ScalarStyle, ScanError, Span};
use std::collections::{HashMap, HashSet};

#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub place: Place,
    pub last_line: usize,
    pub value: Value,
}

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Null,
    Text(String),
    List(Vec<Tree>),
    Map(Vec<Pair>),
}

#[derive(Clone, Debug)]
pub struct Pair {
    pub key: String,
    pub place: Place,
    pub value: Tree,
}

impl Tree {
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn pairs(&self) -> &[Pair] {
        match &self.value {
            Value::Map(pairs) => pairs,
            _ => &[],
        }
    }

    /// A lone value stands for a list of one.
    pub fn items(&self) -> &[Tree] {
        match &self.value {
            Value::List(items) => items,
            Value::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Tree> {
        let pair = self.pairs().iter().find(|pair| pair.key == key)?;
        (!matches!(pair.value.value, Value::Null)).then_some(&pair.value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn text_of(&self, key: &str) -> Option<&str> {
        self.get(key)?.text()
    }

    pub fn items_of(&self, key: &str) -> &[Tree] {
        self.get(key).map_or(&[], Tree::items)
    }

    pub fn texts_of(&self, key: &str) -> impl Iterator<Item = &str> {
        self.items_of(key).iter().filter_map(Tree::text)
    }

    pub fn pairs_of(&self, key: &str) -> &[Pair] {
        self.get(key).map_or(&[], Tree::pairs)
    }
}

/// The tree, with the problems that did not stop the reading.
pub fn read(source: &str) -> Result<(Tree, Vec<Problem>), Problem> {
    if source.len() > limits::PLAYBOOK_BYTES {
        return Err(msg!("playbook-too-large", limit = limits::PLAYBOOK_BYTES >> 20).into());
    }
    let mut reader = Reader {
        source,
        events: Parser::new_from_str(source),
        anchors: HashMap::new(),
        values: 0,
        problems: Vec::new(),
    };
    let mut root: Option<Tree> = None;
    while let Some(event) = reader.events.next() {
        let (event, span) = event.map_err(|error| syntax(source, &error))?;
        match reader.tree(event, span, 0)? {
            Some(Tree { value: Value::Null, .. }) | None => {}
            Some(tree) if root.is_some() => return Err(Problem::at(tree.place, msg!("yaml-two-documents"))),
            tree => root = tree,
        }
    }
    Ok((root.ok_or_else(|| msg!("playbook-empty"))?, reader.problems))
}

struct Reader<'a, Events> {
    source: &'a str,
    events: Events,
    /// Each anchored tree, with how many values it holds.
    anchors: HashMap<usize, (Tree, usize)>,
    values: usize,
    problems: Vec<Problem>,
}

impl<'a, Events: Iterator<Item = Result<(Event<'a>, Span), ScanError>>> Reader<'a, Events> {
    /// The tree that `event` opens, if it opens one.
    fn tree(&mut self, event: Event, span: Span, depth: usize) -> Result<Option<Tree>, Problem> {
        let place = place_of(span.start);
        let values_before = self.values;
        self.spend(1, depth, place)?;
        let (mut value, last_line, anchor, tag) = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                self.spend(value.len() / 256, depth, place)?;
                let is_null = matches!(style, ScalarStyle::Plain { .. }) && matches!(&*value, "" | "~" | "null");
                let last_line = match style {
                    ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. } => {
                        span.end.line() - usize::from(value.ends_with('\n'))
                    }
                    _ => span.end.line(),
                };
                (if is_null { Value::Null } else { Value::Text(value.into()) }, last_line, anchor_id, tag.is_some())
            }
            Event::SequenceStart { anchor_id, tag, .. } => {
                let items = self.children(depth)?;
                let last_line = items.last().map_or(place.line, |item| item.last_line);
                (Value::List(items), last_line, anchor_id, tag.is_some())
            }
            Event::MappingStart { anchor_id, tag, .. } => {
                let children = self.children(depth)?;
                let last_line = children.last().map_or(place.line, |item| item.last_line);
                (self.map(children, place), last_line, anchor_id, tag.is_some())
            }
            Event::Alias { anchor_id, .. } => {
                let size = self.anchors.get(&anchor_id).map(|(_, size)| *size);
                self.spend(size.unwrap_or(usize::MAX), depth, place)?;
                return Ok(self.anchors.get(&anchor_id).map(|(tree, _)| tree.clone()));
            }
            _ => return Ok(None),
        };
        if tag {
            self.problems.push(Problem::at(span.tag_start().map_or(place, place_of), msg!("yaml-tag")));
            value = misread();
        }
        let tree = Tree { place, last_line, value };
        if anchor != 0 {
            self.anchors.insert(anchor, (tree.clone(), self.values - values_before));
        }
        Ok(Some(tree))
    }

    fn spend(&mut self, values: usize, depth: usize, place: Place) -> Result<(), Problem> {
        self.values = self.values.saturating_add(values);
        if self.values > limits::PLAYBOOK_VALUES || depth > limits::PLAYBOOK_DEPTH {
            let message =
                msg!("playbook-too-complex", values = limits::PLAYBOOK_VALUES, depth = limits::PLAYBOOK_DEPTH);
            return Err(Problem::at(place, message));
        }
        Ok(())
    }

    fn children(&mut self, depth: usize) -> Result<Vec<Tree>, Problem> {
        let mut children = Vec::new();
        while let Some(event) = self.events.next() {
            match event.map_err(|error| syntax(self.source, &error))? {
                (Event::SequenceEnd { .. } | Event::MappingEnd { .. }, _) => break,
                (event, span) => children.extend(self.tree(event, span, depth + 1)?),
            }
        }
        Ok(children)
    }

    fn map(&mut self, children: Vec<Tree>, place: Place) -> Value {
        let (mut pairs, mut merged, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        let mut children = children.into_iter();
        while let (Some(key), Some(value)) = (children.next(), children.next()) {
            match key.value {
                Value::Text(name) if name == "<<" => merged.extend(value.items().iter().flat_map(Tree::pairs).cloned()),
                Value::Text(name) if seen.insert(name.clone()) => {
                    pairs.push(Pair { key: name, place: key.place, value })
                }
                Value::Text(name) => self.problems.push(Problem::at(key.place, msg!("yaml-repeated-key", key = name))),
                _ => {
                    // `{{ name }}` without quotes reads as a map inside a map.
                    self.problems.push(Problem::at(place, msg!("yaml-unquoted-template")));
                    return misread();
                }
            }
        }
        pairs.extend(merged.into_iter().filter(|pair| seen.insert(pair.key.clone())));
        Value::Map(pairs)
    }
}

fn place_of(marker: Marker) -> Place {
    Place { line: marker.line(), column: marker.col() + 1 }
}

/// Stands for a value that has been reported. As a template it fits any shape, so it is not reported again.
fn misread() -> Value {
    Value::Text("{{ '' }}".into())
}

fn syntax(source: &str, error: &ScanError) -> Problem {
    let place = place_of(*error.marker());
    // A parser often notices a slip one line after it was made.
    let nearby: Vec<&str> = source.lines().skip(place.line.saturating_sub(2)).take(2).collect();
    let hint = nearby.iter().rev().find_map(|line| slip(line)).unwrap_or(msg!("hint-yaml"));
    Problem::at(place, msg!("yaml-syntax", reason = error.info()).because(hint))
}

/// The typing slip that probably made YAML misread a line.
pub fn slip(line: &str) -> Option<Message> {
    let content = line.trim_start();
    let indent = &line[..line.len() - content.len()];
    let key = content.split(": ").next().unwrap_or_default();
    if indent.contains(|c| c != ' ') {
        Some(msg!("hint-yaml-indent"))
    } else if key.contains(['：', '\u{a0}', '\u{3000}']) {
        Some(msg!("hint-yaml-wide"))
    } else if content.contains(": {{") || content.contains("- {{") {
        Some(msg!("yaml-unquoted-template"))
    } else {
        None
    }
}
