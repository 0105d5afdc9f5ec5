use super::world;

#[test]
fn create_list_edit_and_delete() {
    let github = world::start();
    let gh = github.shell("octocat");
    gh.write("a.txt", "needle\n");
    gh.write("b.md", "# Bee\n");
    let url = gh.sh("gh gist create a.txt b.md -d Letters").ok();
    assert!(url.starts_with("https://gist.github.com/octocat/"), "{url}");
    gh.stdin("piped").sh("gh gist create --public -f c.txt -").ok();
    let gh = gh.with("GIST", &url);

    let list = |flags: &str| gh.sh(&format!("gh gist list {flags} | cut -f2-4")).ok();
    assert_eq!(list(""), "c.txt\t1 file\tpublic\nLetters\t2 files\tsecret");
    assert_eq!(list("--public"), "c.txt\t1 file\tpublic");
    assert_eq!(list("--secret"), list("--filter 'b\\.md'"));
    gh.sh("gh gist list --filter needle --include-content").says(&["a.txt", "needle"]);
    gh.terminal().sh("gh gist list").says(&["VISIBILITY", "Letters"]);
    gh.terminal().sh("gh gist view $GIST").says(&["Letters", "needle", "Bee"]);

    gh.write("d.txt", "dee\n");
    gh.sh("gh gist edit $GIST -a d.txt -d Changed && gh gist edit $GIST -r b.md").ok();
    gh.sh("gh gist edit $GIST -f a.txt b.md && gh gist rename $GIST a.txt z.txt").ok();
    assert!(gh.sh("gh gist view $GIST --files").ok().ends_with("d.txt\nz.txt"));
    assert_eq!(gh.sh("gh gist view $GIST -r -f z.txt").ok(), "# Bee");
    assert_eq!(list("--secret"), "Changed\t2 files\tsecret");
    gh.sh("gh gist delete $GIST --yes").ok();
    assert_eq!(list("--secret"), "");
    assert!(github.server.unimplemented().is_empty());
}

#[test]
fn only_the_owner_pushes_and_never_a_folder() {
    let github = world::start();
    let url = github.shell("octocat").stdin("one\n").sh("gh gist create -f a.txt -").ok();
    let name = url.rsplit('/').next().unwrap();
    let push = "cd gist && echo two > a.txt && git commit -qam Two && git push -q";
    let mallory = github.shell("mallory");
    mallory.sh(&format!("gh gist clone {url} gist && {push}")).fails("denied to mallory");
    let gh = github.shell("octocat");
    gh.sh(&format!("gh gist clone {name} gist && {push}")).ok();
    assert_eq!(github.get(&format!("/gists/{name}")).ok()["files"]["a.txt"]["content"], "two\n");
    gh.sh("cd gist && mkdir d && echo x > d/x && git add d && git commit -qm Folder && git push")
        .fails("Gist does not support directories");
}
