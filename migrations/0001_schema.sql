-- Columns named `sealed` are encrypted with the key in the data folder.

create table site (
    only_row boolean primary key default true check (only_row),
    key_id text not null
);

create table users (
    id bigint generated always as identity primary key,
    name text not null unique,
    password_hash text not null,
    roles text[] not null,
    disabled boolean not null default false,
    generation integer not null default 0
);
create unique index users_by_folded_name on users (lower(name));

create table tokens (
    id bigint generated always as identity primary key,
    user_id bigint not null references users,
    name text not null,
    hash bytea not null unique,
    created_at timestamptz not null default now()
);

create table credentials (
    name text primary key,
    summary jsonb not null,
    sealed bytea not null
);

create table secrets (
    name text not null,
    version integer not null,
    sealed bytea not null,
    author text not null,
    created_at timestamptz not null default now(),
    primary key (name, version)
);

create table hosts (
    name text primary key,
    definition jsonb not null,
    credential text not null references credentials,
    jump text references hosts deferrable initially deferred,
    -- The last test of the connection. Null until one has ended.
    contact jsonb
);

create table changes (
    id bigint generated always as identity primary key,
    title text not null,
    class text not null,
    "window" jsonb,
    window_end timestamptz,
    state text not null default 'draft',
    revision integer not null default 0,
    author text not null references users (name),
    plan bigint,
    digest text,
    reverts bigint references changes,
    repairs bigint references changes,
    done_at timestamptz,
    -- The newest check for drift that has ended.
    drift bigint,
    drift_asked_at timestamptz,
    updated_at timestamptz not null default now()
);
create index changes_by_state on changes (state, id);
create index changes_by_repaired on changes (repairs) where repairs is not null;
create index changes_by_author on changes (author, id);
create index changes_by_drift_age on changes (greatest(done_at, drift_asked_at)) where done_at is not null;

create table revisions (
    change_id bigint not null references changes,
    number integer not null,
    author text not null references users (name),
    draft jsonb not null,
    created_at timestamptz not null default now(),
    primary key (change_id, number)
);

create table approvals (
    change_id bigint not null references changes,
    reviewer text not null references users (name),
    digest text not null,
    voided boolean not null default false,
    at timestamptz not null default now()
);
create index approvals_by_change on approvals (change_id);
create unique index approvals_once on approvals (change_id, reviewer) where not voided;

create table notes (
    id bigint generated always as identity primary key,
    change_id bigint not null references changes,
    kind text not null,
    author text not null references users (name),
    text text not null,
    at timestamptz not null default now()
);
create index notes_by_change on notes (change_id);

create table runs (
    id bigint generated always as identity primary key,
    change_id bigint not null references changes,
    kind text not null,
    state text not null default 'queued',
    revision integer not null,
    basis bigint references runs,
    requested_by text references users (name),
    options jsonb not null,
    stop text,
    outcome jsonb not null default '[]',
    digest text,
    -- Its stages and variables, from the moment its actions are stored.
    sealed bytea,
    -- Names the worker that has it. Every write of a worker checks it.
    lease bigint not null default 0,
    heartbeat timestamptz not null default now(),
    created_at timestamptz not null default now(),
    finished_at timestamptz
);
create index runs_by_change on runs (change_id, id);
create index runs_active on runs (kind) where state in ('queued', 'running');

create view run_objects as
select id, change_id, kind, state, sealed is not null as begun,
    jsonb_build_object(
        'id', id, 'change', change_id::text, 'kind', kind, 'state', state, 'revision', revision, 'basis', basis,
        'requested_by', requested_by, 'options', options, 'stop', stop, 'begun', sealed is not null,
        'outcome', outcome, 'digest', digest, 'created_at', created_at, 'finished_at', finished_at
    ) as object
from runs;

create view change_objects as
select changes.*,
    to_jsonb(changes) || jsonb_build_object('id', id::text, 'reverts', reverts::text, 'repairs', repairs::text) as object
from changes;

create table plans (
    run_id bigint primary key references runs,
    -- Text and not jsonb: the digest is the hash of exactly these bytes.
    manifest text,
    targets text[] not null,
    resources jsonb not null,
    report json not null,
    -- The report with hidden files shown, where there are any.
    sealed bytea
);

create table actions (
    run_id bigint not null references runs,
    position integer not null,
    host text not null,
    status text not null,
    summary jsonb not null,
    sealed bytea not null,
    decision jsonb,
    started_at timestamptz,
    finished_at timestamptz,
    primary key (run_id, position)
);

-- The results of prechecks and goals, each time they were run.
create table checks (
    id bigint generated always as identity primary key,
    run_id bigint not null references runs,
    results json not null,
    at timestamptz not null default now()
);
create index checks_by_run on checks (run_id);

create table ledger (
    id bigint generated always as identity primary key,
    change_id bigint not null references changes,
    run_id bigint not null references runs,
    position integer not null,
    op text not null,
    -- A host with a path, package or unit; or a shared file.
    subjects text[] not null,
    resources jsonb not null,
    summary jsonb not null,
    report json not null,
    sealed bytea not null,
    is_undo boolean not null,
    undone boolean not null default false,
    at timestamptz not null default now(),
    unique (run_id, op)
);
create index ledger_by_change on ledger (change_id, id);
create index ledger_by_subject on ledger using gin (subjects);

-- File contents, each once, under a keyed hash.
create table blobs (
    id bytea primary key,
    sealed bytea not null
);
alter table blobs alter sealed set storage external;

create table locks (
    resource jsonb primary key,
    change_id bigint not null references changes
);
create index locks_by_change on locks (change_id);

create view lock_objects as
select resource, change_id,
    jsonb_build_object('resource', resource, 'holder', change_id::text, 'state', state, 'author', author) as object
from locks join changes on changes.id = change_id;

create table log (
    run_id bigint not null references runs,
    number bigint not null,
    change_id bigint not null,
    host text,
    position integer,
    -- For a command's output: which attempt, and how many of its bytes are stored with this row.
    op text,
    stored_bytes bigint,
    text text not null,
    note jsonb,
    tokens tsvector,
    primary key (run_id, number)
);
create index log_by_action on log (run_id, position, number);
create index log_by_change on log (change_id) where tokens is not null;
create index log_by_token on log using gin (tokens) where tokens is not null;

-- What search reads, apart from logs.
create table documents (
    change_id bigint not null references changes,
    kind text not null,
    name text not null,
    piece integer not null,
    text text not null,
    tokens tsvector not null,
    primary key (change_id, kind, name, piece)
);
create index documents_by_token on documents using gin (tokens);

create table audit (
    id bigint primary key,
    at timestamptz not null,
    actor text,
    change_id bigint references changes,
    what jsonb not null,
    -- A keyed hash of this row and of the one before it.
    hash bytea not null
);
create index audit_by_change on audit (change_id, id);

create view audit_objects as
select id, change_id, hash, jsonb_build_object('at', at, 'actor', actor, 'change', change_id::text, 'what', what) as object
from audit;
