//! What each side holds, and that the user's repository stays as it is.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use soundstage_gate::Verdict::{NotFixed, Proven};
use soundstage_gate::{Settings, changed_files, compare};

use crate::support::{BUG, FIX, HARNESS, NEW_TEST, OLD_TEST, Repo, TAP, gate};

fn contents(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(root).into_iter().flatten();
    entries.map(|it| (it.path().to_owned(), fs::read(it.path()).unwrap_or_default())).collect()
}

fn refusal(settings: &Settings) -> String {
    compare(settings, &mut |_| {}).expect_err("a refusal").to_string()
}

#[test]
fn the_head_is_all_uncommitted_work_and_the_repository_is_only_read() {
    let repo = Repo::buggy(&[(".gitignore", "secret\n"), ("gone", "")]);
    repo.write(&[("gone", "stashed")]).git(&["stash"]);
    repo.git(&["tag", "--annotate", "--message", "One", "v1"]);
    repo.git(&["config", "core.splitIndex", "true"]);
    repo.write(&[("staged", "1")]).git(&["add", "staged"]);
    repo.write(&[FIX, NEW_TEST, ("secret", "")]).remove("gone");
    let sees = "is files \"$(ls -d gone secret staged 2>/dev/null)\" staged\n\
        is described $(git describe --abbrev=0) v1\ngit tag -f made >&2; git add --all; git stash >&2\n";
    repo.write(&[("tests/sees.sh", sees)]);
    #[cfg(unix)]
    for hook in ["post-index-change", "post-checkout", "reference-transaction"] {
        let hook = format!(".git/hooks/{hook}");
        repo.write(&[(&hook, &format!("#!/bin/sh\ntouch '{}/hooked'\n", repo.root().display()))]);
        make_executable(&repo.root().join(hook));
    }
    let before = contents(repo.root());
    assert_eq!(repo.gate(TAP, Proven).head, None);
    assert_eq!(contents(repo.root()), before);
}

#[test]
fn a_hooks_variables_do_not_lead_to_the_users_repository() {
    const INNER: &str =
        "checkouts::the_head_is_all_uncommitted_work_and_the_repository_is_only_read";
    let hooked = Repo::buggy(&[]);
    let before = contents(hooked.root());
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", INNER])
        .env("GIT_DIR", hooked.root().join(".git"))
        .env("GIT_INDEX_FILE", hooked.root().join(".git/index"))
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(said.contains("1 passed"), "{said}");
    assert_eq!(contents(hooked.root()), before);
}

#[test]
fn the_base_is_the_merge_base_and_a_named_head_leaves_out_later_work() {
    let repo = Repo::buggy(&[]);
    let fork = repo.git(&["rev-parse", "HEAD"]);
    repo.write(&[FIX, NEW_TEST]).commit().git(&["checkout", "--quiet", "main"]);
    repo.write(&[FIX]).commit().git(&["checkout", "--quiet", "fix"]);
    repo.write(&[BUG]).gate(TAP, NotFixed);
    let found = gate(&Settings { head: Some("fix".to_owned()), ..repo.settings(TAP) }, Proven);
    assert_eq!((found.base, found.head), (fork, Some(repo.git(&["rev-parse", "fix"]))));
}

#[cfg(unix)]
fn make_executable(path: &Path) {
    let mode = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    fs::set_permissions(path, mode).expect("the file's mode");
}

#[cfg(target_os = "linux")]
#[test]
fn the_overlay_keeps_links_modes_renames_and_odd_names() {
    use std::os::unix::ffi::OsStrExt;

    let repo = Repo::buggy(&[("tests/data", "a file, at first"), ("tests/was", "moved")]);
    repo.git(&["mv", "tests/was", "tests/is"]);
    let test = "is adds_two $(tests/tool) 3\nis same \"$(cat tests/link tests/data/*)\" movedxy\n\
        is moved \"$(ls tests/was 2>/dev/null)\" ''\n";
    repo.remove("tests/data").write(&[
        FIX,
        ("tests/new.sh", test),
        ("tests/tool", "#!/bin/sh\n. ./product.sh; add 1 2\n"),
        ("tests/data/-a \"b\"\t\né*", "x"),
    ]);
    let not_utf8 = std::ffi::OsStr::from_bytes(b"tests/data/z\xff");
    fs::write(repo.root().join(not_utf8), "y").unwrap();
    make_executable(&repo.root().join("tests/tool"));
    std::os::unix::fs::symlink("is", repo.root().join("tests/link")).unwrap();
    let found = repo.gate(TAP, Proven);
    assert_eq!(found.outcome.tests.iter().filter(|test| test.base_red.is_some()).count(), 1);
}

#[test]
fn a_project_in_a_folder_of_fixtures_is_sorted_from_where_the_user_stands() {
    let inner = |repo: &Repo, files: &[(&str, &str)]| {
        for (path, text) in files {
            repo.write(&[(&format!("fixtures/app/{path}"), text)]);
        }
    };
    let repo = Repo::new(&[]);
    inner(&repo, &[HARNESS, BUG, OLD_TEST]);
    repo.commit();
    inner(&repo, &[FIX, NEW_TEST]);
    let folder = repo.root().join("fixtures/app");
    gate(&Settings { folder, base: "HEAD".to_owned(), ..repo.settings(TAP) }, Proven);
}

#[test]
fn a_fix_may_lie_uncommitted_in_a_submodule() {
    let library = Repo::new(&[BUG]);
    let repo = Repo::buggy(&[("product.sh", ". ./lib/product.sh\n")]);
    let source = library.root().to_str().unwrap();
    repo.git(&["-c", "protocol.file.allow=always", "submodule", "add", source, "lib"]);
    repo.commit().write(&[("lib/product.sh", FIX.1), NEW_TEST]);
    let before = contents(repo.root());
    gate(&Settings { base: "HEAD".to_owned(), ..repo.settings(TAP) }, Proven);
    assert_eq!(contents(repo.root()), before);
}

#[test]
fn works_in_a_linked_worktree_and_in_a_sparse_partial_clone() {
    let repo = Repo::buggy(&[]);
    repo.write(&[FIX]).commit().git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", repo.root().display());
    repo.git(&["worktree", "add", "--quiet", "--detach", "../linked"]);
    repo.git(&["clone", "--quiet", "--filter=blob:none", "--sparse", &url, "../sparse"]);
    for folder in [repo.beside("linked"), repo.beside("sparse")] {
        fs::create_dir_all(folder.join("tests")).unwrap();
        fs::write(folder.join(NEW_TEST.0), NEW_TEST.1).unwrap();
        let before = contents(&folder);
        gate(&Settings { folder: folder.clone(), ..repo.settings(TAP) }, Proven);
        assert_eq!(contents(&folder), before);
    }
}

#[test]
fn a_shallow_clone_is_given_the_command_that_mends_it() {
    let repo = Repo::buggy(&[]);
    repo.write(&[FIX, NEW_TEST]).commit();
    let url = format!("file://{}", repo.root().display());
    for (name, branches) in [("one", "--single-branch"), ("all", "--no-single-branch")] {
        repo.git(&["clone", "--quiet", "--depth=1", branches, &url, &format!("../{name}")]);
        let settings = Settings { folder: repo.beside(name), ..repo.settings(TAP) };
        let said = refusal(&settings);
        let command = said.split('`').find(|part| part.starts_with("git fetch")).expect(&said);
        let mend = Command::new("sh").args(["-c", command]).current_dir(&settings.folder).output();
        assert!(mend.unwrap().status.success());
        gate(&settings, Proven);
    }
}

#[test]
fn bad_input_is_refused_with_its_reason() {
    let repo = Repo::buggy(&[]);
    repo.write(&[FIX]);
    let usual = || repo.settings(TAP);
    for base in ["nope", "--all", "-h", "^main", "main..fix", ""] {
        let said = refusal(&Settings { base: base.to_owned(), ..usual() });
        assert!(said.contains("is not a commit"), "{said}");
    }
    assert!(refusal(&Settings { folder: repo.beside(""), ..usual() }).contains("git checkout"));
    assert!(refusal(&Settings { tests: vec!["[".to_owned()], ..usual() }).contains("--tests"));
    assert!(refusal(&Settings { runner: Some("jets".to_owned()), ..usual() }).contains("`jest`"));
    assert!(refusal(&repo.settings(&[])).contains("after `--`"));
    repo.git(&["checkout", "--quiet", "--orphan", "apart"]);
    assert!(refusal(&usual()).contains("no commit yet"));
    repo.commit();
    assert!(refusal(&usual()).contains("no commit in common"));
}

#[test]
fn changed_files_are_those_added_or_edited() {
    let repo = Repo::buggy(&[("plans/a.yaml", "a")]);
    repo.remove("plans/a.yaml").remove(OLD_TEST.0).write(&[FIX, NEW_TEST, ("old/a.yaml", "a")]);
    assert_eq!(changed_files(repo.root(), "main", None).unwrap(), [FIX.0, NEW_TEST.0]);
}
