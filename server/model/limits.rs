//! Every stated limit. `docs/limits.md` lists the same figures.

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

pub const PLAYBOOK_BYTES: usize = 2 * MIB;
/// Counted after aliases are expanded.
pub const PLAYBOOK_VALUES: usize = 200_000;
pub const PLAYBOOK_DEPTH: usize = 64;
/// Instructions that one template may execute.
pub const TEMPLATE_FUEL: u64 = 2_000_000;
pub const FILE_BYTES: usize = 64 * MIB;
/// Linux passes at most 128 KiB in one environment variable.
pub const SHELL_BYTES: usize = 100 * KIB;
pub const COMMAND_OUTPUT_BYTES: usize = 64 * MIB;
pub const CHECK_OUTPUT_BYTES: usize = MIB;
pub const HOSTS_PER_CHANGE: usize = 5_000;
pub const HOSTS_PER_IMPORT: usize = 50_000;
pub const ITEMS_PER_STEP: usize = 10_000;
pub const ACTIONS_PER_PLAN: usize = 500_000;
pub const TITLE_CHARS: usize = 200;
pub const PROSE_BYTES: usize = 256 * KIB;
/// A shorter secret would be masked inside ordinary words.
pub const SECRET_MIN_BYTES: usize = 4;
pub const SECRET_BYTES: usize = 64 * KIB;
pub const PASSWORD_MIN_CHARS: usize = 8;
pub const REQUEST_BYTES: usize = 16 * MIB;
