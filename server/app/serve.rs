//! The long-running processes: the portal and the worker.

use super::{App, Settings};
use crate::model::limits;
use crate::worker::Worker;
use crate::workflow::Error;
use crate::{api, web};
use anyhow::{Context, Result};
use axum::http::{HeaderName, HeaderValue, StatusCode};
use axum::serve::ListenerExt;
use axum::{Router, extract::DefaultBodyLimit, routing::get};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use std::time::Duration;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tower_http::set_header::SetResponseHeaderLayer;
use tower_sessions::{ExpiredDeletion, Expiry, SessionManagerLayer, cookie};

const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

pub async fn serve(settings: &Settings) -> Result<()> {
    let shutdown = prepare()?;
    let listener = tokio::net::TcpListener::bind(settings.listen()).await;
    let listener = listener
        .with_context(|| format!("cannot listen on {}; choose another address with --listen", settings.listen()))?;
    App::with(settings, async |app| {
        let url = settings.public_url.clone().unwrap_or(format!("http://{}", listener.local_addr()?));
        let url = url.trim_end_matches('/');
        println!("Changebook is ready at {url}");
        if let Some(token) = app.portal.setup_token().await.map_err(Error::into_fault)? {
            println!("Create the administrator with this one-time link:\n  {url}/setup?token={token}");
        }
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        tokio::spawn(axum::serve(listener, router(app, url.starts_with("https:"))).into_future());
        let sessions = app.store.sessions();
        tokio::spawn(async move {
            loop {
                let _ = sessions.delete_expired().await;
                tokio::time::sleep(Duration::from_secs(3600)).await;
            }
        });
        run(app, settings, !settings.no_worker, shutdown).await
    })
    .await
}

pub async fn work(settings: &Settings) -> Result<()> {
    let shutdown = prepare()?;
    App::with(settings, async |app| {
        println!("The worker is ready");
        run(app, settings, true, shutdown).await
    })
    .await
}

/// Sets up logging and limits. Gives the token that SIGTERM and Ctrl-C cancel.
fn prepare() -> Result<CancellationToken> {
    let filter = tracing_subscriber::EnvFilter::try_from_env("CHANGEBOOK_LOG")
        .unwrap_or_else(|_| "error,changebook=info".into());
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .with_ansi(std::io::IsTerminal::is_terminal(&std::io::stderr()))
        .init();
    // Each host of a fleet takes a socket.
    let (_, most) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, most.min(65_536), most)?;
    let shutdown = CancellationToken::new();
    for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
        let (mut signal, shutdown) = (signal(kind)?, shutdown.clone());
        tokio::spawn(async move { signal.recv().await.inspect(|()| shutdown.cancel()) });
    }
    Ok(shutdown)
}

async fn run(app: &App, settings: &Settings, with_worker: bool, shutdown: CancellationToken) -> Result<()> {
    let relay = tokio::spawn(app.store.clone().relay_signals());
    let supervisor = app.postgres.clone().map(|postgres| tokio::spawn(async move { postgres.supervise().await }));
    if with_worker {
        let (portal, store) = (app.portal.clone(), app.store.clone());
        Worker {
            portal,
            store,
            takeover: settings.takeover(),
            drift_every: settings.drift_every(),
            shutdown,
            tasks: Default::default(),
        }
        .work()
        .await;
    } else {
        shutdown.cancelled().await;
    }
    supervisor.iter().chain([&relay]).for_each(|task| task.abort());
    Ok(())
}

fn router(app: &App, is_https: bool) -> Router {
    // Lax and not Strict, so that a link from mail or chat opens signed in.
    let sessions = SessionManagerLayer::new(app.store.sessions())
        .with_name(format!("changebook-{}", app.store.site_id()))
        .with_secure(is_https)
        .with_same_site(cookie::SameSite::Lax)
        .with_expiry(Expiry::OnInactivity(cookie::time::Duration::hours(24)));
    let portal = app.portal.clone();
    let health = async move || {
        if portal.is_ready().await {
            (StatusCode::OK, "ok\n")
        } else {
            (StatusCode::SERVICE_UNAVAILABLE, "the database is away\n")
        }
    };
    let router = web::router(app.portal.clone())
        .layer(sessions)
        .nest("/api", api::router(app.portal.clone()))
        .route("/healthz", get(health));
    let headers = [
        ("content-security-policy", CONTENT_POLICY),
        ("x-content-type-options", "nosniff"),
        ("referrer-policy", "same-origin"),
        ("cache-control", "no-store"),
    ];
    headers.into_iter().fold(router.layer(DefaultBodyLimit::max(limits::REQUEST_BYTES)), |router, (name, value)| {
        router.layer(SetResponseHeaderLayer::if_not_present(
            HeaderName::from_static(name),
            HeaderValue::from_static(value),
        ))
    })
}
