//! Users and their roles.

use super::{Page, form::Form, frame::Frame, go_to, show};
use crate::model::{Role, User};
use crate::workflow::Portal;
use askama::Template;
use axum::extract::{Path, State};
use strum::VariantArray;

#[derive(Template)]
#[template(path = "users.html")]
struct Users {
    f: Frame,
    form: Form,
    users: Vec<User>,
}

fn roles(form: &Form) -> Vec<Role> {
    Role::VARIANTS.iter().copied().filter(|role| form.has("roles", role)).collect()
}

pub async fn page(State(portal): State<Portal>, f: Frame) -> Page {
    render(&portal, f, Form::from_iter([("roles", "engineer")])).await
}

async fn render(portal: &Portal, f: Frame, form: Form) -> Page {
    form.answer()(show(Users { users: portal.users(f.actor()?).await?, f, form }))
}

pub async fn add(State(portal): State<Portal>, f: Frame, form: Form) -> Page {
    match portal.add_user(Some(f.actor()?), form.get("name"), form.get("password"), &roles(&form)).await {
        Ok(_) => go_to("/users"),
        Err(error) => render(&portal, f, form.failed(error)).await,
    }
}

pub async fn update(State(portal): State<Portal>, f: Frame, Path(name): Path<String>, form: Form) -> Page {
    match portal
        .update_user(f.actor()?, &name, &roles(&form), form.has("disabled", true), form.given("password").as_deref())
        .await
    {
        Ok(()) => go_to("/users"),
        Err(error) => {
            // The problems are this row's, and must not be shown in the form for a new user.
            let mut form = Form::default().failed(error);
            form.problems.iter_mut().for_each(|problem| problem.field = None);
            render(&portal, f, form).await
        }
    }
}
