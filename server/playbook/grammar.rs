//! The keys of a playbook, apart from each step kind's own.

use super::shape::{Field, Shape, Shape::*, optional, required};

pub const HOSTS: Shape = List(&Word);

pub const PLAYBOOK: &[Field] = &[
    required("name", Prose),
    optional("description", Prose),
    optional("record", Map(RECORD)),
    optional("params", Dictionary(&Identifier, &Short(PARAM))),
    optional("defaults", Map(DEFAULTS)),
    optional("prechecks", List(&Map(PRECHECK))),
    required("stages", List(&Map(STAGE))),
    optional("goals", List(&Map(GOAL))),
    optional("rollback", Map(ROLLBACK)),
];

pub const RECORD: &[Field] = &[
    optional("background", Prose),
    optional("goals", List(&Map(&[required("goal", Prose), optional("criterion", Prose)]))),
    optional("prerequisites", Prose),
    optional("impact", Prose),
    optional("steps", Prose),
    optional("verification", Prose),
    optional("rollback", Prose),
    optional("risks", List(&Map(&[required("risk", Prose), optional("mitigation", Prose)]))),
];

const PARAM: &[Field] = &[
    optional("type", Choice(&["string", "text", "integer", "boolean", "path", "list", "host", "hosts", "secret"])),
    optional("label", Prose),
    optional("description", Prose),
    optional("default", List(&Text)),
    optional("required", Flag),
    optional("choices", List(&Label)),
    optional("pattern", Pattern),
    optional("min", Integer),
    optional("max", Integer),
];

pub const DEFAULTS: &[Field] =
    &[optional("source", Path), optional("backup", Choice(&["central", "beside"])), optional("timeout", Duration)];

pub const PACE: &[Field] = &[optional("batch", List(&Share)), optional("confirm", Flag), optional("tolerate", Share)];

const STAGE: &[Field] = &[
    required("name", Label),
    required("hosts", HOSTS),
    optional("tags", List(&Label)),
    PACE[0],
    PACE[1],
    PACE[2],
    required("steps", List(&Step)),
    optional("triggers", List(&Step)),
];

pub const NAME: Field = optional("name", Word);
pub const RISK: Field = optional("risk", Choice(&["low", "normal", "high"]));
pub const WHEN: Field = optional("when", Condition);
pub const ONCE: Field = optional("once", Flag);
pub const AS: Field = optional("as", Account);

/// What any step takes beside its kind.
pub const STEP: &[Field] = &[
    NAME,
    RISK,
    optional("notify", List(&Label)),
    WHEN,
    optional("for_each", Items),
    AS,
    optional("run_on", HOSTS),
    ONCE,
];

pub const RUN: Field = required("run", Shell);
pub const ENV: Field = optional("env", Dictionary(&Identifier, &Content));
pub const TIMEOUT: Field = optional("timeout", Duration);
pub const WITHIN: Field = optional("within", Duration);
pub const EXPECT: Field = optional(
    "expect",
    Map(&[
        optional("contains", List(&Text)),
        optional("lacks", List(&Text)),
        optional("matches", List(&Pattern)),
        optional("exit", List(&ExitStatus)),
    ]),
);

pub const CHECK: &[Field] = &[RUN, ENV, EXPECT, WITHIN, TIMEOUT];
pub const VALIDATE: Field = optional("validate", Short(CHECK));

const GOAL: &[Field] =
    &[required("name", Prose), required("hosts", HOSTS), RUN, ENV, EXPECT, WITHIN, TIMEOUT, AS, ONCE, WHEN];

pub const PRECHECK: &[Field] = &[
    GOAL[0],
    GOAL[1],
    RUN,
    ENV,
    EXPECT,
    WITHIN,
    TIMEOUT,
    AS,
    ONCE,
    WHEN,
    optional("severity", Choice(&["block", "warn"])),
    optional("at", List(&Choice(&["plan", "start"]))),
];

const ROLLBACK: &[Field] = &[
    optional("order", List(&Label)),
    optional("keep", List(&Label)),
    optional("on_failure", Choice(&["pause", "rollback"])),
    optional("goals", List(&Map(GOAL))),
];
