//! The documentation is true. `docs/documentation.md` says what is done with each block of a page.

mod links;
mod page;
mod play;
mod readme;
mod review;
mod rust_guide;

use self::page::Page;
use crate::support::{Project, repository};

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

#[test]
fn every_block_is_accounted_for() {
    let pages = Page::all();
    assert_none(&pages.iter().flat_map(review::faults).collect::<Vec<_>>());
}

#[test]
fn every_link_leads_somewhere() {
    let mut pages = Page::all();
    pages.push(Page::read(&repository().join("ARCHITECTURE.md")));
    assert_none(&pages.iter().flat_map(links::broken).collect::<Vec<_>>());
}

#[test]
fn the_pages_that_are_not_run_whole_are_listed() {
    let pages = Page::all();
    let list = Page::read(&repository().join("docs/documentation.md"));
    let listed: Vec<_> = list.links.iter().filter_map(|link| links::file(&list, link)).collect();
    let unlisted = pages.iter().filter(|page| page.has_unrun() && !listed.contains(&page.path()));
    let fault = |page: &Page| format!("docs/documentation.md does not list {}", page.name);
    assert_none(&unlisted.map(fault).collect::<Vec<_>>());
}

#[test]
fn every_page_plays() {
    let only = std::env::var("DOCS_PAGE").unwrap_or_default();
    let project = Project::new();
    for page in Page::all().iter().filter(|page| page.name.contains(&only)) {
        play::write_scenario(&project, page);
    }
    let ran = play::run(&project, &["--fail-on-skip"]).exits(0);
    println!("{}", ran.stdout);
}

#[test]
fn a_careless_page_is_refused() {
    for (markdown, fault) in [
        ("```python\nprint(1)\n```", "a.md:1: nothing tests"),
        ("    soundstage run", "nothing tests"),
        ("<!-- test: maybe -->\n```sh\ntrue\n```", "unknown mark"),
        ("<!-- test: printed -->\n\nProse.\n\n```text\nx\n```", "not before a block"),
        ("```json\n{\n```", "is not JSON"),
        ("<!-- test: file a.py -->\n```python\n1\n```", "no other block uses"),
        ("<!-- test: quotes Cargo.toml -->\n```toml\n[nothing]\n```", "is not in"),
        ("<!-- test: covered Cargo.toml gone -->\n```sh\ntrue\n```", "has no test"),
        ("<!-- test: not run, it is far -->\n```sh\nA=1 soundstage run --fast\n```", "--fast"),
        ("<!-- test: not run, it is far -->\n```sh\nsoundstage run --model big\n```", "big"),
        ("Use `soundstage walk`.", "walk"),
        ("[a](missing.md)", "missing.md"),
        ("[a](README.md#missing)", "#missing"),
    ] {
        let page = Page::parse("a.md", markdown);
        let faults = [review::faults(&page), links::broken(&page)].concat();
        assert!(matches!(&faults[..], [one] if one.contains(fault)), "{markdown}: {faults:?}");
    }
}

#[test]
fn a_page_that_is_wrong_fails_at_its_line() {
    for (markdown, reason) in [
        ("Prose.\n\n```sh\ntrue\nfalse\n```", "a.md:5"),
        ("```yaml\nsteps: [run: 'false']\n```", "line-1.scenario.yaml"),
        ("```sh\necho 1\n```\n<!-- test: printed -->\n```text\n2\n```", "to contain"),
        ("<!-- test: file .github/workflows/a.yml -->\n```yaml\non: push\n```", "jobs"),
    ] {
        let project = Project::new();
        play::write_scenario(&project, &Page::parse("a.md", markdown));
        let ran = play::run(&project, &[]).exits(1);
        assert!(ran.stdout.contains(reason), "{}", ran.stdout);
    }
}
