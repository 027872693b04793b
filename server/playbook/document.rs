//! A valid playbook, and its parts.

use super::params::Param;
use super::steps::{self, Kind};
use super::template::Templates;
use super::validate::validate;
use super::yaml::{self, Tree};
use crate::model::{Problem, lines, suggest};
use crate::msg;
use std::collections::BTreeSet;

pub struct Playbook {
    source: String,
    pub(super) root: Tree,
    pub(super) templates: Templates,
    pub params: Vec<Param>,
}

impl Playbook {
    /// Reports every problem at once, in the order of the text.
    pub fn parse(source: &str) -> Result<Self, Vec<Problem>> {
        let source = source.trim_start_matches('\u{feff}');
        Self::read(source).map_err(|mut problems| {
            let text: Vec<&str> = source.lines().collect();
            // The parser's own complaint would point at something that looks right.
            let faulty: BTreeSet<usize> = problems.iter().filter_map(|problem| Some(problem.place?.line)).collect();
            let odd = |line: usize| Some(Problem::on_line(line, lines::odd_space(text.get(line.checked_sub(1)?)?)?));
            problems.extend(faulty.into_iter().filter_map(odd));
            problems.sort_by_key(|problem| problem.place);
            problems.dedup();
            problems
        })
    }

    fn read(source: &str) -> Result<Self, Vec<Problem>> {
        let (root, mut problems) = yaml::read(source).map_err(|problem| vec![problem])?;
        let (templates, more) = validate(&root);
        problems.extend(more);
        let params = root.pairs_of("params").iter().map(|pair| Param::read(pair, &mut problems)).collect();
        if problems.is_empty() {
            return Ok(Self { source: source.into(), root, templates, params });
        }
        Err(problems)
    }

    pub fn name(&self, language: &str) -> &str {
        self.root.get("name").map_or("", |tree| prose(tree, language))
    }

    pub fn description(&self, language: &str) -> &str {
        self.root.get("description").map_or("", |tree| prose(tree, language))
    }

    pub fn stage_names(&self) -> impl Iterator<Item = &str> {
        self.stages().iter().map(stage_name)
    }

    pub fn rolls_back_on_failure(&self) -> bool {
        self.rollback().text_of("on_failure") == Some("rollback")
    }

    /// Chosen names that are neither a stage's nor a tag.
    pub fn unknown_stages(&self, chosen: &[String]) -> Vec<Problem> {
        let known: Vec<&str> = self.stages().iter().flat_map(stage_labels).collect();
        let unknown = chosen.iter().filter(|name| !known.contains(&name.as_str()));
        let message = |name: &String| msg!("unknown-stage", name = name).because(suggest(name, known.iter().copied()));
        unknown.map(|name| Problem::in_field("stages", message(name))).collect()
    }

    pub(super) fn stages(&self) -> &[Tree] {
        self.root.items_of("stages")
    }

    pub(super) fn rollback(&self) -> &Tree {
        self.section("rollback")
    }

    /// A part of the playbook that is a map, empty where it was left out.
    pub(super) fn section(&self, key: &str) -> &Tree {
        static EMPTY: std::sync::LazyLock<Tree> = std::sync::LazyLock::new(Tree::default);
        self.root.get(key).unwrap_or(&EMPTY)
    }

    /// The lines on which a part was written.
    pub(super) fn written(&self, tree: &Tree) -> String {
        let first = tree.place.line;
        let lines: Vec<&str> =
            self.source.lines().skip(first - 1).take(tree.last_line.max(first) + 1 - first).collect();
        let indent = lines.first().map_or("", |line| &line[..line.len() - line.trim_start().len()]);
        lines.iter().map(|line| line.strip_prefix(indent).unwrap_or(line)).collect::<Vec<_>>().join("\n")
    }
}

pub(super) fn stage_name(stage: &Tree) -> &str {
    stage.text_of("name").unwrap_or_default()
}

/// Everything that a stage can be chosen by.
pub(super) fn stage_labels(stage: &Tree) -> impl Iterator<Item = &str> {
    stage.texts_of("name").chain(stage.texts_of("tags"))
}

/// Text in the wanted language, or else in the first that was written.
pub(super) fn prose<'a>(tree: &'a Tree, language: &str) -> &'a str {
    let first = || tree.pairs().first()?.value.text();
    tree.text().or_else(|| tree.text_of(language)).or_else(first).unwrap_or_default()
}

#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub tree: &'a Tree,
    pub kind: &'static Kind,
    /// What stands under the kind's key.
    pub body: &'a Tree,
}

impl<'a> Step<'a> {
    pub fn of(tree: &'a Tree) -> Option<Self> {
        let (kind, pair) = tree.pairs().iter().find_map(|pair| Some((steps::kind(&pair.key)?, pair)))?;
        Some(Self { tree, kind, body: &pair.value })
    }

    /// The variables that it sets.
    pub fn defines(self) -> impl Iterator<Item = &'a str> {
        let captured = self.body.pairs_of("capture").iter().map(|pair| pair.key.as_str());
        self.body.texts_of("into").chain(captured)
    }
}
