//! Sentences for people, kept as a key and arguments until the reader's language is known.

use serde::{Deserialize, Serialize};
use std::{borrow::Cow, collections::BTreeMap};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Message {
    pub key: Cow<'static, str>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub args: BTreeMap<Cow<'static, str>, Argument>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Argument {
    Text(String),
    Count(usize),
    Nested(Message),
}

/// `msg!("key", name = value)`; the keys are defined in `locales/`.
#[macro_export]
macro_rules! msg {
    ($key:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::model::Message::new($key)$(.with(stringify!($name), $value.to_string()))*
    };
}

impl Message {
    pub fn new(key: impl Into<Cow<'static, str>>) -> Self {
        Self { key: key.into(), args: BTreeMap::new() }
    }

    pub fn with(mut self, name: &'static str, text: String) -> Self {
        // PostgreSQL stores no NUL, and arguments often quote a host's output.
        self.args.insert(name.into(), Argument::Text(text.replace('\0', "␀")));
        self
    }

    /// Sets `$count`, which chooses between singular and plural.
    pub fn count(mut self, count: usize) -> Self {
        self.args.insert("count".into(), Argument::Count(count));
        self
    }

    /// Sets `$cause`.
    pub fn because(mut self, cause: Message) -> Self {
        self.args.insert("cause".into(), Argument::Nested(cause));
        self
    }
}

/// A line and a column, both counted from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    pub line: usize,
    pub column: usize,
}

/// Something wrong with what a person gave, and where it is.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Problem {
    pub field: Option<String>,
    pub place: Option<Place>,
    pub message: Message,
}

impl Problem {
    pub fn at(place: Place, message: Message) -> Self {
        Self { field: None, place: Some(place), message }
    }

    pub fn on_line(line: usize, message: Message) -> Self {
        Self::at(Place { line, column: 1 }, message)
    }

    pub fn in_field(field: impl Into<String>, message: Message) -> Self {
        Self::from(message).within(field)
    }

    pub fn within(self, field: impl Into<String>) -> Self {
        Self { field: Some(field.into()), ..self }
    }
}

impl From<Message> for Problem {
    fn from(message: Message) -> Self {
        Self { field: None, place: None, message }
    }
}

/// Says which of `known` was probably meant, or lists them.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Message {
    let known: Vec<&str> = known.into_iter().collect();
    let typed: String = typed.to_lowercase().chars().take(100).collect();
    let scored = known.iter().map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((score, name)) if score > 0.82 => msg!("hint-did-you-mean", name = name),
        Some(_) => msg!("hint-one-of", names = listed_up_to(24, &known)),
        None => msg!("hint-none-defined"),
    }
}

/// Names joined for a sentence, shortened when there are many.
pub fn listed<T: ToString>(names: impl IntoIterator<Item = T>) -> String {
    listed_up_to(8, names)
}

fn listed_up_to<T: ToString>(most: usize, names: impl IntoIterator<Item = T>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<String> = names.by_ref().take(most).map(|name| name.to_string()).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{}, … +{more}", shown.join(", ")),
    }
}
