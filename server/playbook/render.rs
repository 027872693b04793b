//! Turns a part of a playbook into typed values for one host.

use super::document::{Playbook, prose};
use super::scope::{Missed, Scope};
use super::shape::{Field, Shape, flag};
use super::template::{Templates, plain};
use super::world::Halt;
use super::yaml::{Tree, Value as Yaml};
use crate::model::{Message, limits};
use crate::msg;
use minijinja::value::{Value, ValueKind};
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

#[derive(Clone)]
pub struct Renderer<'a> {
    pub playbook: &'a Playbook,
    pub scope: Scope,
    pub language: &'a str,
}

impl Renderer<'_> {
    /// The named fields of a map, as the struct that a step kind or the planner reads.
    pub fn fields<T: DeserializeOwned>(&self, tree: &Tree, fields: &'static [Field]) -> Result<T, Halt> {
        self.typed(tree, Shape::Map(fields))
    }

    pub fn typed<T: DeserializeOwned>(&self, tree: &Tree, shape: Shape) -> Result<T, Halt> {
        let json = self.json(tree, shape)?;
        Ok(serde_json::from_value(json).expect("a shape and the struct that reads it agree"))
    }

    pub fn field<T: DeserializeOwned>(&self, tree: &Tree, field: Field) -> Result<Option<T>, Halt> {
        tree.get(field.key).map(|tree| self.typed(tree, field.shape)).transpose()
    }

    fn json(&self, tree: &Tree, shape: Shape) -> Result<Json, Halt> {
        Ok(match shape {
            Shape::List(item) => {
                let mut list = Vec::new();
                for tree in tree.items() {
                    match self.spread(tree, *item)? {
                        Some(values) => list.extend(values),
                        None => list.push(self.json(tree, *item)?),
                    }
                }
                Json::Array(list)
            }
            Shape::Short(fields) if !matches!(tree.value, Yaml::Map(_)) => {
                Json::from_iter([(fields[0].key, self.json(tree, fields[0].shape)?)])
            }
            Shape::Map(fields) | Shape::Short(fields) => {
                let given = fields.iter().filter_map(|field| Some((field, tree.get(field.key)?)));
                given
                    .map(|(field, tree)| Ok((field.key, self.json(tree, field.shape)?)))
                    .collect::<Result<_, Halt>>()?
            }
            Shape::Dictionary(_, shape) => {
                let pairs = tree.pairs().iter();
                pairs
                    .map(|pair| Ok((pair.key.as_str(), self.json(&pair.value, *shape)?)))
                    .collect::<Result<_, Halt>>()?
            }
            Shape::Condition => Json::Bool(self.condition(tree)?),
            _ => {
                let text = self.text(tree, shape)?;
                shape.accept(&text).map_err(|message| Halt::at(tree, message))?
            }
        })
    }

    /// The items that `{{ a_list }}` gives where a list of text is wanted.
    fn spread(&self, tree: &Tree, shape: Shape) -> Result<Option<Vec<Json>>, Halt> {
        let Some(text) = tree.text().filter(|text| Templates::lone_expression(text).is_some()) else { return Ok(None) };
        let value = self.evaluate(tree, text)?;
        let Some(items) = sequence(&value) else { return Ok(None) };
        let accepted = items.map(|item| shape.accept(&plain(&item)?)).collect::<Result<_, Message>>();
        accepted.map(Some).map_err(|message| Halt::at(tree, message))
    }

    fn text(&self, tree: &Tree, shape: Shape) -> Result<String, Halt> {
        let text = prose(tree, self.language);
        if !Templates::is_template(text) {
            return Ok(text.into());
        }
        self.known(tree, self.playbook.templates.render(text, shape, Value::from_object(self.scope.clone())))
    }

    fn evaluate(&self, tree: &Tree, text: &str) -> Result<Value, Halt> {
        self.known(tree, self.playbook.templates.evaluate(text, Value::from_object(self.scope.clone())))
    }

    /// A result counts only if everything that the template asked for was known.
    fn known<T>(&self, tree: &Tree, result: Result<T, Message>) -> Result<T, Halt> {
        match self.scope.shared.state().missed.take() {
            Some(Missed::Variable(name)) => Err(Halt::Later(msg!("later-variable", name = name))),
            Some(Missed::Os(host)) => Err(Halt::Introduce(host)),
            None => result.map_err(|message| Halt::at(tree, message)),
        }
    }

    fn condition(&self, tree: &Tree) -> Result<bool, Halt> {
        let text = tree.text().unwrap_or_default();
        let value = self.evaluate(tree, text)?;
        // Host variables are text, and the text "false" must not count as true.
        Ok(value.as_str().and_then(|text| flag(text).ok()).unwrap_or(value.is_true()))
    }

    /// The items of a `for_each`.
    pub fn items(&self, tree: &Tree) -> Result<Vec<Value>, Halt> {
        let value = match tree.text() {
            Some(text) => self.evaluate(tree, text)?,
            None => self.data(tree)?,
        };
        let items = sequence(&value).ok_or_else(|| Halt::at(tree, msg!("for-each-not-a-list")))?;
        let items: Vec<Value> = items.take(limits::ITEMS_PER_STEP + 1).collect();
        if items.len() > limits::ITEMS_PER_STEP {
            return Err(Halt::at(tree, msg!("for-each-too-long", limit = limits::ITEMS_PER_STEP)));
        }
        Ok(items)
    }

    fn data(&self, tree: &Tree) -> Result<Value, Halt> {
        match &tree.value {
            Yaml::Null => Ok(Value::from(())),
            Yaml::Text(text) if Templates::lone_expression(text).is_some() => self.evaluate(tree, text),
            // Only the spelling that prints back the same becomes a number, so `0644` stays as typed.
            Yaml::Text(text) => match text.parse::<i64>() {
                Ok(number) if number.to_string() == *text => Ok(number.into()),
                _ => Ok(self.text(tree, Shape::Text)?.into()),
            },
            Yaml::List(items) => items.iter().map(|item| self.data(item)).collect(),
            Yaml::Map(pairs) => {
                let pairs = pairs.iter().map(|pair| Ok((pair.key.as_str(), self.data(&pair.value)?)));
                Ok(Value::from_pairs(pairs.collect::<Result<Vec<_>, Halt>>()?))
            }
        }
    }
}

fn sequence(value: &Value) -> Option<impl Iterator<Item = Value> + use<>> {
    matches!(value.kind(), ValueKind::Seq | ValueKind::Iterable).then(|| value.try_iter().ok())?
}
