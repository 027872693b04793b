//! The form in which a change is written, and the choice of playbook before it.

use super::{Page, form::Form, frame::Frame, go_to, show};
use crate::model::*;
use crate::playbook::{Param, ParamKind, Playbook, library};
use crate::view::Diff;
use crate::workflow::{Error, Portal, allow};
use askama::Template;
use axum::extract::{Path, State as App};
use strum::VariantArray;

const STARTER: &str = "name: Describe what this does
stages:
  - name: configure
    hosts: workers
    steps:
      - line: { path: /etc/example.conf, line: \"setting = value\" }
";

const PROSE: [&str; 6] = ["background", "prerequisites", "impact", "steps", "verification", "rollback"];

#[derive(Template)]
#[template(path = "choose.html")]
struct Choose {
    f: Frame,
    playbooks: Vec<(String, Playbook)>,
}

#[derive(Template)]
#[template(path = "draft.html")]
struct DraftPage<'a> {
    f: &'a Frame,
    form: &'a Form,
    change: Option<&'a Change>,
    /// What someone else has saved since this form was opened.
    theirs: Option<Diff>,
    params: ParamsPart<'a>,
}

/// The part of the form that follows the playbook: its problems, or its parameters.
#[derive(Template)]
#[template(path = "parts/params.html")]
struct ParamsPart<'a> {
    f: &'a Frame,
    form: &'a Form,
    playbook: Option<Playbook>,
    problems: Vec<Problem>,
    inventory: Inventory,
    secrets: Vec<String>,
}

impl<'a> ParamsPart<'a> {
    async fn of(portal: &Portal, f: &'a Frame, form: &'a Form) -> Result<Self, Error> {
        let secrets = portal.secrets(f.actor()?).await?.into_iter().map(|secret| secret.name).collect();
        let (playbook, problems) = match Playbook::parse(form.get("playbook")) {
            Ok(playbook) => (Some(playbook), form.problems_in("playbook").into_iter().cloned().collect()),
            Err(problems) => (None, problems),
        };
        Ok(Self { f, form, playbook, problems, inventory: portal.inventory().await?, secrets })
    }

    /// The line that a problem is on, in two parts: before its column, and from it on.
    fn excerpt(&self, place: &Place) -> (&str, &str) {
        let line = self.form.get("playbook").lines().nth(place.line.saturating_sub(1)).unwrap_or_default();
        line.split_at(line.char_indices().nth(place.column.saturating_sub(1)).map_or(line.len(), |(index, _)| index))
    }

    fn value<'p>(&'p self, param: &'p Param) -> &'p str {
        self.form
            .all(&format!("param.{}", param.name))
            .first()
            .copied()
            .or(param.default.as_deref())
            .unwrap_or_default()
    }

    fn is_chosen(&self, param: &Param, choice: &str) -> bool {
        let value = self.value(param).trim();
        value == choice
            || param.kind == ParamKind::Boolean
                && crate::playbook::flag(value).is_ok_and(|flag| flag.to_string() == choice)
    }

    /// What a parameter may be, where the choice is closed.
    fn choices(&self, param: &Param) -> Vec<String> {
        match param.kind {
            ParamKind::Boolean => vec!["false".into(), "true".into()],
            ParamKind::Secret => self.secrets.clone(),
            _ => param.choices.clone(),
        }
    }
}

impl DraftPage<'_> {
    /// The rows of a two-column table, and an empty one to type in.
    fn rows(&self, first: &str, second: &str) -> Vec<(String, String)> {
        rows(self.form, first, second).chain([Default::default()]).collect()
    }

    fn is_shipped(&self) -> bool {
        library::is_published(self.form.get("playbook"))
    }
}

fn rows(form: &Form, first: &str, second: &str) -> impl Iterator<Item = (String, String)> {
    let cells = form.all(first).into_iter().zip(form.all(second).into_iter().chain(std::iter::repeat("")));
    cells.map(|(a, b)| (a.trim().to_string(), b.trim().to_string())).filter(|(a, b)| !a.is_empty() || !b.is_empty())
}

async fn render(portal: &Portal, f: &Frame, form: Form, change: Option<&Change>, theirs: Option<Diff>) -> Page {
    let params = ParamsPart::of(portal, f, &form).await?;
    form.answer()(show(DraftPage { f, form: &form, change, theirs, params }))
}

fn form_of(draft: &Draft, f: &Frame) -> Form {
    let named = draft.window.as_ref().and_then(|window| time_zone(window.zone.as_deref()?).ok());
    let zone = named.or_else(|| time_zone(f.zone.iana_name()?).ok()).unwrap_or(jiff::tz::TimeZone::UTC);
    let local = |time: fn(&Window) -> jiff::Timestamp| {
        draft.window.as_ref().map(|window| zone.to_datetime(time(window)).strftime("%FT%R").to_string())
    };
    let record = &draft.record;
    let prose = [
        &record.background,
        &record.prerequisites,
        &record.impact,
        &record.steps,
        &record.verification,
        &record.rollback,
    ];
    let single = [
        ("title", draft.title.clone()),
        ("class", draft.class.to_string()),
        ("start", local(|window| window.start).unwrap_or_default()),
        ("end", local(|window| window.end).unwrap_or_default()),
        ("zone", zone.iana_name().unwrap_or("UTC").into()),
        ("playbook", draft.playbook.clone()),
        ("stages", draft.stages.join(", ")),
        ("left_out", draft.left_out.iter().map(|host| &**host).collect::<Vec<_>>().join(", ")),
        ("language", draft.language.clone()),
    ];
    let values = (single.into_iter().chain(PROSE.into_iter().zip(prose.map(String::clone))))
        .chain(record.goals.iter().flat_map(|row| [("goal", row.goal.clone()), ("criterion", row.criterion.clone())]))
        .chain(
            record.risks.iter().flat_map(|row| [("risk", row.risk.clone()), ("mitigation", row.mitigation.clone())]),
        );
    values
        .map(|(name, value)| (name.to_string(), value))
        .chain(draft.params.iter().map(|(name, value)| (format!("param.{name}"), value.clone())))
        .collect()
}

fn draft_of(form: &Form) -> Result<Draft, Error> {
    let has_window = form.given("start").or(form.given("end")).is_some();
    let window = has_window.then(|| Window::local(form.get("start"), form.get("end"), form.get("zone"))).transpose();
    let left_out = split_list(form.get("left_out")).map(HostName::parse).collect::<Result<_, _>>();
    let [background, prerequisites, impact, steps, verification, rollback] =
        PROSE.map(|name| form.get(name).trim_end().to_string());
    let goals = rows(form, "goal", "criterion").map(|(goal, criterion)| Goal { goal, criterion }).collect();
    let risks = rows(form, "risk", "mitigation").map(|(risk, mitigation)| Hazard { risk, mitigation }).collect();
    // The form may still hold a parameter that the playbook has just lost.
    let known = Playbook::parse(form.get("playbook")).map(|playbook| playbook.params).unwrap_or_default();
    let params = form
        .under("param.")
        .filter(|(name, value)| !value.trim().is_empty() && known.iter().any(|param| param.name == *name));
    Ok(Draft {
        title: form.get("title").into(),
        class: form.get("class").parse().unwrap_or_default(),
        window: window.map_err(|message| Error::in_field("window", message))?,
        record: Record { background, goals, prerequisites, impact, steps, verification, rollback, risks },
        playbook: form.get("playbook").into(),
        params: params.map(|(name, value)| (name.into(), value.into())).collect(),
        stages: form
            .get("stages")
            .split([',', '，', '、'])
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .map(String::from)
            .collect(),
        left_out: left_out.map_err(|message| Error::in_field("left_out", message))?,
        language: form.get("language").into(),
    })
}

pub async fn new(App(portal): App<Portal>, f: Frame, query: Form) -> Page {
    allow(f.actor()?, Permission::Draft)?;
    let Some(name) = query.given("playbook") else {
        let playbooks = library::names()
            .into_iter()
            .filter_map(|name| Some((name.clone(), Playbook::parse(&library::source(&name)?).ok()?)));
        return show(Choose { f, playbooks: playbooks.collect() });
    };
    let playbook = library::source(&name);
    let title =
        playbook.as_ref().and_then(|text| Some(Playbook::parse(text).ok()?.name(&f.language.to_string()).to_string()));
    let draft = Draft {
        title: title.unwrap_or_default(),
        playbook: playbook.unwrap_or(STARTER.into()),
        language: f.language.to_string(),
        ..Draft::default()
    };
    render(&portal, &f, form_of(&draft, &f), None, None).await
}

pub async fn check_playbook(App(portal): App<Portal>, f: Frame, form: Form) -> Page {
    show(ParamsPart::of(&portal, &f, &form).await?)
}

pub async fn create(App(portal): App<Portal>, f: Frame, form: Form) -> Page {
    match async { portal.create(f.actor()?, draft_of(&form)?).await }.await {
        Ok(id) => saved(&portal, &f, id, &form).await,
        Err(error) => render(&portal, &f, form.failed(error), None, None).await,
    }
}

pub async fn edit(App(portal): App<Portal>, f: Frame, Path(id): Path<ChangeId>) -> Page {
    allow(f.actor()?, Permission::Draft)?;
    let situation = portal.detail_situation(id).await?;
    let unmet = situation.unmet(Request::Edit, f.user.as_ref());
    if !unmet.is_empty() {
        return Err(Error::Refused(unmet));
    }
    let mut form = form_of(&situation.draft, &f);
    form.set("revision", situation.change.revision);
    render(&portal, &f, form, Some(&situation.change), None).await
}

pub async fn save(App(portal): App<Portal>, f: Frame, Path(id): Path<ChangeId>, mut form: Form) -> Page {
    let base = form.get("revision").parse().unwrap_or_default();
    let Err(error) = async { portal.edit(f.actor()?, id, base, draft_of(&form)?).await }.await else {
        return saved(&portal, &f, id, &form).await;
    };
    let Situation { change, draft, .. } = portal.detail_situation(id).await?;
    let mut theirs = None;
    // Having been shown the other edit, the author may save over it.
    if matches!(error, Error::Refused(_)) && change.revision != base {
        let comparable = |draft: &Draft| {
            format!(
                "{} {}\n{}",
                draft.class,
                draft.window.as_ref().map(|window| f.window(window)).unwrap_or_default(),
                draft.as_text()
            )
        };
        theirs = Some(Diff::of_texts(&comparable(&portal.revision(id, base).await?), &comparable(&draft)));
        form.set("revision", change.revision);
    }
    render(&portal, &f, form.failed(error), Some(&change), theirs).await
}

async fn saved(portal: &Portal, f: &Frame, id: ChangeId, form: &Form) -> Page {
    if form.has("then", "plan") {
        portal.plan(f.actor()?, id).await?;
    }
    go_to(format!("/changes/{id}"))
}
