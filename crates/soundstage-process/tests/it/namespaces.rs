//! What only namespace mode gives.

use std::net::TcpListener;

use libtest_mimic::Trial;
use nix::unistd::{Gid, Uid};
use soundstage_process::{Exit, Isolation, free_port};

use crate::suite::trials;
use crate::support::Stage;

/// Ends a script unless loopback is its only way anywhere, so that no test can send a packet out.
const ONLY_LOOPBACK: &str = r#"[ -z "$(grep -v ^Iface /proc/net/route)" ]"#;

pub(crate) fn all() -> Vec<Trial> {
    let mode = Isolation::Namespace;
    trials![in mode:
        the_worker_keeps_its_user_and_sees_only_its_case,
        listed_hosts_reach_port_443,
        only_listed_names_resolve,
        the_machines_own_services_are_out_of_reach,
        mounts_stay_inside,
        a_private_tmp_hides_all_but_what_is_kept,
        a_refused_step_is_named,
    ]
}

async fn says(stage: &Stage, role: &str, script: &str) -> String {
    let (exit, said) = stage.outcome(role, &format!("{ONLY_LOOPBACK}\n{script}")).await;
    assert_eq!(exit, Exit::Code(0), "{said}");
    said
}

async fn the_worker_keeps_its_user_and_sees_only_its_case(stage: Stage) {
    let said =
        says(&stage, "case", "id -u; id -g; echo $PPID; cd /proc; set [0-9]*; echo $#").await;
    assert_eq!(said, format!("{}\n{}\n2\n3\n", Uid::effective(), Gid::effective()));
}

async fn listed_hosts_reach_port_443(stage: Stage) {
    let script =
        "for host in api.github.test localhost $HOSTNAME; do cat </dev/tcp/$host/443; done";
    assert_eq!(says(&stage, "case", script).await, "hello\nhello\nhello\n");
}

async fn only_listed_names_resolve(stage: Stage) {
    // `ahostsv4` asks as clients do that want IPv4 on a configured interface.
    let script = "getent ahostsv4 api.github.test; ! getent hosts other.test";
    assert!(says(&stage, "case", script).await.starts_with("127.0.0.1 "));
}

async fn the_machines_own_services_are_out_of_reach(stage: Stage) {
    let port = free_port().unwrap();
    let _service = TcpListener::bind(("127.0.0.1", port.number())).unwrap();
    let script = format!("! (: </dev/tcp/127.0.0.1/{}) 2>/dev/null", port.number());
    says(&stage, "case", &script).await;
    let (exit, _) = Stage::new(Isolation::Proxy).outcome("case", &script).await;
    assert_eq!(exit, Exit::Code(1), "proxy mode shares the machine's network");
}

async fn mounts_stay_inside(stage: Stage) {
    let _sandbox = stage.sandbox("case", "grep -q api.github.test /etc/hosts; touch ready; cat");
    crate::support::until(|| stage.path("ready").exists()).await;
    assert!(!std::fs::read_to_string("/etc/hosts").unwrap().contains("api.github.test"));
}

async fn a_private_tmp_hides_all_but_what_is_kept(stage: Stage) {
    let outside = tempfile::NamedTempFile::new_in("/tmp").unwrap();
    let (path, name) = (outside.path().display(), outside.path().file_name().unwrap());
    let script = format!(r#"[ ! -e {path} ]; echo inside >{path}; echo kept >"$(pwd -P)/seen""#);
    says(&stage, "private-tmp", &script).await;
    assert_eq!(std::fs::read_to_string(&outside).unwrap(), "");
    assert_eq!(stage.read(&format!("tmp/{}", name.display())), "inside\n");
    assert_eq!(stage.read("seen"), "kept\n");
}

async fn a_refused_step_is_named(stage: Stage) {
    std::fs::create_dir(stage.path("hosts")).unwrap();
    let (exit, said) = stage.outcome("case", "echo ran").await;
    let hosts = stage.path("hosts");
    assert_eq!(said, format!("cannot write {}: Is a directory (os error 21)\n", hosts.display()));
    assert_eq!(exit, Exit::Code(3));
}
