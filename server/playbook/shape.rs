//! The shapes that a playbook's values can have. One description serves validation and rendering.

use crate::model::{Message, Mode, RemotePath, Share, limits, pattern, suggest};
use crate::msg;
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Text,
    /// Text that is never a template, because other parts refer to it.
    Label,
    /// The name of a variable.
    Identifier,
    /// One line that is not blank.
    Word,
    /// One word that a program cannot take for an option, such as a package's name.
    Name,
    /// Any text, secrets included.
    Content,
    /// One line of a file, secrets included.
    Line,
    Shell,
    Path,
    Mode,
    Pattern,
    Duration,
    Flag,
    Integer,
    /// A number of hosts, or a percentage.
    Share,
    ExitStatus,
    /// The name of a user or group.
    Account,
    Choice(&'static [&'static str]),
    /// An expression that is true or false.
    Condition,
    /// A list, or an expression that gives one.
    Items,
    /// Text, or the same text by language.
    Prose,
    List(&'static Shape),
    Map(&'static [Field]),
    /// A map, or text that stands for its first field.
    Short(&'static [Field]),
    /// A map with keys of the author's choice: their shape, then that of the values.
    Dictionary(&'static Shape, &'static Shape),
    Step,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub key: &'static str,
    pub shape: Shape,
    pub required: bool,
}

pub const fn required(key: &'static str, shape: Shape) -> Field {
    Field { key, shape, required: true }
}

pub const fn optional(key: &'static str, shape: Shape) -> Field {
    Field { key, shape, required: false }
}

impl Shape {
    pub fn takes_templates(self) -> bool {
        !matches!(self, Self::Label | Self::Identifier)
    }

    /// The value that `text` means in this shape, as typed or as a template rendered it.
    pub fn accept(self, text: &str) -> Result<Value, Message> {
        let word = text.trim();
        let one_line = text.trim_end_matches(['\r', '\n']);
        Ok(match self {
            Self::Content => json!(text),
            _ if text.contains('\0') => return Err(msg!("text-nul")),
            Self::Line | Self::Word | Self::Label if one_line.contains(['\r', '\n']) => return Err(msg!("bad-line")),
            Self::Line | Self::Word | Self::Label | Self::Shell if word.is_empty() => return Err(msg!("value-empty")),
            Self::Line => json!(one_line),
            Self::Word | Self::Label => json!(word),
            Self::Shell if text.len() > limits::SHELL_BYTES => {
                return Err(msg!("shell-too-long", limit = limits::SHELL_BYTES >> 10));
            }
            Self::Identifier if !is_identifier(word) => return Err(msg!("bad-identifier", name = word)),
            Self::Name if word.is_empty() || word.starts_with('-') || word.contains(char::is_whitespace) => {
                return Err(msg!("bad-word", text = word));
            }
            Self::Name => json!(word),
            Self::Path => json!(RemotePath::parse(text)?),
            Self::Mode => json!(Mode::parse(text)?),
            Self::Pattern => pattern(one_line).map(|_| json!(one_line))?,
            Self::Duration => json!(seconds(word)?),
            Self::Flag => json!(flag(word)?),
            Self::Integer => json!(integer(word)?),
            Self::Share => json!(Share::parse(word).ok_or_else(|| msg!("bad-share", text = word))?),
            Self::ExitStatus if word == "any" || word.parse::<u8>().is_ok() => json!(word),
            Self::ExitStatus => return Err(msg!("bad-exit-status", text = word)),
            Self::Account if word.is_empty() || word.starts_with('-') || word.contains([':', '/', '\n', '\t']) => {
                return Err(msg!("bad-account", name = word));
            }
            Self::Account => json!(word),
            Self::Choice(choices) if choices.contains(&word) => json!(word),
            Self::Choice(choices) => {
                return Err(msg!("bad-choice", text = word).because(suggest(word, choices.iter().copied())));
            }
            _ => json!(text),
        })
    }
}

pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

pub fn flag(text: &str) -> Result<bool, Message> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" => Ok(true),
        "false" | "no" | "off" => Ok(false),
        _ => Err(msg!("bad-flag", text = text)),
    }
}

pub fn integer(text: &str) -> Result<i64, Message> {
    text.trim().parse().map_err(|_| msg!("bad-integer", text = text))
}

fn seconds(text: &str) -> Result<u64, Message> {
    const WEEK: u64 = 7 * 24 * 3600;
    let parsed = text.parse().ok().or_else(|| Some(humantime::parse_duration(text).ok()?.as_secs_f64().ceil() as u64));
    parsed.filter(|seconds| (1..=WEEK).contains(seconds)).ok_or_else(|| msg!("bad-duration", text = text))
}
