//! What templates see: parameters, hosts, groups and what earlier steps took.

use super::params::{Bound, Given};
use crate::model::{HostName, Inventory, Variable, Variables};
use minijinja::value::{Enumerator, Object, ObjectRepr, Value};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub const BUILT_IN: &[&str] = &["host", "groups", "stage", "item"];

/// What the scopes of one planning pass have in common.
pub struct Shared {
    inventory: Arc<Inventory>,
    params: BTreeMap<String, Given>,
    state: Mutex<State>,
    /// Set when a template prints a secret that masking line by line might miss.
    pub printed_private: Arc<AtomicBool>,
}

#[derive(Default)]
pub struct State {
    pub variables: Variables,
    /// Variables that only the run can know.
    pub pending: HashSet<(HostName, String)>,
    pub os: HashMap<HostName, Value>,
    /// Set when a template asked for something that is not known yet.
    pub missed: Option<Missed>,
}

pub enum Missed {
    Variable(String),
    Os(HostName),
}

impl Shared {
    pub fn new(inventory: Arc<Inventory>, bound: &Bound, variables: Variables) -> Arc<Self> {
        Arc::new(Self {
            inventory,
            params: bound.values.clone(),
            printed_private: Arc::default(),
            state: Mutex::new(State { variables, ..State::default() }),
        })
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn scope(self: &Arc<Self>) -> Scope {
        Scope { shared: self.clone(), host: None, stage: None, item: None }
    }

    pub fn stage(self: &Arc<Self>, name: &str, hosts: &[HostName]) -> Value {
        Value::from_pairs([("name", Value::from(name)), ("hosts", self.hosts(hosts))])
    }

    fn host(self: &Arc<Self>, name: &HostName) -> Value {
        Value::from_object(HostObject { shared: self.clone(), name: name.clone() })
    }

    fn hosts(self: &Arc<Self>, names: &[HostName]) -> Value {
        names.iter().map(|name| self.host(name)).collect()
    }

    fn concealed(&self, value: String, is_private: bool) -> Value {
        Value::from_object(Concealed { value, printed: is_private.then(|| self.printed_private.clone()) })
    }

    fn variable(&self, host: &HostName, name: &str) -> Option<Value> {
        let mut state = self.state();
        if state.pending.contains(&(host.clone(), name.into())) {
            state.missed = Some(Missed::Variable(name.into()));
            return None;
        }
        let Variable { value, secret } = state.variables.get(host)?.get(name)?.clone();
        Some(if secret { self.concealed(value, true) } else { Value::from(value) })
    }
}

#[derive(Clone)]
pub struct Scope {
    pub shared: Arc<Shared>,
    pub host: Option<HostName>,
    pub stage: Option<Value>,
    pub item: Option<Value>,
}

impl Object for Scope {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let shared = &self.shared;
        match key.as_str()? {
            "host" => Some(shared.host(self.host.as_ref()?)),
            "groups" => Some(Value::from_object(Groups(shared.clone()))),
            "stage" => self.stage.clone(),
            "item" => self.item.clone(),
            name => match shared.params.get(name) {
                Some(Given::Text(text)) => Some(text.as_str().into()),
                Some(Given::Integer(number)) => Some((*number).into()),
                Some(Given::Boolean(flag)) => Some((*flag).into()),
                Some(Given::List(items)) => Some(items.iter().map(String::as_str).collect()),
                Some(Given::Host(host)) => Some(shared.host(host)),
                Some(Given::Hosts(hosts)) => Some(shared.hosts(hosts)),
                Some(Given::Secret(value)) => Some(shared.concealed(value.clone(), value.contains('\n'))),
                None => shared.variable(self.host.as_ref()?, name),
            },
        }
    }
}

struct Groups(Arc<Shared>);

impl Object for Groups {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        Some(self.0.hosts(self.0.inventory.groups.get(key.as_str()?)?))
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.0.inventory.groups.keys().map(|name| name.as_str().into()).collect())
    }
}

/// Prints as its name.
pub struct HostObject {
    shared: Arc<Shared>,
    pub name: HostName,
}

impl Object for HostObject {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let host = self.shared.inventory.hosts.get(&self.name)?;
        let key = key.as_str()?;
        Some(match key {
            "name" => Value::from(&*host.name),
            "address" => host.address.as_str().into(),
            "port" => host.port.into(),
            "environment" => host.environment.as_str().into(),
            "groups" => host.groups.iter().map(String::as_str).collect(),
            "host_keys" => host.keys.iter().map(String::as_str).collect(),
            "variables" | "vars" => {
                Value::from_pairs(host.variables.iter().map(|(name, value)| (name.as_str(), value.as_str())))
            }
            "os" => {
                let mut state = self.shared.state();
                let os = state.os.get(&self.name).cloned();
                if os.is_none() {
                    state.missed = Some(Missed::Os(self.name.clone()));
                }
                os?
            }
            _ => self.shared.variable(&self.name, key).or_else(|| Some(host.variables.get(key)?.as_str().into()))?,
        })
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)
    }

    fn custom_cmp(self: &Arc<Self>, other: &minijinja::value::DynObject) -> Option<std::cmp::Ordering> {
        Some(self.name.cmp(&other.downcast_ref::<Self>()?.name))
    }
}

/// A secret. Filters and operators see only a stand-in, so no template can turn it into
/// something that masking would miss; it can only be printed whole.
pub struct Concealed {
    value: String,
    printed: Option<Arc<AtomicBool>>,
}

impl Concealed {
    const STAND_IN: char = '\u{10fffd}';

    pub fn print(&self) -> String {
        self.printed.iter().for_each(|printed| printed.store(true, Ordering::Relaxed));
        self.value.clone()
    }

    pub fn is_stand_in(c: char) -> bool {
        c == Self::STAND_IN
    }
}

impl Object for Concealed {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", Self::STAND_IN)
    }
}

macro_rules! opaque_debug {
    ($($name:ident),*) => {$(
        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(stringify!($name))
            }
        }
    )*};
}
opaque_debug!(Scope, Groups, HostObject, Concealed);
