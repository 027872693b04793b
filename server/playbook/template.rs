//! Jinja in a playbook's values, and the one place where a value enters text.

use super::scope::{Concealed, HostObject};
use super::shape::Shape;
use crate::model::{Message, is_shell_word, limits};
use crate::msg;
use minijinja::{
    AutoEscape, Environment, Error, ErrorKind, UndefinedBehavior, Value, syntax::SyntaxConfig, value::ValueKind,
};
use std::{collections::BTreeSet, io};

/// A playbook's templates, compiled once. Each is named by its own source.
pub struct Templates {
    environment: Environment<'static>,
}

/// What a template may print, which depends on where its text goes.
#[derive(Debug)]
enum Destination {
    Plain,
    Shell,
    /// File content and the environment, which are masked wherever they are shown.
    Private,
}

impl minijinja::value::Object for Destination {}

const DESTINATION: &str = "\0destination";

/// A refusal raised inside the template engine.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.key)]
struct Refusal(Message);

impl Templates {
    pub fn new() -> Self {
        let mut environment = Environment::new();
        let mut syntax = SyntaxConfig::builder();
        // No Jinja comments: `${#list}` is shell, and YAML has comments of its own.
        syntax.comment_delimiters("{\0#", "#\0}").keep_trailing_newline(true).trim_blocks(true);
        environment.set_syntax(syntax.build().expect("the delimiters are distinct"));
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.set_fuel(Some(limits::TEMPLATE_FUEL));
        environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        environment.remove_global("debug");
        environment.set_formatter(|output, state, value| {
            let destination = state.lookup(DESTINATION);
            let destination = destination.as_ref().and_then(Value::downcast_object_ref).unwrap_or(&Destination::Plain);
            let text = print(value, destination)
                .map_err(|message| Error::from(ErrorKind::InvalidOperation).with_source(Refusal(message)))?;
            Ok(output.write_str(&text)?)
        });
        Self { environment }
    }

    pub fn is_template(text: &str) -> bool {
        text.contains("{{") || text.contains("{%")
    }

    /// The expression inside text that is nothing but `{{ expression }}`.
    pub fn lone_expression(text: &str) -> Option<&str> {
        let inner = text.trim().strip_prefix("{{")?.strip_suffix("}}")?;
        (!Self::is_template(inner)).then_some(inner)
    }

    /// Compiles a template, and gives the variables that it uses.
    pub fn add(&mut self, text: &str) -> Result<BTreeSet<String>, Message> {
        let syntax = |error: Error| msg!("template-syntax", reason = error.detail().unwrap_or_default());
        self.environment.add_template_owned(text.to_string(), text.to_string()).map_err(syntax)?;
        let used = self.environment.get_template(text).map_err(syntax)?.undeclared_variables(false);
        Ok(self.not_global(used))
    }

    pub fn add_expression(&mut self, text: &str) -> Result<BTreeSet<String>, Message> {
        let expression =
            self.environment.compile_expression_owned(Self::lone_expression(text).unwrap_or(text).to_string());
        let expression =
            expression.map_err(|error| msg!("expression-syntax", reason = error.detail().unwrap_or_default()))?;
        Ok(self.not_global(expression.undeclared_variables(false)))
    }

    fn not_global(&self, names: impl IntoIterator<Item = String>) -> BTreeSet<String> {
        names.into_iter().filter(|name| !self.environment.globals().any(|(global, _)| global == name)).collect()
    }

    pub fn render(&self, text: &str, shape: Shape, scope: Value) -> Result<String, Message> {
        let destination = match shape {
            Shape::Shell => Destination::Shell,
            Shape::Content | Shape::Line => Destination::Private,
            _ => Destination::Plain,
        };
        let context =
            minijinja::value::merge_maps([scope, Value::from_pairs([(DESTINATION, Value::from_object(destination))])]);
        let mut rendered = Bounded(Vec::new());
        let template = self.environment.get_template(text);
        template
            .and_then(|template| template.render_captured_to(context, &mut rendered).map(drop))
            .map_err(|error| explain(&error, text))?;
        Ok(String::from_utf8_lossy(&rendered.0).into())
    }

    pub fn evaluate(&self, text: &str, scope: Value) -> Result<Value, Message> {
        let source = Self::lone_expression(text).unwrap_or(text);
        let expression = self.environment.compile_expression_owned(source.to_string());
        match expression.and_then(|expression| expression.eval(scope)) {
            Ok(value) if value.is_undefined() => Err(msg!("template-undefined", text = source.trim())),
            result => result.map_err(|error| explain(&error, source)),
        }
    }
}

/// A value as text for a place that takes no secret.
pub fn plain(value: &Value) -> Result<String, Message> {
    print(value, &Destination::Plain)
}

fn print(value: &Value, destination: &Destination) -> Result<String, Message> {
    if let Some(secret) = value.downcast_object_ref::<Concealed>() {
        return match destination {
            Destination::Private => Ok(secret.print()),
            Destination::Plain | Destination::Shell => Err(msg!("secret-misplaced")),
        };
    }
    let text = match (value.downcast_object_ref::<HostObject>(), value.kind()) {
        (Some(host), _) => host.name.to_string(),
        (None, ValueKind::Bool) => value.is_true().to_string(),
        (None, ValueKind::Seq | ValueKind::Map | ValueKind::Iterable | ValueKind::None) => {
            return Err(msg!("template-not-text"));
        }
        (None, _) => value.to_string(),
    };
    if text.contains(Concealed::is_stand_in) {
        return Err(msg!("secret-altered"));
    }
    if matches!(destination, Destination::Shell) && !is_shell_word(&text) {
        return Err(msg!("shell-value", text = text));
    }
    Ok(text)
}

fn explain(error: &Error, source: &str) -> Message {
    if let Some(Refusal(message)) = std::error::Error::source(error).and_then(|source| source.downcast_ref()) {
        return message.clone();
    }
    match error.kind() {
        ErrorKind::UndefinedError => {
            msg!("template-undefined", text = error.range().and_then(|range| source.get(range)).unwrap_or(source))
        }
        ErrorKind::OutOfFuel => msg!("template-too-much-work"),
        ErrorKind::WriteFailure => msg!("template-too-large", limit = limits::FILE_BYTES >> 20),
        kind => msg!("template-failed", reason = error.detail().map_or(kind.to_string(), String::from)),
    }
}

struct Bounded(Vec<u8>);

impl io::Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > limits::FILE_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
