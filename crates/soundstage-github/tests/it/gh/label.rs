use super::world;

#[test]
fn create_and_list() {
    let github = world::start();
    let gh = github.shell("octocat").with("GH_REPO", "acme/app");
    gh.sh("gh label create aaa --color ff0000 --description 'Needs triage'").ok();
    gh.sh("gh label create aaa").fails("already exists");
    assert_eq!(github.get("/repos/acme/app/labels/aaa").ok()["color"], "ff0000");

    assert_eq!(gh.sh("gh label list --search triage").ok(), "aaa\tNeeds triage\t#ff0000");
    assert_eq!(gh.sh("gh label list --sort name --json name --jq '.[0].name'").ok(), "aaa");
    assert_eq!(gh.sh("gh label list --json name --jq '.[-1].name'").ok(), "aaa");
    gh.terminal().sh("gh label list").says(&["labels in acme/app", "bug", "Needs triage"]);
    let all = "color,createdAt,description,id,isDefault,name,updatedAt,url";
    let labels = gh.sh(&format!("gh label list --search aaa --json {all}")).json();
    assert_eq!(labels[0]["url"], "https://github.com/acme/app/labels/aaa");
}
