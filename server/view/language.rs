//! English and Simplified Chinese.

use crate::model::{Argument, Message, Problem, words};
use crate::msg;
use fluent_templates::{LanguageIdentifier, Loader, fluent_bundle::FluentValue, langid};

fluent_templates::static_loader! {
    static LOCALES = {
        locales: "./locales",
        fallback_language: "en",
        customise: |bundle| bundle.set_use_isolating(false),
    };
}

words! {
    #[derive(Default)]
    pub enum Language { #[default] En, Zh }
}

impl Language {
    /// From a locale such as `zh_CN.UTF-8`, or an `Accept-Language` header.
    pub fn preferred(list: &str) -> Self {
        list.split(',').find_map(|tag| tag.trim().get(..2)?.to_ascii_lowercase().parse().ok()).unwrap_or_default()
    }

    pub fn tag(self) -> LanguageIdentifier {
        match self {
            Self::En => langid!("en"),
            Self::Zh => langid!("zh-CN"),
        }
    }

    pub fn say(self, message: &Message) -> String {
        self.try_say(message).unwrap_or_else(|| message.key.to_string())
    }

    pub fn try_say(self, message: &Message) -> Option<String> {
        let value = |argument: &Argument| match argument {
            Argument::Text(text) => FluentValue::from(text.clone()),
            Argument::Count(count) => FluentValue::from(*count),
            Argument::Nested(nested) => FluentValue::from(self.say(nested)),
        };
        let arguments = message.args.iter().map(|(name, argument)| (name.clone(), value(argument))).collect();
        LOCALES.try_lookup_with_args(&self.tag(), &message.key, &arguments).map(|text| text.trim_end().into())
    }

    /// A text with no arguments.
    pub fn text(self, key: &str) -> String {
        self.say(&Message::new(key.to_string()))
    }

    /// The name of an enum's variant, as in `word("state", State::Done)`.
    pub fn word(self, group: &str, variant: impl std::fmt::Display) -> String {
        self.say(&Message::new(format!("{group}-{variant}")))
    }

    /// A problem, after its line and column if it has them.
    pub fn problem(self, problem: &Problem) -> String {
        match problem.place {
            Some(place) => {
                self.say(&msg!("at-place", line = place.line, column = place.column).because(problem.message.clone()))
            }
            None => self.say(&problem.message),
        }
    }
}
