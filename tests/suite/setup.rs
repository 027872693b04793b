//! The first start, and the private PostgreSQL.

use crate::support::*;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

fn address(portal: &mut Daemon) -> String {
    portal.line_with("ready at").rsplit(' ').next().unwrap().into()
}

#[test]
fn the_first_start_prints_a_link_that_works_once() {
    let folder = scratch();
    // Below a folder that only root may enter, and longer than a socket's path may be.
    std::fs::set_permissions(folder.path(), std::fs::Permissions::from_mode(0o700)).unwrap();
    let data = folder.path().join("a long name with spaces ".repeat(6));
    let serve = || Daemon::start(changebook().args(["serve", "--listen", "127.0.0.1:0", "--data-dir"]).arg(&data));
    let mut portal = serve();
    let visitor = Visitor::new(&address(&mut portal));
    let token = portal.line_with("/setup?token=").rsplit('=').next().unwrap().to_string();
    assert_eq!(visitor.get("/healthz").status, 200);
    visitor.get("/").has(".notice", "no administrator yet");
    assert_eq!(visitor.get("/setup?token=guess").status, 404);
    visitor
        .post("/setup", &[("token", &token), ("name", "管理员"), ("password", "short")])
        .has(".problem", "at least 8")
        .has("[name=name]", "管理员");
    visitor
        .post("/setup", &[("token", &token), ("name", "管理员"), ("password", PASSWORD)])
        .has(".empty", "Four steps");
    assert_eq!(
        Visitor::new(&visitor.url)
            .post("/setup", &[("token", &token), ("name", "second"), ("password", PASSWORD)])
            .status,
        404
    );

    drop(portal);
    assert!(!data.join("postgres/data/postmaster.pid").exists(), "the last to leave stops PostgreSQL");
    Ran::of(changebook().args(["admin", "token", "管理员", "--data-dir"]).arg(&data), b"").ok().says("cbk_");
    let mut portal = serve();
    let visitor = Visitor { url: address(&mut portal), ..visitor };
    visitor.get("/users").has("summary", "管理员");
}

#[test]
fn an_ordinary_user_needs_no_configuration_and_gets_fsync_and_no_open_port() {
    let (home, nobody) = (scratch(), 65534);
    let binary = home.path().join("changebook");
    // Another process copies it: a descriptor inherited by a parallel test would make it busy.
    Ran::of(Command::new("cp").arg(env!("CARGO_BIN_EXE_changebook")).arg(&binary), b"").ok();
    std::os::unix::fs::chown(home.path(), Some(nobody), Some(nobody)).unwrap();
    let mut command = Command::new(binary);
    command
        .arg("serve")
        .env_clear()
        .env("HOME", home.path())
        .env("CHANGEBOOK_LISTEN", "127.0.0.1:0")
        .uid(nobody)
        .gid(nobody)
        .current_dir("/");
    let mut portal = Daemon::start(&mut command);
    assert_eq!(Visitor::new(&address(&mut portal)).get("/healthz").status, 200);
    let data = home.path().join(".local/share/changebook");
    assert_eq!(
        Database::named(&data, "postgres")
            .sql("select current_setting('fsync') || ':' || current_setting('listen_addresses')"),
        "on:"
    );
    assert_eq!(std::fs::metadata(data.join("changebook.key")).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn wrong_settings_are_named() {
    let site = Site::new(0);
    let other = scratch();
    let start =
        |arguments: &[&str]| Ran::of(changebook().args(arguments).arg("--data-dir").arg(other.path()), b"").exits(1);
    start(&["worker", "--database-url", &site.database.url]).says("encrypted with another key");
    start(&["serve", "--listen", &site.url["http://".len()..]]).says("choose another address with --listen");
    start(&["worker", "--time-zone", "Beijing"]).says("Asia/Shanghai");
    std::fs::write(other.path().join("changebook.toml"), "time_zone = 'Mars/Olympus'\ndrift_every = '1h'").unwrap();
    start(&["worker"]).says("Mars/Olympus is not a time zone");
    std::fs::write(other.path().join("changebook.toml"), "lisen = 'x'").unwrap();
    start(&["worker"]).says("unknown field `lisen`");
}
