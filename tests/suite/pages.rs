//! Pages without scripts: roles, forms that fail, and text that stays text.

use crate::support::*;

const HOSTILE: &str = "<script>alert(1)</script><img src=x>";

fn check() -> String {
    on_all("- check: 'true'")
}

/// Every route of a router, as `METHOD path`, read from its source.
fn routes(source: &str) -> Vec<String> {
    let mut routes = Vec::new();
    for route in source.split(".route(\"").skip(1) {
        let (path, handlers) = route.split_once('"').unwrap();
        let handlers = handlers.lines().next().unwrap();
        for method in
            ["get", "post", "put", "delete"].into_iter().filter(|method| handlers.contains(&format!("{method}(")))
        {
            routes.push(format!("{} {path}", method.to_uppercase()));
        }
    }
    routes
}

/// The roles that a route is for, beside `admin`. A route with no rule here fails the test.
fn allowed(route: &str) -> &'static str {
    let (method, path) = route.split_once(' ').unwrap();
    let section = path.split('/').nth(1).unwrap();
    match (method, section, path.rsplit('/').next().unwrap()) {
        (_, "account", _) => "viewer auditor reviewer engineer",
        (_, "users" | "credentials" | "inventory", _) | ("POST" | "PUT" | "DELETE", "hosts" | "secrets", _) => "",
        (_, "audit", _) => "auditor",
        ("GET", "secrets", _) | ("GET", "changes", "new" | "edit") => "engineer",
        ("GET", "" | "changes" | "runs" | "search" | "drift" | "hosts", _) => "viewer auditor reviewer engineer",
        ("POST", "changes", "notes") => "auditor reviewer engineer",
        ("POST", "changes", "approve" | "reject" | "reveal") => "reviewer",
        ("POST", "changes", "plan" | "drift") if !path.contains("rollback") => "reviewer engineer",
        ("POST" | "PUT", "changes", _) => "engineer",
        _ => panic!("{route} has no stated rule"),
    }
}

#[test]
fn every_route_checks_the_role_on_the_server() {
    let site = Site::new(1);
    site.draft(&check()).ask("withdraw").ok();
    let requests =
        "plan submit approve reject withdraw run cancel resume settle amend rollback drift close revert repair";
    let expand = |source: &str| -> Vec<String> {
        let open = ["/sign-in", "/sign-out", "/setup", "/language", "/static/"];
        let routes = routes(source).into_iter().filter(|route| !open.iter().any(|path| route.contains(path)));
        routes
            .flat_map(|route| {
                requests
                    .split(' ')
                    .map(|request| route.replace("{request}", request))
                    .collect::<std::collections::BTreeSet<_>>()
            })
            .collect()
    };
    let concrete = |path: &str| {
        path.replace("{id}", "1")
            .replace("{entry}", "1")
            .replace("{name}", if path.starts_with("/hosts") { "n1" } else { "x" })
    };
    let body = |route: &str| match route {
        "PUT /changes/{id}" => r#"{"revision": 1, "draft": {}}"#,
        "POST /changes/{id}/notes" => r#"{"text": "x"}"#,
        "POST /hosts/{name}/key" => r#"{"fingerprint": "x"}"#,
        "PUT /secrets/{name}" => r#"{"value": "x"}"#,
        "POST /users" => r#"{"name": "x", "password": "x", "roles": []}"#,
        "PUT /users/{name}" => r#"{"roles": []}"#,
        _ => "{}",
    };
    let (pages, api) =
        (expand(include_str!("../../server/web/mod.rs")), expand(include_str!("../../server/api/mod.rs")));
    assert!(pages.len() > 50 && api.len() > 40);
    for user in ["nobody", "viewer", "auditor", "reviewer", "engineer"] {
        let visitor = if user == "nobody" { Visitor::new(&site.url) } else { site.visitor(user) };
        let page_status = |method: &str, path: &str, _: &str| match if method == "GET" {
            visitor.get(path)
        } else {
            visitor.post(path, &[])
        } {
            page if page.path == "/sign-in" => 401,
            page => page.status,
        };
        let api_status = |method: &str, path: &str, body: &str| site.api(user, method, path, body).0;
        for (routes, status_of) in [(&pages, &page_status as &dyn Fn(&str, &str, &str) -> u16), (&api, &api_status)] {
            for route in routes {
                let (method, path) = route.split_once(' ').unwrap();
                let status = status_of(method, &concrete(path), body(route));
                match user {
                    "nobody" => assert_eq!(status, 401, "{route}"),
                    _ if allowed(route).split(' ').any(|role| role == user) => {
                        assert!(![401, 403, 500].contains(&status), "{user} {route}: {status}")
                    }
                    _ => assert_eq!(status, 403, "{user} {route}"),
                }
            }
        }
    }
}

#[test]
fn a_form_from_another_site_is_ignored_and_pages_carry_a_strict_policy() {
    let site = Site::new(0);
    let change = site.draft(&check());
    let engineer = site.visitor("engineer");
    for (header, value) in [("origin", "http://elsewhere.invalid"), ("sec-fetch-site", "cross-site")] {
        let page = Page::of(
            engineer.http.post(format!("{}/changes/1/withdraw", site.url)).header(header, value).form(&[("a", "b")]),
        );
        assert_eq!(page.has("main", "another site").status, 403);
    }
    assert_eq!(change.state(), "draft");
    let page = engineer.get("/changes/1");
    assert!(
        page.headers["content-security-policy"]
            .to_str()
            .unwrap()
            .starts_with("default-src 'none'; script-src 'self'; style-src 'self';")
    );
    assert!(page.all("[style], script:not([src^='/static/']), link:not([href^='/static/'])").is_empty());
    for next in ["//elsewhere.invalid", "/\\elsewhere.invalid", "http://elsewhere.invalid"] {
        assert_eq!(engineer.post("/language", &[("language", "en"), ("next", next)]).path, "/");
    }
}

#[test]
fn text_from_users_and_hosts_stays_text() {
    let site = Site::new(1);
    site.host(1).write("/opt/f", format!("{HOSTILE}\n"));
    let playbook = on_all(&format!(
        "- {{ name: '{HOSTILE}', line: {{ path: /opt/f, line: x }} }}\n- command: {{ run: cat /opt/f; false, undo: none }}"
    ));
    let prose = format!("{HOSTILE}\n\n[link](javascript:alert(1)) ![picture](http://elsewhere.invalid/x.png) **bold**");
    let change =
        site.draft_with(&playbook, &["--title", HOSTILE, "--background", &prose, "--risk", HOSTILE]).approved();
    change.ask_as("reviewer", &["comment", &prose]).ok();
    change.ask("run").exits(1);
    let viewer = site.visitor("viewer");
    let page = viewer.get("/changes/1");
    for place in ["h1", ".record .prose", ".diff", ".log pre", ".comment", ".step b"] {
        page.has(place, HOSTILE);
    }
    page.has(".prose strong", "bold");
    for page in
        [page, viewer.get("/"), viewer.get("/search?q=%3Cscript%3E"), viewer.get("/changes?author=%22%3E%3Cscript%3E")]
    {
        assert!(page.all("main script, main img, [href^=javascript]").is_empty());
    }
}

#[test]
fn a_draft_that_fails_keeps_all_that_was_typed() {
    let site = Site::new(1);
    let engineer = site.visitor("engineer");
    let playbook = check() + "params: { count: { type: integer } }";
    let typed = [
        ("title", "标题"),
        ("background", "背景\r\n第二行"),
        ("goal", "目标"),
        ("criterion", "判据"),
        ("risk", "风险"),
        ("param.count", "many"),
        ("zone", "UTC"),
    ];
    let send = |more: &[(&str, &str)]| engineer.post("/changes/new", &[more, &typed].concat());
    let cases = [
        (send(&[("playbook", &playbook)]), "label[id='param.count'] .problem", "not a whole number"),
        (send(&[("playbook", &playbook.replace("check", "chek"))]), ".slip[data-line='6']", "Did you mean “check”"),
        (
            send(&[
                ("playbook", &playbook),
                ("start", "2031-03-09T02:30"),
                ("end", "2031-03-09T05:00"),
                ("zone", "America/New_York"),
            ]),
            ".problem",
            "clocks change",
        ),
        (
            send(&[("playbook", &playbook), ("start", "2031-03-09T02:30"), ("end", "2031-03-09T01:00")]),
            ".problem",
            "must end after",
        ),
        (send(&[("playbook", &playbook), ("start", "2031-03-09T02:30")]), ".problem", "both ends"),
    ];
    for (page, place, message) in cases {
        assert_eq!(page.has(place, message).status, 422);
        page.has("[name=title]", "标题")
            .has("[name=background]", "背景 第二行")
            .has("[name=criterion]", "判据")
            .has("[name=risk]", "风险")
            .has("[name='param.count']", "many");
    }
    send(&[("playbook", &check()), ("impact", "a\0b")]).has(".notice", "NUL").has("[name=title]", "标题");
    let saved = send(&[
        ("playbook", &check()),
        ("start", "2031-05-01T23:00"),
        ("end", "2031-05-02T01:00"),
        ("zone", "Asia/Shanghai"),
    ]);
    saved.has(".change .facts", "2031-05-01 23:00 – 2031-05-02 01:00 UTC+08").has(".record td", "判据");
    Visitor::new(&site.url).post("/changes/new", &typed).has("main", "What you typed is not lost");
}

#[test]
fn an_edit_over_someone_elses_is_refused_with_both_texts_kept() {
    let site = Site::new(0);
    let change = site.draft(&check());
    change.ask_as("admin", &["edit", "--background", "their words"]).ok();
    let engineer = site.visitor("engineer");
    let save = |revision| {
        engineer.post(
            "/changes/1/edit",
            &[("revision", revision), ("title", "t"), ("playbook", &check()), ("background", "my words")],
        )
    };
    assert_eq!(
        save("1")
            .has(".diff .added", "their words")
            .has("[name=background]", "my words")
            .has("[name=revision]", "2")
            .status,
        409
    );
    save("2").has(".record", "my words");
}

#[test]
fn the_playbook_fills_in_the_record_in_the_authors_language_and_follows_its_parameters() {
    let site = Site::new(1);
    let engineer = site.visitor("engineer");
    let form = engineer.post("/language", &[("language", "zh"), ("next", "/changes/new?playbook=open-file-limit")]);
    form.has("[name=title]", "提高打开文件数上限")
        .has("label[id='param.limit']", "上限")
        .has("[name='param.limit']", "65536");
    let fields = [
        ("title", "t"),
        ("playbook", include_str!("../../playbooks/open-file-limit.yml")),
        ("language", "zh"),
        ("param.targets", "n1"),
        ("impact", "我自己写的"),
    ];
    engineer.post("/changes/new", &fields).has(".record", "提高到 65536").has("h1", "草稿");
    site.change("1").ask("edit --set limit=8192").ok();
    engineer.get("/changes/1").has(".record", "提高到 8192").has(".record", "我自己写的");
}

#[test]
fn the_list_filters_and_pages() {
    let site = Site::new(1);
    site.approved(&check());
    let draft = serde_json::json!({ "title": "t", "class": "A", "playbook": check() }).to_string();
    (0..55).for_each(|_| assert_eq!(site.api("admin", "POST", "/changes", &draft).0, 200));
    let viewer = site.visitor("viewer");
    let count = |query: &str| viewer.get(&format!("/changes?{query}")).all(".item").len();
    let queries = [
        "state=&class=&author=&host=",
        "before=CHG-7",
        "state=approved",
        "class=A&before=7",
        "author=engineer",
        "host=n1",
        "state=done",
    ];
    assert_eq!(queries.map(count), [50, 6, 1, 5, 1, 1, 0]);
    viewer.get("/changes?class=A").has(".pager [href*='class=A'][href*='before=CHG-7']", "Older");
    assert_eq!(
        ["/changes?state=nonsense", "/changes/99", "/nowhere"].map(|path| viewer.get(path).status),
        [422, 404, 404]
    );
}

#[test]
fn an_administrator_manages_users_and_each_user_their_tokens() {
    let mut site = Site::new(0);
    let admin = site.visitor("admin");
    admin.post("/users", &[("name", "ADMIN"), ("password", PASSWORD), ("roles", "viewer")]).has(".problem", "is taken");
    admin
        .post("/users", &[("name", "night"), ("password", PASSWORD), ("roles", "engineer"), ("roles", "reviewer")])
        .has("summary", "night Engineer Reviewer");
    admin.post("/users/admin", &[("roles", "viewer")]).has(".notice", "no administrator");
    Visitor::new(&site.url).post("/sign-in", &[("name", "night"), ("password", "wrong")]).has(".notice", "is wrong");

    let (night, elsewhere) = (site.visitor("night"), site.visitor("night"));
    let mut token =
        |name| site.tokens.insert(name, night.post("/account/tokens", &[("name", name)]).all("#token").remove(0));
    token("kept");
    token("revoked");
    let id = site.database.sql("select id from tokens where name = 'revoked'");
    assert_eq!(admin.post(&format!("/account/tokens/{id}/revoke"), &[]).status, 404);
    night.post(&format!("/account/tokens/{id}/revoke"), &[]);
    assert_eq!(["kept", "revoked"].map(|name| site.api(name, "GET", "/changes", "").0), [200, 401]);

    night
        .post("/account/password", &[("current", "wrong"), ("password", "another password")])
        .has(".problem", "not your current");
    night
        .post("/account/password", &[("current", PASSWORD), ("password", "another password")])
        .has(".notice", "is changed");
    assert_eq!(elsewhere.get("/").path, "/sign-in");
    admin.post("/users/night", &[("roles", "engineer"), ("disabled", "true")]);
    assert_eq!((night.get("/").path, site.api("kept", "GET", "/changes", "").0), ("/sign-in".into(), 401));
    assert_eq!(admin.post("/sign-out", &[]).path, admin.get("/users").path);
}

#[test]
fn a_host_is_added_and_its_key_confirmed_in_the_browser() {
    let site = Site::new(1);
    let admin = site.visitor("admin");
    let key = std::fs::read_to_string(site.lab.path("key")).unwrap().replace('\n', "\r\n");
    let page = admin.post("/credentials", &[("name", "pasted"), ("private_key", &key)]);
    assert!(!page.has("td", "ssh-ed25519 key SHA256:").html.contains(key.lines().nth(2).unwrap()));
    let fields = [
        ("name", "计算-1"),
        ("address", &site.host(1).address),
        ("port", "2222"),
        ("user", "root"),
        ("credential", "pasted"),
        ("environment", "Production"),
    ];
    admin
        .post("/inventory/new", &[&[("jump", "nowhere")], &fields[..]].concat())
        .has(".problem", "no host “nowhere”")
        .has("[name=name]", "计算-1");
    let fingerprint = site.host(1).sh("ssh-keygen -lf /etc/ssh/lab_host_key.pub | cut -d' ' -f2");
    admin.post("/inventory/new", &fields).has(".key code", &fingerprint).has("[name=environment]", "production");
    admin.post("/hosts/计算-1/key", &[("fingerprint", &fingerprint)]).has("tr", "production Reachable");
    admin.post("/credentials/pasted/delete", &[]).has(".notice", "is used by 计算-1");
    admin.post("/hosts/计算-1/delete", &[]);
    assert_eq!(admin.post("/credentials/pasted/delete", &[]).all("td b"), ["lab"]);
}

#[test]
fn the_api_has_one_error_shape() {
    let site = Site::new(0);
    let cases = [
        ("POST", "/changes", "{", "invalid"),
        ("POST", "/changes", r#"{"titel": 1}"#, "invalid"),
        ("GET", "/changes/x", "", "invalid"),
        ("GET", "/nowhere", "", "not_found"),
    ];
    for (method, path, body, kind) in cases {
        let reply: serde_json::Value = serde_json::from_str(&site.api("engineer", method, path, body).1).unwrap();
        assert_eq!(
            (&reply["error"], reply["problems"][0]["message"]["text"].is_string()),
            (&kind.into(), true),
            "{reply}"
        );
    }
}
