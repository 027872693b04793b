//! Lines grouped into sections, and what is wrong with the grouping.

use super::line::{Line, Role};
use super::schema::{self, Shape, Spec};
use super::{FileKind, words};
use crate::{model::Message, msg};

pub struct Document<'l> {
    pub kind: FileKind,
    pub lines: &'l [Line],
    pub sections: Vec<Section<'l>>,
    /// Code outside every section, which is all of lsf.conf.
    pub loose: Vec<&'l Line>,
    /// Sections that have lost their line breaks.
    pub pasted: Vec<&'l Line>,
    /// While there is one of these, nobody can say where a section or a branch ends.
    pub faults: Vec<(&'l Line, Message)>,
}

pub struct Section<'l> {
    pub name: &'l str,
    pub spec: Option<&'static Spec>,
    pub begin: &'l Line,
    pub end: Option<&'l Line>,
    /// Its code. In a table the first line is the header.
    pub body: Vec<&'l Line>,
    pub has_include: bool,
}

impl<'l> Document<'l> {
    pub fn new(kind: FileKind, lines: &'l [Line]) -> Self {
        let mut document = Self { kind, lines, sections: vec![], loose: vec![], pasted: vec![], faults: vec![] };
        let mut open: Option<Section> = None;
        for line in lines {
            if let (Role::Include, Some(section)) = (line.role, &mut open) {
                section.has_include = true;
            }
            if line.role != Role::Code {
                continue;
            }
            let mut words = line.text.split_ascii_whitespace();
            let (first, name) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
            let is = |word| kind != FileKind::Conf && first.eq_ignore_ascii_case(word) && !name.starts_with('=');
            if is("begin") && words.next().is_some() {
                document.pasted.push(line);
                document.faults.push((line, msg!("lsf-one-line", text = words::excerpt(&line.text))));
            } else if is("begin") {
                document.close(open.take(), None);
                let spec = schema::find(kind, name);
                open = Some(Section { name, spec, begin: line, end: None, body: vec![], has_include: false });
            } else if is("end") && open.is_none() {
                document.faults.push((line, msg!("lsf-end-alone", section = words::excerpt(name))));
            } else if is("end") {
                let end = open.as_ref().filter(|section| section.name.eq_ignore_ascii_case(name)).map(|_| line);
                document.close(open.take(), end);
            } else {
                open.as_mut().map_or(&mut document.loose, |section| &mut section.body).push(line);
            }
        }
        document.close(open, None);
        document.match_conditions();
        document
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Section<'l>> {
        self.sections.iter().filter(move |section| section.name.eq_ignore_ascii_case(name))
    }

    pub fn has_include(&self) -> bool {
        self.lines.iter().any(|line| line.role == Role::Include)
    }

    fn close(&mut self, section: Option<Section<'l>>, end: Option<&'l Line>) {
        let Some(section) = section else { return };
        if end.is_none() {
            self.faults.push((section.begin, msg!("lsf-not-closed", section = words::excerpt(section.name))));
        }
        self.sections.push(Section { end, ..section });
    }

    fn match_conditions(&mut self) {
        if !schema::takes_conditions(self.kind) {
            return;
        }
        let mut open = Vec::new();
        for line in self.lines {
            match line.role {
                Role::If => open.push(line),
                Role::Elif | Role::Else | Role::Endif if open.is_empty() => {
                    self.faults.push((line, msg!("lsf-if-missing", text = words::excerpt(&line.text))));
                }
                Role::Endif => open.truncate(open.len() - 1),
                _ => {}
            }
        }
        self.faults.extend(open.into_iter().map(|line| (line, msg!("lsf-if-open", text = words::excerpt(&line.text)))));
    }
}

impl<'l> Section<'l> {
    pub fn is_table(&self) -> bool {
        match self.spec.map(|spec| spec.shape) {
            Some(Shape::Table) => true,
            Some(Shape::Keys) => false,
            Some(Shape::Either) | None => self.body.first().is_some_and(|line| line.pair().is_none()),
        }
    }

    /// The column that names a table's rows.
    pub fn name_column(&self, header: &[&str]) -> Option<usize> {
        let spec = self.spec?;
        let named = header.iter().position(|column| column.eq_ignore_ascii_case(spec.name_key));
        named.or((spec.shape == Shape::Table).then_some(0))
    }

    /// The lines that give a key, with their values.
    pub fn settings(&self, key: &str) -> impl Iterator<Item = (&'l Line, &'l str)> {
        self.body.iter().filter_map(move |line| {
            line.pair().filter(|(found, _)| found.eq_ignore_ascii_case(key)).map(|(_, value)| (*line, value))
        })
    }
}
