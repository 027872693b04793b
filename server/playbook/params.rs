//! A playbook's parameters, and the values that a change gives them.

use super::document::{Playbook, prose};
use super::grammar;
use super::render::Renderer;
use super::scope::Shared;
use super::shape::{Shape, flag, integer};
use super::yaml::{Pair, Tree};
use crate::model::*;
use crate::msg;
use std::{collections::BTreeMap, sync::Arc};

words! {
    #[derive(Default)]
    pub enum ParamKind { #[default] String, Text, Integer, Boolean, Path, List, Host, Hosts, Secret }
}

#[derive(Clone, Debug)]
pub struct Param {
    pub name: String,
    pub kind: ParamKind,
    pub default: Option<String>,
    pub required: bool,
    pub choices: Vec<String>,
    pub min: Option<i64>,
    pub max: Option<i64>,
    tree: Tree,
}

/// A checked value.
#[derive(Clone)]
pub(super) enum Given {
    Text(String),
    Integer(i64),
    Boolean(bool),
    List(Vec<String>),
    Host(HostName),
    Hosts(Vec<HostName>),
    Secret(String),
}

/// Every parameter's checked value.
#[derive(Clone, Default)]
pub struct Bound {
    pub(super) values: BTreeMap<String, Given>,
    /// The secrets used, with their versions.
    pub secrets: BTreeMap<String, i32>,
}

impl Param {
    pub(super) fn read(pair: &Pair, problems: &mut Vec<Problem>) -> Self {
        let tree = &pair.value;
        let kind = tree.text().or(tree.text_of("type")).and_then(|kind| kind.parse().ok()).unwrap_or_default();
        let number = |key| tree.text_of(key).and_then(|text| integer(text).ok());
        let default = tree.has("default").then(|| tree.texts_of("default").collect::<Vec<_>>().join("\n"));
        let optional = default.is_some() || kind == ParamKind::Boolean;
        let param = Self {
            name: pair.key.clone(),
            kind,
            required: tree.text_of("required").and_then(|text| flag(text).ok()).unwrap_or(!optional),
            default,
            choices: tree.texts_of("choices").map(String::from).collect(),
            min: number("min"),
            max: number("max"),
            tree: tree.clone(),
        };
        if let Some(default) = param.default.as_deref().filter(|default| !default.is_empty())
            && let Err(message) = param.plain(default)
        {
            problems.push(Problem::at(tree.get("default").map_or(tree.place, |tree| tree.place), message));
        }
        param
    }

    pub fn label(&self, language: &str) -> &str {
        self.tree.get("label").map_or(&self.name, |tree| prose(tree, language))
    }

    pub fn description(&self, language: &str) -> &str {
        self.tree.get("description").map_or("", |tree| prose(tree, language))
    }

    /// Checks everything that needs no knowledge of the site.
    fn plain(&self, text: &str) -> Result<Given, Message> {
        let word = text.trim();
        if !self.choices.is_empty() && !self.choices.iter().any(|choice| choice == word) {
            return Err(msg!("bad-choice", text = word).because(suggest(word, self.choices.iter().map(String::as_str))));
        }
        if let Some(wanted) = self.tree.text_of("pattern")
            && !pattern(&format!(r"\A(?:{wanted})\z"))?.is_match(word)
        {
            return Err(msg!("param-pattern", text = word, pattern = wanted));
        }
        Ok(match self.kind {
            ParamKind::Text => Given::Text(text.replace("\r\n", "\n")),
            ParamKind::String => Shape::Word.accept(word).map(|_| Given::Text(word.into()))?,
            ParamKind::Path => Given::Text(RemotePath::parse(word)?.to_string()),
            ParamKind::Boolean => Given::Boolean(flag(word)?),
            ParamKind::Integer => match (integer(word)?, self.min, self.max) {
                (number, Some(min), _) if number < min => return Err(msg!("param-below", limit = min)),
                (number, _, Some(max)) if number > max => return Err(msg!("param-above", limit = max)),
                (number, ..) => Given::Integer(number),
            },
            // One item a line; on a single line, commas part them.
            ParamKind::List => {
                let items = word.split(if word.contains('\n') { &['\n'][..] } else { &[',', '，'] });
                Given::List(items.map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect())
            }
            ParamKind::Host | ParamKind::Hosts | ParamKind::Secret => Given::Text(word.into()),
        })
    }

    fn bind(&self, text: &str, inventory: &Inventory, secrets: &BTreeMap<String, Secret>) -> Result<Given, Message> {
        let plain = self.plain(text)?;
        let name = text.trim();
        Ok(match self.kind {
            ParamKind::Hosts => {
                Given::Hosts(inventory.select(&split_list(name).map(String::from).collect::<Vec<_>>())?)
            }
            ParamKind::Host => {
                let unknown = || {
                    msg!("unknown-host-or-group", name = name)
                        .because(suggest(name, inventory.hosts.keys().map(|name| &**name)))
                };
                Given::Host(inventory.hosts.get(name).ok_or_else(unknown)?.name.clone())
            }
            // The name is not repeated: what was typed may be the secret itself.
            ParamKind::Secret => {
                Given::Secret(secrets.get(name).ok_or_else(|| msg!("param-unknown-secret"))?.value.clone())
            }
            _ => plain,
        })
    }

    fn empty(&self) -> Given {
        match self.kind {
            ParamKind::Boolean => Given::Boolean(false),
            ParamKind::List | ParamKind::Hosts => Given::List(Vec::new()),
            _ => Given::Text(String::new()),
        }
    }
}

impl Playbook {
    pub fn bind(
        &self,
        given: &BTreeMap<String, String>,
        inventory: &Inventory,
        secrets: &BTreeMap<String, Secret>,
    ) -> Result<Bound, Vec<Problem>> {
        let (mut bound, mut problems) = (Bound::default(), Vec::new());
        let names = || self.params.iter().map(|param| param.name.as_str());
        for name in given.keys().filter(|name| !names().any(|known| known == *name)) {
            problems
                .push(Problem::in_field("params", msg!("param-unknown", name = name).because(suggest(name, names()))));
        }
        for param in &self.params {
            let text = given.get(&param.name).into_iter().chain(&param.default).find(|text| !text.trim().is_empty());
            let value = match text {
                Some(text) => param.bind(text, inventory, secrets),
                None if param.required => Err(msg!("param-missing")),
                None => Ok(param.empty()),
            };
            if let (Ok(Given::Secret(_)), Some(name)) = (&value, text) {
                bound
                    .secrets
                    .extend(secrets.get_key_value(name.trim()).map(|(name, secret)| (name.clone(), secret.version)));
            }
            match value {
                Ok(value) => drop(bound.values.insert(param.name.clone(), value)),
                Err(message) => problems.push(Problem::in_field(format!("param.{}", param.name), message)),
            }
        }
        if problems.is_empty() { Ok(bound) } else { Err(problems) }
    }

    /// The prose that the playbook offers for a change's record.
    pub fn record(&self, bound: &Bound, inventory: &Arc<Inventory>, language: &str) -> Result<Record, Problem> {
        let shared = Shared::new(inventory.clone(), bound, Variables::new());
        let renderer = Renderer { playbook: self, scope: shared.scope(), language };
        renderer.fields(self.section("record"), grammar::RECORD).map_err(|halt| halt.into_problem().within("playbook"))
    }
}
