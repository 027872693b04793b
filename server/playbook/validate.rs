//! Finds every problem that a playbook has whatever the hosts and parameters are.

use super::shape::{Field, Shape};
use super::template::Templates;
use super::yaml::{self, Pair, Tree, Value};
use super::{document::Step, grammar, scope, steps};
use crate::model::{Message, Place, Problem, suggest};
use crate::msg;
use std::collections::BTreeSet;

pub const LANGUAGES: &[&str] = &["en", "zh"];

pub fn validate(root: &Tree) -> (Templates, Vec<Problem>) {
    let mut validator = Validator { templates: Templates::new(), variables: BTreeSet::new(), problems: Vec::new() };
    validator.declare(root);
    validator.fields(root, grammar::PLAYBOOK);
    validator.references(root);
    (validator.templates, validator.problems)
}

struct Validator {
    templates: Templates,
    variables: BTreeSet<String>,
    problems: Vec<Problem>,
}

impl Validator {
    fn report(&mut self, place: Place, message: Message) {
        self.problems.push(Problem::at(place, message));
    }

    fn declare(&mut self, root: &Tree) {
        let params = root.pairs_of("params").iter().map(|pair| (pair.key.as_str(), pair.place));
        let taken = root.items_of("stages").iter().flat_map(|stage| stage.items_of("steps")).filter_map(Step::of);
        let taken = taken.flat_map(|step| step.defines().map(move |name| (name, step.tree.place)));
        for (name, place) in params.chain(taken) {
            if scope::BUILT_IN.contains(&name) {
                self.report(place, msg!("name-reserved", name = name));
            }
            self.variables.insert(name.into());
        }
        self.variables.extend(scope::BUILT_IN.iter().map(|name| name.to_string()));
    }

    fn value(&mut self, tree: &Tree, shape: Shape) {
        match (shape, &tree.value) {
            (_, Value::Null) => self.report(tree.place, msg!("value-empty")),
            (Shape::List(item), _) => tree.items().iter().for_each(|tree| self.value(tree, *item)),
            (Shape::Step, _) => self.step(tree),
            (Shape::Short(fields), Value::Text(_))
            | (Shape::Short(fields @ [Field { shape: Shape::List(_), .. }, ..]), Value::List(_)) => {
                self.value(tree, fields[0].shape)
            }
            (Shape::Map(fields) | Shape::Short(fields), _) => self.fields(tree, fields),
            (Shape::Dictionary(key, shape), Value::Map(pairs)) => {
                for pair in pairs {
                    if let Err(message) = key.accept(&pair.key) {
                        self.report(pair.place, message);
                    }
                    self.value(&pair.value, *shape);
                }
            }
            (Shape::Dictionary(..), _) => self.not_a_map(tree),
            (Shape::Prose, Value::Map(pairs)) => {
                for pair in pairs {
                    self.known_key(pair, LANGUAGES.iter().copied());
                    self.value(&pair.value, Shape::Text);
                }
            }
            (Shape::Items, Value::List(items)) => items.iter().for_each(|item| self.data(item)),
            (Shape::Condition | Shape::Items, Value::Text(text)) => {
                let used = self.templates.add_expression(text);
                self.used(tree.place, used);
            }
            (_, Value::Text(text)) => self.text(tree.place, text, shape),
            (_, Value::List(_) | Value::Map(_)) => self.report(tree.place, msg!("expected-text")),
        }
    }

    /// An item of `for_each`, which may have any structure.
    fn data(&mut self, tree: &Tree) {
        match &tree.value {
            Value::Text(text) => self.text(tree.place, text, Shape::Content),
            Value::List(items) => items.iter().for_each(|item| self.data(item)),
            Value::Map(pairs) => pairs.iter().for_each(|pair| self.data(&pair.value)),
            Value::Null => {}
        }
    }

    fn text(&mut self, place: Place, text: &str, shape: Shape) {
        if !Templates::is_template(text) {
            if let Err(message) = shape.accept(text) {
                self.report(place, message);
            }
        } else if shape.takes_templates() {
            let used = self.templates.add(text);
            self.used(place, used);
        } else {
            self.report(place, msg!("template-not-allowed"));
        }
    }

    fn used(&mut self, place: Place, used: Result<BTreeSet<String>, Message>) {
        match used {
            Err(message) => self.report(place, message),
            Ok(names) => {
                for name in names.difference(&self.variables) {
                    let hint = suggest(name, self.variables.iter().map(String::as_str));
                    self.problems.push(Problem::at(place, msg!("unknown-variable", name = name).because(hint)));
                }
            }
        }
    }

    fn not_a_map(&mut self, tree: &Tree) {
        let hint = tree.text().and_then(yaml::slip).unwrap_or(msg!("hint-yaml"));
        self.report(tree.place, msg!("expected-map").because(hint));
    }

    fn known_key<'a>(&mut self, pair: &Pair, known: impl Iterator<Item = &'a str> + Clone) -> bool {
        let is_known = known.clone().any(|key| key == pair.key);
        if !is_known {
            let hint = yaml::slip(&pair.key).unwrap_or_else(|| suggest(&pair.key, known));
            self.report(pair.place, msg!("unknown-key", key = pair.key).because(hint));
        }
        is_known
    }

    fn fields(&mut self, tree: &Tree, fields: &[Field]) {
        if !matches!(tree.value, Value::Map(_)) {
            return self.not_a_map(tree);
        }
        for pair in tree.pairs() {
            self.known_key(pair, fields.iter().map(|field| field.key));
            match (fields.iter().find(|field| field.key == pair.key), &pair.value.value) {
                // A heading with nothing under it is harmless; a forgotten value is not.
                (Some(Field { shape: Shape::List(_) | Shape::Map(_) | Shape::Dictionary(..), .. }), Value::Null) => {}
                (Some(_), Value::Null) => self.report(pair.place, msg!("value-empty")),
                (Some(field), _) => self.value(&pair.value, field.shape),
                (None, _) => {}
            }
        }
        for field in fields.iter().filter(|field| field.required && tree.items_of(field.key).is_empty()) {
            self.report(tree.place, msg!("missing-key", key = field.key));
        }
    }

    fn step(&mut self, tree: &Tree) {
        if !matches!(tree.value, Value::Map(_)) {
            return self.not_a_map(tree);
        }
        let kinds = steps::KINDS.iter().map(|kind| kind.name);
        let named: Vec<&Pair> = tree.pairs().iter().filter(|pair| steps::kind(&pair.key).is_some()).collect();
        let mut fields = grammar::STEP.to_vec();
        fields.extend(steps::KINDS.iter().map(|kind| Field { key: kind.name, shape: kind.shape, required: false }));
        let mut tree = tree.clone();
        if let (Some(step), Value::Map(pairs)) =
            (named.first().and_then(|pair| steps::kind(&pair.key)), &mut tree.value)
        {
            // The commonest slip is a key one level too far out.
            for pair in
                pairs.extract_if(.., |pair| step.takes(&pair.key) && !fields.iter().any(|field| field.key == pair.key))
            {
                self.report(pair.place, msg!("key-belongs-inside", key = pair.key, kind = step.name));
            }
        }
        if let Value::Map(pairs) = &mut tree.value {
            // A kind with nothing under it is judged as an empty map, so that its missing keys are named.
            let bare = pairs
                .iter_mut()
                .filter(|pair| matches!(pair.value.value, Value::Null) && steps::kind(&pair.key).is_some());
            bare.for_each(|pair| pair.value.value = Value::Map(Vec::new()));
        }
        let problems_before = self.problems.len();
        self.fields(&tree, &fields);
        match (&named[..], Step::of(&tree)) {
            ([_], Some(step)) => {
                if let Err(message) = (step.kind.lint)(step.body) {
                    self.report(step.body.place, message);
                }
            }
            ([first, second, ..], _) => {
                self.report(second.place, msg!("step-two-kinds", first = first.key, second = second.key))
            }
            _ if self.problems.len() > problems_before => {}
            _ => self.report(tree.place, msg!("step-no-kind").because(suggest("", kinds))),
        }
    }

    /// Names that one part of the playbook gives and another uses.
    fn references(&mut self, root: &Tree) {
        let stages = root.items_of("stages");
        let stage_names = self.distinct_names(stages);
        for key in ["order", "keep"] {
            self.refer(
                root.get("rollback").map_or(&[], |rollback| rollback.items_of(key)),
                &stage_names,
                "unknown-stage",
            );
        }
        for stage in stages {
            let triggers = stage.items_of("triggers");
            let names = self.distinct_names(triggers);
            for step in stage.items_of("steps") {
                self.refer(step.items_of("notify"), &names, "unknown-trigger");
            }
            for (index, trigger) in triggers.iter().enumerate() {
                match trigger.text_of("name") {
                    None => self.report(trigger.place, msg!("missing-key", key = "name")),
                    Some(name) if Templates::is_template(name) => {
                        self.report(trigger.place, msg!("template-not-allowed"))
                    }
                    Some(_) => {
                        self.refer(trigger.items_of("notify"), names.get(index + 1..).unwrap_or(&[]), "unknown-trigger")
                    }
                }
            }
        }
    }

    fn distinct_names<'a>(&mut self, trees: &'a [Tree]) -> Vec<&'a str> {
        let mut names = Vec::new();
        for (tree, name) in trees.iter().filter_map(|tree| Some((tree, tree.text_of("name")?))) {
            if names.contains(&name) {
                self.report(tree.place, msg!("name-repeated", name = name));
            }
            names.push(name);
        }
        names
    }

    fn refer(&mut self, uses: &[Tree], names: &[&str], key: &'static str) {
        for (tree, name) in uses.iter().filter_map(|tree| Some((tree, tree.text()?))) {
            if !names.contains(&name) {
                self.report(tree.place, msg!(key, name = name).because(suggest(name, names.iter().copied())));
            }
        }
    }
}
