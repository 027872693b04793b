//! Rules on a file's shape: sections, headers, rows, directives, and the lines of lsf.conf.

use super::cluster::Cluster;
use super::entry::Seen;
use super::{Report, resources, values};
use crate::lsf::FileKind;
use crate::lsf::document::{Document, Section};
use crate::lsf::line::{Line, Role};
use crate::lsf::schema::{self, Spec};
use crate::lsf::words::{self, excerpt};
use crate::{model::lines, msg};

pub fn check(document: &Document, cluster: &Cluster, report: &mut Report) {
    for (line, fault) in &document.faults {
        report.error(line, fault.clone());
    }
    check_section_names(document, report);
    check_directives(document, report);
    check_spaces(document, report);
    if document.kind == FileKind::Conf {
        return check_conf(document, report);
    }
    for line in &document.loose {
        report.warn(line, msg!("lsf-outside-section", text = excerpt(&line.text)));
    }
    for section in &document.sections {
        match section.spec {
            Some(spec) if section.is_table() => check_table(section, spec, cluster, report),
            Some(_) => {
                for line in section.body.iter().filter(|line| line.pair().is_none()) {
                    report.warn(line, msg!("lsf-not-a-setting", text = excerpt(&line.text)));
                }
            }
            None => {}
        }
    }
    if let (Some(map), Some(hosts)) = (document.named("ResourceMap").next(), document.named("Host").next())
        && map.begin.number < hosts.begin.number
    {
        report.error(map.begin, msg!("lsf-map-first"));
    }
}

pub fn check_section_names(document: &Document, report: &mut Report) {
    for section in document.sections.iter().filter(|section| section.spec.is_none()) {
        report.error(section.begin, schema::foreign_section(document.kind, &excerpt(section.name)));
    }
}

/// Descriptions and quoted text may hold any character.
fn check_spaces(document: &Document, report: &mut Report) {
    for line in document.lines {
        let ends: &[char] =
            if line.text.to_ascii_uppercase().starts_with("DESCRIPTION") { &['='] } else { &['(', '"'] };
        if let Some(message) = lines::odd_space(line.text.split(ends).next().unwrap_or_default()) {
            report.error(line, message);
        }
    }
}

fn check_directives(document: &Document, report: &mut Report) {
    let first_section = document.sections.first().map_or(usize::MAX, |section| section.begin.number);
    for line in document.lines {
        match line.role {
            Role::If if !schema::takes_conditions(document.kind) => {
                report.error(line, msg!("lsf-if-not-here", text = excerpt(&line.text)));
            }
            Role::If | Role::Elif => {
                let condition = line.text.split('#').nth(1).unwrap_or_default();
                for call in condition.split("time").skip(1).filter_map(|rest| rest.trim_ascii().strip_prefix('(')) {
                    values::check_windows(line, call.split(')').next().unwrap_or_default(), report);
                }
            }
            Role::Include if document.kind == FileKind::Shared && line.number > first_section => {
                report.error(line, msg!("lsf-include-late", text = excerpt(&line.text)));
            }
            _ => {}
        }
    }
}

fn check_conf(document: &Document, report: &mut Report) {
    let mut seen = Seen::default();
    for line in &document.loose {
        let Some((name, value)) = line.pair() else {
            report.warn(line, msg!("lsf-not-a-setting", text = excerpt(&line.text)));
            continue;
        };
        // Messages name only the key, since lsf.conf may hold secrets.
        let key = excerpt(name);
        if line.text.len() != name.len() + 1 + value.len() {
            report.error(line, msg!("lsf-conf-space", key = key));
        }
        if value.matches('"').count() % 2 == 1 || (value.contains(words::is_space) && !words::is_quoted(value)) {
            report.error(line, msg!("lsf-conf-quotes", key = key));
        }
        if seen.is_repeat(name.to_string(), &line.branch) {
            report.warn(line, msg!("lsf-repeated-key", key = key));
        }
        if line.is_cut {
            report.warn(line, msg!("lsf-cut-short", key = key));
        }
    }
}

fn check_table(section: &Section, spec: &Spec, cluster: &Cluster, report: &mut Report) {
    let Some((header, rows)) = section.body.split_first() else { return };
    let columns = header.cells();
    for column in &columns {
        let Err(unknown) = spec.column(&excerpt(column)) else { continue };
        if !(spec.is_of_hosts() && resources::check_threshold(header, column, cluster, report)) {
            report.warn(header, unknown);
        }
    }
    rows.iter().for_each(|row| check_row(row, spec, columns.len(), report));
}

fn check_row(row: &Line, spec: &Spec, columns: usize, report: &mut Report) {
    let cells = row.cells();
    let name = excerpt(cells.first().unwrap_or(&""));
    if cells.last().is_some_and(|cell| words::is_unclosed(cell)) {
        report.error(row, msg!("lsf-unbalanced", key = name));
    } else if cells.len() < columns {
        report.error(row, msg!("lsf-row-short", section = spec.name, name = name));
    } else if cells.len() > columns {
        report.error(row, msg!("lsf-row-long", section = spec.name, name = name));
    }
}
