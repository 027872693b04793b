//! Which sections each file has, and their keys and columns. Lists are space-separated words.

use super::FileKind::{self, *};
use super::words::among;
use crate::model::{Message, suggest};
use crate::msg;

pub const LOAD_INDICES: &str = "r15s r1m r15m ut pg io ls it tmp swp swap mem";

/// Columns whose cells take parentheses even round one word.
pub const LIST_COLUMNS: &str = "RESOURCES LOCATION DESCRIPTION ARCHITECTURE GROUP_MEMBER GROUP_ADMIN USER_SHARES \
    MEMBER ADMIN DISPATCH_WINDOW RUNWINDOW AFFINITY Servers";

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Keys,
    Table,
    /// Told from the first line; a new one is written as keys.
    Either,
}

pub struct Spec {
    pub file: FileKind,
    pub name: &'static str,
    pub shape: Shape,
    /// The key or column that tells one from another; empty where the file has just one.
    pub name_key: &'static str,
    /// The columns that follow the name in a new table.
    pub header: &'static str,
    /// Its other valid columns.
    pub optional: &'static str,
    /// The sections that a new one must precede.
    pub ahead_of: &'static str,
}

const fn keys(file: FileKind, name: &'static str, name_key: &'static str) -> Spec {
    Spec { file, name, shape: Shape::Keys, name_key, header: "", optional: "", ahead_of: "" }
}

const fn table(file: FileKind, name: &'static str, [name_key, header, optional]: [&'static str; 3]) -> Spec {
    Spec { shape: Shape::Table, header, optional, ..keys(file, name, name_key) }
}

static SPECS: &[Spec] = &[
    table(Shared, "Cluster", ["ClusterName", "", "Servers"]).ahead_of("HostType HostModel Resource"),
    table(Shared, "HostType", ["TYPENAME", "", ""]).ahead_of("HostModel Resource"),
    table(Shared, "HostModel", ["MODELNAME", "CPUFACTOR ARCHITECTURE", ""]).ahead_of("Resource"),
    table(Shared, "Resource", ["RESOURCENAME", "TYPE INTERVAL INCREASING DESCRIPTION", "CONSUMABLE RELEASE"]),
    keys(Cluster, "ClusterAdmins", ""),
    keys(Cluster, "Parameters", ""),
    table(Cluster, "Host", ["HOSTNAME", "model type server RESOURCES", "nd RUNWINDOW REXPRI"]).ahead_of("ResourceMap"),
    table(Cluster, "ResourceMap", ["RESOURCENAME", "LOCATION", ""]),
    table(Cluster, "RemoteClusters", ["CLUSTERNAME", "", "EQUIV CACHE_INTERVAL RECV_FROM AUTH"]),
    table(Hosts, "Host", ["HOST_NAME", "MXJ", "JL/U DISPATCH_WINDOW AFFINITY MIG CHKPNT EXIT_RATE"])
        .ahead_of("HostGroup HostPartition ComputeUnit"),
    table(Hosts, "HostGroup", ["GROUP_NAME", "GROUP_MEMBER", "CONDENSE GROUP_ADMIN"]).ahead_of("HostPartition"),
    keys(Hosts, "HostPartition", "HPART_NAME"),
    table(Hosts, "ComputeUnit", ["NAME", "MEMBER TYPE", "CONDENSE ADMIN"]),
    keys(Queues, "Queue", "QUEUE_NAME"),
    table(Users, "UserGroup", ["GROUP_NAME", "GROUP_MEMBER", "USER_SHARES GROUP_ADMIN PRIORITY"]).ahead_of("User"),
    table(Users, "User", ["USER_NAME", "MAX_JOBS JL/P", "MAX_PEND_JOBS MAX_PEND_SLOTS PRIORITY"]),
    table(Users, "UserMap", ["LOCAL", "REMOTE DIRECTION", ""]),
    Spec { shape: Shape::Either, optional: LIMIT_KEYS, ..keys(Resources, "Limit", "NAME") },
    table(Resources, "ReservationUsage", ["RESOURCE", "METHOD", "RESERVE"]),
    keys(Resources, "ResourceReservation", "NAME"),
    keys(Resources, "HostExport", "PER_HOST"),
    keys(Resources, "SharedResourceExport", "NAME"),
    keys(Resources, "GuaranteedResourcePool", "NAME"),
    keys(Resources, "PowerPolicy", "NAME"),
    keys(Params, "Parameters", ""),
];

const LIMIT_KEYS: &str = "USERS PER_USER QUEUES PER_QUEUE HOSTS PER_HOST PROJECTS PER_PROJECT APPS PER_APP \
    LIC_PROJECTS PER_LIC_PROJECT SLOTS SLOTS_PER_PROCESSOR MEM SWP TMP JOBS RESOURCE LICENSE INELIGIBLE";

/// Not known to be IBM's whole list, so a key outside it only warns.
pub const QUEUE_KEYS: &str = "ADMINISTRATORS APS_PRIORITY BACKFILL CHKPNT CHUNK_JOB_SIZE COMMITTED_RUN_TIME_FACTOR \
    CONTAINER CORELIMIT CPULIMIT CPU_TIME_FACTOR CSM_REQ DATALIMIT DATA_TRANSFER DEFAULT_EXTSCHED DEFAULT_HOST_SPEC \
    DESCRIPTION DISPATCH_BY_QUEUE DISPATCH_ORDER DISPATCH_WINDOW DOCKER_IMAGE_AFFINITY ELIGIBLE_PEND_TIME_LIMIT \
    ENABLE_GPU_HIST_RUN_TIME ENABLE_HIST_RUN_TIME ENQUE_INTERACTIVE_AHEAD ESTIMATED_RUNTIME EXCLUSIVE EXEC_DRIVER \
    EXTENDABLE_RUNLIMIT FAIRSHARE FAIRSHARE_ADJUSTMENT_FACTOR FAIRSHARE_QUEUES FILELIMIT FWD_JOB_FACTOR FWD_USERS \
    GPU_REQ GPU_RUN_TIME_FACTOR HIST_HOURS HJOB_LIMIT HOSTLIMIT_PER_JOB HOSTS HOST_POST_EXEC HOST_PRE_EXEC \
    IGNORE_DEADLINE IMPT_JOBBKLG IMPT_TASKBKLG INTERACTIVE INTERRUPTIBLE_BACKFILL JOB_ACCEPT_INTERVAL \
    JOB_ACTION_WARNING_TIME JOB_CONTROLS JOB_IDLE JOB_OVERRUN JOB_SIZE_LIST JOB_STARTER JOB_UNDERRUN \
    JOB_WARNING_ACTION LOCAL_MAX_PREEXEC_RETRY LOCAL_MAX_PREEXEC_RETRY_ACTION MANDATORY_EXTSCHED MAX_JOB_PREEMPT \
    MAX_JOB_REQUEUE MAX_PREEXEC_RETRY MAX_PROTOCOL_INSTANCES MAX_RSCHED_TIME MAX_SLOTS_IN_POOL \
    MAX_TOTAL_TIME_PREEMPT MEMLIMIT MIG NETWORK_REQ NEW_JOB_SCHED_DELAY NICE NO_PREEMPT_INTERVAL NQS_QUEUES \
    PEND_TIME_LIMIT PJOB_LIMIT PLAN POLICIES POST_EXEC PREEMPTION PREEMPT_DELAY PRE_EXEC PRE_POST_EXEC_USER PRIORITY \
    PROCESSLIMIT PROCLIMIT QJOB_LIMIT QUEUE_GROUP QUEUE_NAME RCVJOBS_FROM RC_ACCOUNT RC_DEMAND_POLICY RC_HOSTS \
    RELAX_JOB_DISPATCH_ORDER REMOTE_MAX_PREEXEC_RETRY REQUEUE_EXIT_VALUES RERUNNABLE RESOURCE_RESERVE RESRSV_LIMIT \
    RESUME_COND RES_REQ ROUND_ROBIN_POLICY RUNLIMIT RUN_JOB_FACTOR RUN_TIME_DECAY RUN_TIME_FACTOR RUN_WINDOW \
    SLA_GUARANTEES_IGNORE SLOT_POOL SLOT_RESERVE SLOT_SHARE SNDJOBS_TO STACKLIMIT STOP_COND SUCCESS_EXIT_VALUES \
    SWAPLIMIT TASKLIMIT TERMINATE_WHEN THREADLIMIT UJOB_LIMIT USERS USE_PAM_CREDS USE_PRIORITY_IN_POOL";

impl Spec {
    const fn ahead_of(self, ahead_of: &'static str) -> Self {
        Self { ahead_of, ..self }
    }

    pub fn is_of_hosts(&self) -> bool {
        self.name == "Host"
    }

    /// Every column that it may have, apart from a site's own load indices.
    pub fn columns(&self) -> impl Iterator<Item = &'static str> {
        let thresholds = if self.is_of_hosts() { LOAD_INDICES } else { "" };
        [self.name_key, self.header, self.optional, thresholds].into_iter().flat_map(str::split_ascii_whitespace)
    }

    /// A column as LSF's manuals spell it.
    pub fn column(&self, typed: &str) -> Result<&'static str, Message> {
        self.columns().find(|column| column.eq_ignore_ascii_case(typed)).ok_or_else(|| {
            msg!("lsf-unknown-column", section = self.name, column = typed).because(suggest(typed, self.columns()))
        })
    }

    /// Host names ignore case; those of queues, groups and resources do not.
    pub fn identity(&self, name: &str) -> String {
        if self.is_of_hosts() { name.to_ascii_lowercase() } else { name.to_string() }
    }
}

pub fn find(kind: FileKind, name: &str) -> Option<&'static Spec> {
    SPECS.iter().find(|spec| spec.file == kind && spec.name.eq_ignore_ascii_case(name))
}

pub fn section_names(kind: FileKind) -> impl Iterator<Item = &'static str> {
    SPECS.iter().filter(move |spec| spec.file == kind).map(|spec| spec.name)
}

/// Says that a file has no such section, and what was probably meant.
pub fn foreign_section(kind: FileKind, name: &str) -> Message {
    let hint = if among("Fairshare", name) { msg!("lsf-hint-fairshare") } else { suggest(name, section_names(kind)) };
    msg!("lsf-foreign-section", section = name).because(hint)
}

pub fn takes_conditions(kind: FileKind) -> bool {
    !matches!(kind, Conf | Shared | Cluster)
}
