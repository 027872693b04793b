//! A change with every kind of action, and what must be true after it whatever went wrong on the way.

use super::{Change, Host, Site, on_all};

pub struct Mixed<'a> {
    pub change: Change<'a>,
    folder: String,
}

impl<'a> Mixed<'a> {
    /// How many actions each host has.
    pub const ACTIONS: usize = 10;

    /// Approved and ready to run, in a folder of its own.
    pub fn new(site: &'a Site, name: &str) -> Self {
        let folder = format!("/opt/{name}");
        site.lab
            .hosts
            .iter()
            .for_each(|host| _ = host.sh(&format!("mkdir {folder}; cd {folder}; echo port=1 > conf; echo old > unit")));
        let steps = r#"- directory: DIR/new
- { file: { path: DIR/new/file, content: "hello\n" }, notify: reload }
- line: { path: DIR/conf, line: port=2, match: ^port= }
- command: { run: 'echo plain >> DIR/count; seq -f out-%g 3; sleep 0.15; seq -f out-%g 4 6', undo: none }
- block: { path: DIR/conf, marker: m, content: inside }
- command:
    run: printf 'Sure? '; read answer; echo "asked-$answer" >> DIR/count; echo new > DIR/unit; echo 'id <7>'
    answers: [{ prompt: 'Sure\?', send: y, required: true }]
    capture: { id: '<(\d+)>' }
    touches: DIR/unit
    undo: none
- file: { path: DIR/new/id, content: "{{ id }}" }
- command: { run: 'echo guarded >> DIR/count; touch DIR/made', creates: DIR/made, undo: rm DIR/made }
- check: test -e DIR/made
triggers: [{ name: reload, command: { run: echo reload >> DIR/count, undo: none } }]"#;
        Self { change: site.approved(&on_all(&steps.replace("DIR", &folder))), folder }
    }

    /// Each host has the right files, ran every command once, and has a whole ledger and log.
    pub fn assert_whole(&self) {
        self.change.ends_as("done");
        let (ledger, log) = (self.change.ledger(), self.change.ask("log").ok().out);
        for host in &self.change.site.lab.hosts {
            let files = "plain\nasked-y\nguarded\nreload\nport=2\n# BEGIN changebook m\ninside\n# END changebook m\nnew\nhello\n7";
            assert_eq!(
                self.sh(host, "cat count conf unit new/file new/id; find . -name '.changebook*'"),
                files,
                "{log}"
            );
            let rows: Vec<_> = ledger.iter().filter(|row| row["host"] == host.name).collect();
            let paths: Vec<_> =
                rows.iter().map(|row| row["path"].as_str().map_or("-", |path| &path[self.folder.len()..])).collect();
            assert_eq!(paths, ["/new", "/new/file", "/conf", "-", "/conf", "/unit", "-", "/new/id", "-", "-"], "{log}");
            let backups: Vec<_> =
                rows.iter().filter_map(|row| row["backup"].as_str()).map(|backup| host.read(backup)).collect();
            assert_eq!(backups, ["port=1\n", "port=2\n", "old\n"]);
            let output: String = self
                .change
                .ask(&format!("log --host {}", host.name))
                .out
                .lines()
                .filter(|line| !line.starts_with("== "))
                .collect();
            assert_eq!(output, "out-1out-2out-3out-4out-5out-6Sure? id <7>", "{log}");
        }
    }

    pub fn assert_rolled_back(&self) {
        self.change.ends_as("rolled_back");
        for host in &self.change.site.lab.hosts {
            assert_eq!(
                self.sh(host, "ls -A; cat conf unit count"),
                "conf\ncount\nunit\nport=1\nold\nplain\nasked-y\nguarded\nreload\nreload"
            );
        }
    }

    fn sh(&self, host: &Host, script: &str) -> String {
        host.sh(&format!("cd {}; {script}", self.folder))
    }
}
