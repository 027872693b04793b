//! The files in which sites already describe their hosts. Pure.

mod ansible;
mod known_hosts;

pub use ansible::{Imported, read_ansible};
pub use known_hosts::KnownHosts;

/// The lines of a file that are neither blank nor comments, trimmed and numbered from 1.
fn content_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r')).map(str::trim));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', ';']))
}
