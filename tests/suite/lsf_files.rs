//! LSF's files: each lint rule, the editor, and seeded properties of both. In samples `;` ends a line.

use changebook::lsf::{Edit, File, FileKind, Finding, edit, lint};
use changebook::model::{Argument, Message, lines};
use changebook::view::Language;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn text(sample: &str) -> String {
    sample.split(';').flat_map(|line| [line, "\n"]).collect()
}

/// Lints `FILE|TEXT` parts joined by ` & `. `FILE/Section|TEXT` wraps the text in that section.
fn findings(sample: &str) -> Vec<Finding> {
    let part = |part: &str| {
        let (place, body) = part.split_once('|').unwrap();
        match place.split_once('/') {
            Some((name, section)) => (name.to_string(), text(&format!("Begin {section};{body};End {section}"))),
            None => (place.to_string(), text(body)),
        }
    };
    let parts: Vec<_> = sample.split(" & ").map(part).collect();
    let files =
        parts.iter().map(|(path, text)| File { path, kind: FileKind::of(path).unwrap(), bytes: text.as_bytes() });
    lint(&files.collect::<Vec<_>>())
}

fn key(message: &Message) -> &str {
    match message.args.get("cause") {
        Some(Argument::Nested(cause)) if message.key == "lsf-within" => key(cause),
        _ => message.key.trim_start_matches("lsf-"),
    }
}

fn summary(sample: &str) -> String {
    let word = |finding: &Finding| format!("{} {}", if finding.is_error { "E" } else { "W" }, key(&finding.message));
    findings(sample).iter().map(word).collect::<Vec<_>>().join(", ")
}

/// Each case is the one finding, a sample with `{}` in it, and a bad and a good text for that place.
fn check_rules(frame: &str, cases: &[[&str; 3]]) {
    for [finding, bad, good] in cases {
        assert_eq!(summary(&frame.replace("{}", bad)), *finding, "{bad}");
        assert_eq!(summary(&frame.replace("{}", good)), "", "{good}");
    }
}

const SHARED: &str = "lsf.shared/Resource|RESOURCENAME TYPE INTERVAL CONSUMABLE DESCRIPTION;lic Numeric () Y (a b);\
    live Numeric 30 () (c);heat Numeric 30 N (d);big Boolean () () (e [)";
const HOSTS: &str = "Begin Host;HOSTNAME model type RESOURCES;a ! ! ();b.example ! ! ();End Host";

#[test]
fn a_file_is_known_by_its_name_and_a_backup_is_not() {
    for name in ["lsf.cluster.farm", "conf/lsf.cluster.farm-2", "lsf.cluster.erb", "lsf.cluster.farm.txt"] {
        assert_eq!(FileKind::of(name), Some(FileKind::Cluster), "{name}");
    }
    for name in ["lsf.cluster.x.bak.20270102", "lsf.cluster.x~", "lsf.cluster.", "lsb.queues.old", "lsb.modules"] {
        assert_eq!(FileKind::of(name), None, "{name}");
    }
}

#[test]
fn mistakes_of_layout_are_found() {
    #[rustfmt::skip]
    check_rules("lsb.queues|{}", &[
        ["E not-closed", "Begin Queue;QUEUE_NAME=a;Begin Queue;QUEUE_NAME=b;End Queue", "begin queue;queue_name=a;END QUEUE"],
        ["E not-closed", "Begin Queue;QUEUE_NAME=a;End Host", "# Begin Queue"],
        ["E end-alone", "End Queue", ""],
        ["E one-line", "Begin Queue QUEUE_NAME = a End Queue", "Begin Queue # a b;QUEUE_NAME = a;End Queue"],
        ["E foreign-section", "Begin Fairshare;End Fairshare", ""],
        ["W outside-section", "PRIORITY=1", "# If only"],
        ["E if-open", "#if time(8-18)", "#if time(8-18);#elif time(5:19:00-1:8:30 EDT) || !time(1-2);#else;#endif"],
        ["E if-missing", "#endif", "# endif"],
        ["E time-window", "#if time(8-18:30);#endif", "#if time(8:00-18:30) # by day;#endif"],
        ["E queue-name", "Begin Queue;End Queue", ""],
        ["W queue-name", "Begin Queue;#INCLUDE \"x\";End Queue", ""],
        ["E queue-name", "Begin Queue;QUEUE_NAME=default;End Queue", ""],
        ["E repeated-name", "Begin Queue;QUEUE_NAME=a;End Queue;Begin Queue;QUEUE_NAME=a;End Queue", ""],
    ]);
    #[rustfmt::skip]
    check_rules("lsb.hosts/Host|HOST_NAME MXJ r1m;{}", &[
        ["E row-short", "h 0", "h 0 ()"],
        ["E row-long", "h 0 1 2", "h 0 \\;  3.5/4 # x"],
        ["E unbalanced", "h 0 (", "h - -"],
        ["E repeated-name", "h 7 ();H 0 ()", "#if time(8-18);h 7 ();#else;h 0 ();#endif"],
        ["E repeated-name", "#if time(8-18);h 7 ();#endif;h 0 ()", "h 7 ();default ! ()"],
    ]);
    #[rustfmt::skip]
    check_rules("{}", &[
        ["W unknown-column", "lsb.hosts/Host|HOST_NAME MJX", "lsb.hosts/Host|host_name mxj JL/U heat"],
        ["E if-not-here", "lsf.conf|#if time(8-18);A=1;#endif", "lsf.conf|# if"],
        ["E include-late", "lsf.shared|Begin Cluster;End Cluster;#include \"x\"", "lsf.shared|#INCLUDE \"x\";Begin Cluster;End Cluster"],
        ["E conf-space", "lsf.conf|A = 1", "lsf.conf|A=1 # one;B="],
        ["E conf-quotes", "lsf.conf|A=a b", "lsf.conf|A=\"a #b\""],
        ["W repeated-key", "lsf.conf|A=1;A=2", "lsf.conf|A=1;a=2"],
        ["E map-first", "lsf.cluster.c|Begin ResourceMap;End ResourceMap;Begin Host;End Host", "lsf.cluster.c|Begin Host;End Host;Begin ResourceMap;End ResourceMap"],
    ]);
}

#[test]
fn mistakes_in_a_queue_are_found() {
    #[rustfmt::skip]
    check_rules("lsb.queues|Begin Queue;QUEUE_NAME=mid;PRIORITY=50;End Queue;Begin Queue;QUEUE_NAME=q;{};End Queue", &[
        ["E unbalanced", "FAIRSHARE=USER_SHARES[[default,1]", "DESCRIPTION=a) b"],
        ["W repeated-key", "PRIORITY=30;priority=42", "#if time(8-18);PRIORITY=30;#else;PRIORITY=42;#endif"],
        ["W not-a-setting", "DESCRIPTION=a;b c", "DESCRIPTION=a \\;b c"],
        ["E time-window", "RUN_WINDOW=8:30 - 25", "RUN_WINDOW=8:30-18:30 20-22"],
        ["W cut-short", "DESCRIPTION=team#1", "DESCRIPTION=team 1 # first"],
        ["E wrong-key", "RUN_LIMIT=4:00", "RUNLIMIT=4:00"],
        ["E wrong-key", "SLOT_LIMIT=4", "QJOB_LIMIT=4"],
        ["E preemptable-yes", "PREEMPTABLE=Y", "PREEMPTION=PREEMPTABLE[mid]"],
        ["E rc-interval", "RC_INTERVAL=120", "RC_HOSTS=all"],
        ["W unknown-key", "PRIORTY=3", "r1m=0.7/2.0"],
        ["E preemption-form", "PREEMPTION=HOST", "PREEMPTION=PREEMPTIVE PREEMPTABLE"],
        ["W preemption-missing", "PREEMPTION=PREEMPTIVE[none]", "PREEMPTION=PREEMPTIVE"],
        ["W preemption-not-lower", "PRIORITY=10;PREEMPTION=PREEMPTIVE[mid]", "PRIORITY=120;PREEMPTION=PREEMPTIVE[mid+2]"],
        ["W preemption-not-higher", "PRIORITY=60;PREEMPTION=PREEMPTABLE[mid]", "PRIORITY=6;PREEMPTION=PREEMPTABLE[mid]"],
        ["W backfill-preemptable", "BACKFILL=Y;PREEMPTION=PREEMPTABLE", "BACKFILL=Y"],
        ["E fairshare-form", "FAIRSHARE=Y", "FAIRSHARE=USER_SHARES[[default, 1]]"],
        ["E fairshare-form", "FAIRSHARE=USER_SHARES[[default,0]]", "USERS=a;FAIRSHARE=USER_SHARES[[a@,5]]"],
        ["W fairshare-shuts-out", "FAIRSHARE=USER_SHARES[[a,5]]", "FAIRSHARE=USER_SHARES[[a,5] [others,1]]"],
        ["W nice", "NICE=99", "NICE=20"],
        ["E limit-order", "RUNLIMIT=1:00 10", "RUNLIMIT=10 1:00/hostA"],
        ["E limit-order", "MEMLIMIT=2G 500MB", "TASKLIMIT=1 2 4"],
        ["E rusage-range", "RES_REQ=rusage[lic=8];RESRSV_LIMIT=[mem=9] [lic=1,4]", "RES_REQ=rusage[lic=1];RESRSV_LIMIT=[lic=4]"],
        ["E rusage-twice", "RES_REQ=rusage[mem=9:duration=6,mem=4]", "RES_REQ=rusage[mem=9||mem=4:swp=1]"],
        ["E rusage-phases", "RES_REQ=rusage[mem=(4 9):duration=(6)]", "RES_REQ=rusage[mem=(9 4):duration=(6)]"],
        ["E rusage-phases", "RES_REQ=rusage[mem=(9 4)]", "RES_REQ=rusage[mem=8G]"],
        ["E commas", "USERS=a,b", "USERS=a b"],
    ]);
}

#[test]
fn mistakes_in_resources_groups_and_limits_are_found() {
    #[rustfmt::skip]
    check_rules("lsf.shared/Resource|RESOURCENAME TYPE CONSUMABLE DESCRIPTION;{} (x)", &[
        ["E resource-name", "3d-lic () ()", "lic_3d () ()"],
        ["E resource-name", "nano () ()", "define_ncpus_cores () ()"],
        ["E resource-reserved", "mem () ()", "memory () ()"],
        ["W consumable-type", "gui Boolean Y", "gui Numeric Y"],
    ]);
    #[rustfmt::skip]
    check_rules(&format!("{SHARED} & lsf.cluster.c|{HOSTS};Begin ResourceMap;RESOURCENAME LOCATION;{{}};End ResourceMap"), &[
        ["W undeclared", "Lic (5@[a])", "lic 5@[a b]"],
        ["E location-form", "lic (5)", "lic (5@[a] 1@[others])"],
        ["E amount-dynamic", "live (40@[all])", "live ([all])"],
        ["E amount-missing", "lic ([all])", "lic (20@[all])"],
        ["E two-pools", "lic (1@[a b] 2@[b])", "lic (1@[a] 2@[b])"],
        ["E two-pools", "lic (1@[all] 2@[b])", "lic (1@[all ~b] 2@[b])"],
        ["E exclusion-without-all", "lic (1@[others ~a])", "lic (1@[all ~a])"],
        ["W unknown-host", "lic (1@[c])", "lic (1@[A.example])"],
    ]);
    #[rustfmt::skip]
    check_rules("lsb.users/UserGroup|GROUP_NAME GROUP_MEMBER USER_SHARES;{}", &[
        ["E group-name", "/g (a b) ()", "g (a b) ()"],
        ["E commas", "g (a,b) ()", "g (all) ()"],
        ["E shares-form", "g (a) (5)", "g (a) ([a,3] [default,1])"],
    ]);
    #[rustfmt::skip]
    check_rules("lsb.resources/Limit|{}", &[
        ["E limit-pair", "USERS=a;PER_USER=all", "#if time(8-18);USERS=a;#else;PER_USER=all;#endif"],
        ["E limit-pair", "USERS PER_USER SLOTS;a all 1", "USERS PER_USER SLOTS;a - 1;() all 2"],
        ["E limit-percent", "HOSTS=a;MEM=50%", "PER_HOST=a;MEM=50%"],
    ]);
}

#[test]
fn mistakes_across_files_are_found_only_when_those_files_are_given() {
    let others = format!(
        "{SHARED} & lsf.conf|A=1 & lsb.hosts/HostGroup|GROUP_NAME GROUP_MEMBER;ga (a);gb (b);both (ga gb) & \
         lsf.cluster.c|{HOSTS};Begin ResourceMap;RESOURCENAME LOCATION;lic (1@[a]);heat ([default]);End ResourceMap"
    );
    #[rustfmt::skip]
    let cases = [
        ["W memory-unit", "MEMLIMIT=64000", "MEMLIMIT=64G"],
        ["E rusage-not-consumable", "RES_REQ=rusage[big=1]", "RES_REQ=select[big] rusage[live=1]"],
        ["E rusage-not-consumable", "RES_REQ=rusage[heat=1]", "RES_REQ=rusage[mem=1]"],
        ["W undeclared", "RESRSV_LIMIT=[none=1]", "RESRSV_LIMIT=[lic=1]"],
        ["W out-of-reach", "HOSTS=gb;RES_REQ=rusage[lic=1]", "HOSTS=both;RES_REQ=rusage[lic=1]"],
        ["E shared-threshold", "lic=1/0", "heat=70/90"],
        ["W unknown-host", "HOSTS=nosuch", "HOSTS=all ~a gb+2 n[1-4]"],
    ];
    check_rules(&format!("{others} & lsb.queues/Queue|QUEUE_NAME=q;{{}}"), &cases);
    for [_, bad, _] in cases {
        assert_eq!(summary(&format!("lsb.queues/Queue|QUEUE_NAME=q;{bad}")), "", "{bad}");
    }
    check_rules(&format!("{others} & lsb.hosts/Host|HOST_NAME {{}}"), &[["E shared-threshold", "lic", "heat"]]);
    assert_eq!(summary("lsf.conf|LSF_UNIT_FOR_LIMITS=MB & lsb.queues/Queue|QUEUE_NAME=q;MEMLIMIT=64000"), "");
    let params = "lsb.params/Parameters|DEFAULT_QUEUE={} & lsb.queues/Queue|QUEUE_NAME=q";
    check_rules(params, &[["E default-queue", "q nosuch", "q"]]);
    check_rules(&format!("{params};#INCLUDE \"more\""), &[["W default-queue", "nosuch", "q"]]);
}

#[test]
fn wrong_queue_syntax_is_rejected_with_the_right_form_even_when_pasted_on_one_line() {
    let sample = "Begin Queue;QUEUE_NAME = rush;PREEMPTION = HOST;RUN_LIMIT = 02:00;SLOT_LIMIT = 8;FAIRSHARE = Y;\
        PREEMPTABLE = Y;End Queue;Begin Fairshare;FAIRSHARE_GROUP /x;End Fairshare";
    let forms = ["PREEMPTIVE[", "RUNLIMIT = 02:00", "QJOB_LIMIT = 8", "USER_SHARES[[", "PREEMPTABLE[", "UserGroup"];
    for sample in [sample.to_string(), sample.replace(';', " ")] {
        let errors: Vec<_> = findings(&format!("lsb.queues|{sample}")).into_iter().filter(|f| f.is_error).collect();
        for language in [Language::En, Language::Zh] {
            let said: String = errors.iter().map(|finding| language.say(&finding.message)).collect();
            assert!(forms.iter().all(|form| said.contains(form)), "{said}");
        }
    }
}

#[test]
fn a_message_survives_a_move_and_differs_between_queues() {
    let queue = |name| format!("Begin Queue;QUEUE_NAME={name};FAIRSHARE=Y;End Queue");
    let before = findings(&format!("lsb.queues|{}", queue("a")));
    let after = findings(&format!("lsb.queues|{};{}", queue("b"), queue("a")));
    assert_eq!((before[0].line, after[1].line), (3, 7));
    assert!(before[0].message == after[1].message && before[0].message != after[0].message);
}

fn request(yaml: &str) -> Edit {
    serde_saphyr::from_str(&format!("{{ {yaml} }}")).unwrap()
}

/// Each case is an edit, and either `OLD => NEW` for a part of the sample, or `!` and why it is refused.
fn check_edits(kind: FileKind, sample: &str, cases: &[[&str; 2]]) {
    for ending in ["\n", "\r\n"] {
        let bytes = |sample: &str| text(sample).replace('\n', ending);
        for [yaml, outcome] in cases {
            let (old, new) = outcome.split_once(" => ").unwrap_or_default();
            let after = edit(kind, bytes(sample).as_bytes(), &request(yaml));
            let shown = after.map(|after| String::from_utf8(after).unwrap()).map_err(|why| key(&why).to_string());
            let wanted =
                outcome.strip_prefix('!').map_or(Ok(bytes(&sample.replacen(old, new, 1))), |why| Err(why.into()));
            assert_eq!(shown, wanted, "{yaml}");
            if let Ok(after) = shown {
                assert_eq!(edit(kind, after.as_bytes(), &request(yaml)), Ok(after.into_bytes()), "{yaml}");
            }
        }
    }
}

#[test]
fn rows_are_built_from_the_header_and_keep_their_alignment() {
    let sample = "Begin Host;HOST_NAME MXJ   r1m  # keys;a         4     ()   # old;End Host;\
        Begin HostGroup;GROUP_NAME\tGROUP_MEMBER;g (a  b \\;  c);#if time(8-18);day (a);#endif;x (a);x (b);y;End HostGroup";
    #[rustfmt::skip]
    check_edits(FileKind::Hosts, sample, &[
        ["section: Host, name: new, set: {MXJ: '0'}", "End Host => new       0     ();End Host"],
        ["section: host, name: A, set: {mxj: '16', r1m: 3/4}", "4     ()   # => 16    3/4  #"],
        ["section: Host, name: a, set: {MXJ: '4'}, unset: [pg]", ""],
        ["section: Host, name: a, unset: [MXJ]", "4     () => ()    ()"],
        ["section: Host, name: a, absent: true", "a         4     ()   # old; => "],
        ["section: Host, name: gone, unset: [MXJ]", ""],
        ["section: Host, name: a, set: {DISPATCH_WINDOW: 1-2 3-4}", "r1m  # keys;a         4     ()   # => r1m  DISPATCH_WINDOW  # keys;a         4     ()   (1-2 3-4) #"],
        ["section: HostGroup, name: h, add: {GROUP_MEMBER: a}", "End HostGroup => h               (a);End HostGroup"],
        ["section: HostGroup, name: g, add: {GROUP_MEMBER: b d}, remove: {GROUP_MEMBER: a}", "(a  b \\;  c) => (b \\;  c d)"],
        ["section: Host, name: a, set: {MJX: '1'}", "!unknown-column"],
        ["section: Host, name: a, set: {MXJ: 'a)(b'}", "!edit-bad-cell"],
        ["section: Host, name: a b", "!edit-bad-name"],
        ["section: Host, name: a, set: {HOST_NAME: b}", "!edit-rename"],
        ["section: Host, absent: true", "!edit-needs-name"],
        ["section: HostGroup, name: day, absent: true", "!edit-conditional"],
        ["section: HostGroup, name: x, add: {GROUP_MEMBER: c}", "!edit-twice"],
        ["section: HostGroup, name: y, add: {GROUP_MEMBER: c}", "!edit-bad-row"],
    ]);
}

#[test]
fn keys_and_sections_are_set_and_removed_by_name() {
    let sample = "#INCLUDE \"x\";Begin Queue;QUEUE_NAME = a;#if time(8-18);NICE = 1;#endif;\
        FAIRSHARE  = USER_SHARES[[u, 1]];PRIORITY   = 30   # why;USERS      = u v;End Queue;;Begin Queue;QUEUE_NAME=b;End Queue";
    #[rustfmt::skip]
    check_edits(FileKind::Queues, sample, &[
        ["section: Queue, name: a, set: {PRIORITY: '120'}", "30   # => 120  #"],
        ["section: Queue, name: a, set: {RUNLIMIT: '4:00'}", "u v => u v;RUNLIMIT   = 4:00"],
        ["section: Queue, name: b, set: {NICE: '1'}", "=b => =b;NICE=1"],
        ["section: Queue, name: a, unset: [priority, MIG]", "PRIORITY   = 30   # why; => "],
        ["section: Queue, name: a, add: {USERS: w u}, remove: {USERS: v}", "u v => u w"],
        ["section: Queue, name: a, add: {FAIRSHARE: '[u,1] [v,2]'}", "1]] => 1] [v,2]]"],
        ["section: Queue, name: A, set: {NICE: '5'}", "=b;End Queue => =b;End Queue;;Begin Queue;QUEUE_NAME = A;NICE       = 5;End Queue"],
        ["section: Queue, name: b, absent: true", ";;Begin Queue;QUEUE_NAME=b;End Queue => "],
        ["section: Queue, name: a, set: {NICE: '2'}", "!edit-conditional"],
        ["section: Queue, name: a, set: {DESCRIPTION: 'team #1'}", "!edit-bad-value"],
        ["section: Queue, name: a, set: {DESCRIPTION: \"a\\nEnd Queue\"}", "!edit-bad-value"],
        ["section: Queue, name: a, set: {MIG: '1'}, unset: [mig]", "!edit-contradiction"],
        ["section: Queue, name: a, remove: {USERS: u v}", "!edit-would-empty"],
        ["section: Queue, name: a, add: {HOSTS: h}", "!edit-would-narrow"],
        ["section: Queue, name: a, absent: true, unset: [MIG]", "!edit-absent-alone"],
        ["section: Fairshare", "!foreign-section"],
        ["name: a", "!edit-needs-section"],
    ]);
    check_edits(FileKind::Queues, "Begin Queue;QUEUE_NAME=a", &[["section: Queue, name: b", "!edit-broken"]]);
    let limits = "Begin Limit;USERS NAME SLOTS;u     one  4;End Limit";
    check_edits(FileKind::Resources, limits, &[["section: Limit, name: one, set: {SLOTS: '8'}", "4 => 8"]]);
}

#[test]
fn a_missing_table_is_made_in_a_valid_place() {
    let map = "Begin ResourceMap;RESOURCENAME  LOCATION;lic           (5@[all]);End ResourceMap";
    let add_map = "section: ResourceMap, name: lic, set: {LOCATION: '5@[all]'}";
    check_edits(FileKind::Cluster, HOSTS, &[[add_map, &format!("End Host => End Host;;{map}")]]);
    let host = "Begin => Begin Host;HOSTNAME  model  type  server  RESOURCES;h         !      !     ()      ();End Host;;Begin";
    check_edits(FileKind::Cluster, map, &[["section: Host, name: h, set: {model: '!', type: '!'}", host]]);
    let with_default = "# none => # none;;Begin Host;HOST_NAME  MXJ;h          0;default    ();End Host";
    check_edits(FileKind::Hosts, "# none", &[["section: Host, name: h, set: {MXJ: '0'}", with_default]]);
}

#[test]
fn lsf_conf_has_no_spaces_at_equals_and_quotes_its_lists() {
    #[rustfmt::skip]
    check_edits(FileKind::Conf, "ONE=a # c;LIST=\"a b\";BAD = 1", &[
        ["set: {NEW: x y, EMPTY: ''}", "= 1 => = 1;NEW=\"x y\";EMPTY="],
        ["set: {LIST: a b, ONE: a}", ""],
        ["set: {BAD: '1'}", "BAD = 1 => BAD=1"],
        ["add: {ONE: b}", "=a # => =\"a b\" #"],
        ["remove: {LIST: a}", "a b => b"],
        ["unset: [ONE]", "ONE=a # c; => "],
        ["set: {ONE: 'a\"b'}", "!edit-bad-quotes"],
        ["absent: true", "!edit-conf-sections"],
    ]);
    let after = edit(FileKind::Conf, b"\xef\xbb\xbfA=\"\xd6\xd0 b\" # \xce\xc4", &request("add: {A: c}"));
    assert_eq!(after.unwrap(), b"\xef\xbb\xbfA=\"\xd6\xd0 b c\" # \xce\xc4");
}

fn config() -> Config {
    Config { cases: 600, rng_seed: RngSeed::Fixed(20_270_102), failure_persistence: None, ..Config::default() }
}

/// A few bytes of any kind, with those that mean something to LSF made likely.
fn noise() -> impl Strategy<Value = Vec<u8>> {
    let marks = "( ) [ ] \" \\ # = , @ ~ - : \t \r \n \\\n 中 1 a all End rusage[ USER_SHARES[ \n#else\n";
    let marks: Vec<_> = marks.split(' ').chain([" "; 6]).map(|mark| mark.as_bytes().to_vec()).collect();
    vec(prop_oneof![9 => prop::sample::select(marks), 1 => vec(any::<u8>(), 1)], 0..4).prop_map(|parts| parts.concat())
}

/// A file with noise at each `%`, and an edit of it that owns only the lines which hold `own` in any case.
fn case() -> impl Strategy<Value = (FileKind, Vec<u8>, Edit)> {
    #[rustfmt::skip]
    let samples = vec![
        (FileKind::Conf, "%;A=1%;OWN=%a%;B=2%", "", "OWN"),
        (FileKind::Queues, "%;Begin Queue;QUEUE_NAME=q;RES_REQ=%;OWN =%a%;PREEMPTION=%;End Queue%", "section: Queue, name: q", "OWN"),
        (FileKind::Params, "Begin Parameters;A = 1%;#%;End Parameters", "section: Parameters", "OWN"),
        (FileKind::Users, "Begin UserGroup;GROUP_NAME GROUP_MEMBER #%;g (a%);own %(a%)%;End UserGroup", "section: UserGroup, name: own", "GROUP_MEMBER"),
        (FileKind::Cluster, "%;Begin ResourceMap;RESOURCENAME LOCATION;r (%1@[a%])%;End ResourceMap", "section: ResourceMap, name: own", "LOCATION"),
    ];
    let parts = (prop::sample::select(samples), vec(prop_oneof![Just(vec![]), noise()], 7), noise(), 0..5);
    parts.prop_map(|((kind, sample, target, key), noises, value, operation)| {
        let sample = sample.replace(';', "\n");
        let bytes = sample.split('%').zip(noises).flat_map(|(part, noise)| [part.as_bytes(), &noise].concat());
        let (mut edit, key, value) = (request(target), key.to_string(), String::from_utf8_lossy(&value).to_string());
        match operation {
            0 => edit.set.extend([(key, value)]),
            1 => edit.add.extend([(key, value + " z")]),
            2 => edit.remove.extend([(key, value + " a")]),
            3 if edit.name.as_deref() == Some("own") => edit.absent = true,
            _ => edit.unset.push(key),
        }
        (kind, bytes.collect(), edit)
    })
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_bytes_are_linted_and_come_back_unchanged(noises in vec(noise(), 0..40)) {
        let bytes = noises.concat();
        prop_assert_eq!(edit(FileKind::Conf, &bytes, &request("unset: [OWN]")), Ok(bytes.clone()));
        lint(&[FileKind::Conf, FileKind::Queues].map(|kind| File { path: "f", kind, bytes: &bytes }));
    }

    #[test]
    fn a_second_edit_changes_nothing((kind, bytes, request) in case()) {
        lint(&[File { path: "f", kind, bytes: &bytes }]);
        if let Ok(once) = edit(kind, &bytes, &request) {
            prop_assert_eq!(edit(kind, &once, &request), Ok(once.clone()), "{:?}", String::from_utf8_lossy(&bytes));
        }
    }

    #[test]
    fn an_edit_changes_only_its_own_lines((kind, bytes, request) in case()) {
        // A continued line is its first line's.
        let others = |bytes: &[u8]| {
            let (mut kept, mut is_continued) = (Vec::new(), false);
            for line in lines::split(bytes).into_iter().map(<[u8]>::trim_ascii_end) {
                let is_own = is_continued || String::from_utf8_lossy(line).to_lowercase().contains("own");
                is_continued = is_own && line.ends_with(b"\\") && !line.contains(&b'#');
                kept.extend((!is_own && !line.is_empty()).then(|| line.to_vec()));
            }
            kept
        };
        let is_sound = lint(&[File { path: "f", kind, bytes: &bytes }]).iter().all(|finding| !finding.is_error);
        if let (Ok(after), true) = (edit(kind, &bytes, &request), is_sound) {
            let (before, after) = (others(&bytes), others(&after));
            // Noise can hide the section, and then a new one follows.
            prop_assert!(after.starts_with(&before), "{:?}", String::from_utf8_lossy(&bytes));
        }
    }
}
