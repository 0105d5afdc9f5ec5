//! The real jest, vitest and node:test. Their tests read alike, so each story is told with all three.

use std::path::Path;

use soundstage_gate::{Comparison, RedKind, Seen, Verdict};

use crate::support::{Repo, finding, gate, says};

#[derive(Clone, Copy, PartialEq)]
enum Tool {
    Jest,
    Vitest,
    Node,
}

const BUG: &str = "
const add = (a, b) => a - b;
const first = (list) => list.head.value;
const each = (list) => list.map(String);
const open = async () => { await null; throw new Error('closed'); };
const fixed = false;
EXPORT { add, first, each, open, fixed };";
const FIX: &str = "
const add = (a, b) => a + b;
const first = (list) => list.head?.value;
const each = (list) => [list].flat().map(String);
const open = async () => {};
const fixed = true;
const added = () => { throw new RangeError('too big'); };
EXPORT { add, first, each, open, fixed, added };";
const OLD: &str = "test('keeps zero', () => same(lib.add(1, 0), 1));";
const NEW: &str = "test('adds', () => same(lib.add(1, 2), 3));";

impl Tool {
    /// A project with a bug, whose `test` script is `script`.
    fn project(self, script: &str) -> Repo {
        let kind = if self == Self::Jest { "commonjs" } else { "module" };
        let manifest = format!(r#"{{"type": "{kind}", "scripts": {{"test": "{script}"}}}}"#);
        let repo = Repo::new(&[
            ("package.json", &manifest),
            (".gitignore", "node_modules\n"),
            ("lib.js", &self.product(BUG)),
            ("old.test.js", &self.tests(OLD)),
        ]);
        if self != Self::Node {
            let installed =
                Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.tools/npm/node_modules");
            let installed = installed.canonicalize().expect("scripts/install-tools npm has run");
            std::os::unix::fs::symlink(installed, repo.root().join("node_modules"))
                .expect("a link");
        }
        repo
    }

    /// The same, with the fix and `tests` as the change.
    fn change(self, tests: &[(&str, &str)]) -> Repo {
        let repo = self.project(self.script());
        repo.write(&[("lib.js", &self.product(FIX))]);
        for (path, body) in tests {
            repo.write(&[(path, &self.tests(body))]);
        }
        repo
    }

    /// Each would stop at the first failure, or write snapshots, if it were let.
    fn script(self) -> &'static str {
        match self {
            Self::Jest => "jest --bail -i",
            Self::Vitest => "vitest --bail=1 --pool=threads -u",
            Self::Node => "node --test --test-reporter=dot",
        }
    }

    /// The script without npm, which takes as long to start as the tests do to run.
    fn run(self) -> Vec<&'static str> {
        match self {
            Self::Jest => vec!["node_modules/.bin/jest", "--bail", "-i"],
            Self::Vitest => vec!["node_modules/.bin/vitest", "--bail=1", "--pool=threads", "-u"],
            Self::Node => vec!["node", "--test"],
        }
    }

    fn product(self, text: &str) -> String {
        text.replace("EXPORT", if self == Self::Jest { "module.exports =" } else { "export" })
    }

    fn tests(self, body: &str) -> String {
        let head = match self {
            Self::Jest => {
                "const lib = require('./lib.js'), assert = require('node:assert');
                const load = (path) => require(path);"
            }
            Self::Vitest => {
                "import { test, describe, expect, beforeEach, beforeAll } from 'vitest';
                import * as lib from './lib.js'; import assert from 'node:assert';
                const load = (path) => import(path);"
            }
            Self::Node => {
                "import { test, describe, beforeEach, before as beforeAll } from 'node:test';
                import * as lib from './lib.js'; import assert from 'node:assert';
                const load = (path) => import(path);"
            }
        };
        let checks = match self {
            Self::Node => "const same = assert.strictEqual, throws = assert.throws;",
            _ => {
                "const same = (a, b) => expect(a).toBe(b), throws = (f, e) => expect(f).toThrow(e);"
            }
        };
        format!("{head}\n{checks}\n{body}\n")
    }
}

#[track_caller]
fn assert_reds(comparison: &Comparison, expected: &[(&str, RedKind)]) {
    let named = |id| {
        let exact = comparison.outcome.tests.iter().find(|test| test.id == id);
        exact.unwrap_or_else(|| finding(comparison, id))
    };
    let wrong: Vec<_> = expected
        .iter()
        .map(|&(id, kind)| (named(id), kind))
        .filter(|(test, kind)| test.base_red.as_ref().map(|red| red.kind) != Some(*kind))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn proves_a_fix(tool: Tool) {
    let repo = tool.change(&[("new.test.js", &format!("describe('sums', () => {{ {NEW} }});"))]);
    let comparison = repo.gate(&[], Verdict::Proven);
    assert_eq!(comparison.command, ["npm", "test"]);
    let proof = finding(&comparison, "adds");
    assert_eq!(proof.id, "new.test.js > sums > adds");
    assert_eq!(proof.file.as_deref(), Some("new.test.js"));
    assert_eq!(finding(&comparison, "keeps zero").base, Seen::Pass);
}

fn sees_a_test_that_proves_nothing(tool: Tool) {
    let repo = tool.change(&[("new.test.js", "test('weak', () => same(lib.add(2, 0), 2));")]);
    repo.gate(&tool.run(), Verdict::NotReproduced);
}

fn sees_a_fix_that_is_none(tool: Tool) {
    let repo = tool.change(&[("new.test.js", NEW)]);
    repo.write(&[("lib.js", &tool.product(&FIX.replace("a + b", "a * b")))]);
    let comparison = repo.gate(&tool.run(), Verdict::NotFixed);
    assert_eq!(finding(&comparison, "adds").head, Seen::Fail);
    assert_eq!(finding(&comparison, "keeps zero").head, Seen::Fail);
}

fn tells_the_kinds_of_red(tool: Tool) {
    let slow = "() => new Promise((done) => setTimeout(done, lib.fixed ? 0 : 3000))";
    let limit = "lib.fixed ? 60000 : 1";
    let mut body = format!(
        "{NEW}
        test('by assert', () => assert.deepStrictEqual([lib.add(1, 2)], [3]));
        test('crashes', () => {{ lib.first({{}}); }});
        test('crashes later', () => lib.open());
        test('product miscalls', () => {{ lib.each(1); }});
        test('calls the new', () => {{ try {{ lib.added(); }} catch (e) {{ if (!lib.fixed) throw e; }} }});
        test('wants its message', () => throws(() => lib.added(), /too big/));
        test('wants its class', () => throws(() => lib.added(), RangeError));
        test('loads the new', async () => {{ await load('./extra.js'); }});
        test('slips', () => {{ (lib.fixed ? [] : null).length; }});
        test('throws text', () => {{ if (!lib.fixed) throw 'text'; }});
        describe('each', () => {{ beforeEach(() => lib.open()); test('after a hook', () => same(lib.fixed, true)); }});
        test.skip('skipped', () => {{}});"
    );
    body += &match tool {
        Tool::Node => format!("test('hangs', {{ timeout: {limit} }}, {slow});"),
        _ => format!("test('hangs', {slow}, {limit});"),
    };
    let repo = tool.change(&[
        ("kinds.test.js", &body),
        (
            "all.test.js",
            "describe('all', () => { beforeAll(() => lib.open()); test('late', () => {}); });",
        ),
        (
            "symbol.test.js",
            "try { lib.added(); } catch (e) { if (!lib.fixed) throw e; } test('loaded', () => {});",
        ),
        (
            "import.test.js",
            &format!(
                "{} load('./extra.js'); test('imported', () => {{}});",
                if tool == Tool::Jest { "" } else { "await" }
            ),
        ),
    ]);
    repo.write(&[("extra.js", "")]);
    let comparison = repo.gate(&tool.run(), Verdict::Inconclusive);
    assert_reds(
        &comparison,
        &[
            ("adds", RedKind::Assertion),
            ("by assert", RedKind::Assertion),
            ("crashes", RedKind::Exception),
            ("crashes later", RedKind::Exception),
            ("product miscalls", RedKind::Exception),
            ("calls the new", RedKind::Symbol),
            ("wants its message", RedKind::Symbol),
            ("wants its class", RedKind::Symbol),
            ("loads the new", RedKind::Import),
            ("slips", RedKind::TestError),
            ("throws text", RedKind::TestError),
            ("after a hook", RedKind::Setup),
            ("hangs", RedKind::Timeout),
            ("all.test.js", RedKind::Setup),
            ("symbol.test.js", RedKind::Symbol),
            ("import.test.js", RedKind::Import),
        ],
    );
    for test in &comparison.outcome.tests {
        let expected = if test.id.ends_with("skipped") { Seen::Skip } else { Seen::Pass };
        assert_eq!(test.head, expected, "{test:#?}");
    }
}

/// Each file would be a proof, if its trap were missed.
fn distrusts_a_green_head(tool: Tool) {
    let retried = "let tries = 0; const again = () => same(lib.fixed && ++tries > 1, true);";
    let files = match tool {
        Tool::Jest => [
            format!("jest.retryTimes(1); {retried} test('retried', again);"),
            "test.failing('marked', () => same(lib.fixed, false));".to_owned(),
        ],
        _ => [
            format!("{retried} test('retried', {{ retry: 1 }}, again);"),
            "test.fails('marked', () => same(lib.fixed, false));".to_owned(),
        ],
    };
    let repo = tool.change(&[
        ("retry.test.js", &files[0]),
        ("marked.test.js", &files[1]),
        (
            "only.test.js",
            &format!("{} test('hidden', () => same(1, 2));", NEW.replace("test", "test.only")),
        ),
        ("snapshot.test.js", "test('unwritten', () => expect(lib.add(1, 2)).toMatchSnapshot());"),
    ]);
    let comparison =
        soundstage_gate::compare(&repo.settings(&tool.run()), &mut |_| {}).expect("a comparison");
    assert_ne!(comparison.outcome.verdict, Verdict::Proven);
    assert_eq!(finding(&comparison, "retried").head, Seen::Flaky);
    assert_eq!(finding(&comparison, "> marked").head, Seen::Skip);
    assert_eq!(finding(&comparison, "unwritten").head, Seen::Fail);
    let only = comparison.outcome.tests.iter().find(|test| test.id == "only.test.js");
    let red = only.and_then(|only| only.head_red.as_ref());
    assert!(red.is_some_and(|red| red.message.contains("`.only`")), "{comparison:#?}");
}

fn sees_an_exit_part_way(tool: Tool) {
    let repo = tool.change(&[(
        "new.test.js",
        &format!(
            "{NEW} test('exits', async () => {{
        await new Promise((done) => setTimeout(done, 50)); if (lib.fixed) process.exit(0); }});"
        ),
    )]);
    // vitest turns the exit into the test's failure.
    let verdict = if tool == Tool::Vitest { Verdict::NotFixed } else { Verdict::Inconclusive };
    let comparison = repo.gate(&tool.run(), verdict);
    says(&comparison, if tool == Tool::Vitest { "process.exit" } else { "part-way" });
}

fn sees_that_nothing_ran(tool: Tool) {
    let command: &[&str] = match tool {
        Tool::Jest => &["npx", "jest", "--passWithNoTests", "nothing"],
        Tool::Vitest => &["npx", "vitest", "run", "--passWithNoTests", "nothing"],
        Tool::Node => &["node", "--test", "lib.js"],
    };
    says(&tool.change(&[("new.test.js", NEW)]).gate(command, Verdict::Inconclusive), "No test ran");
}

macro_rules! stories {
    ($module:ident, $tool:expr $(, $more:ident)*) => {
        stories!(@all $module, $tool, proves_a_fix, sees_a_test_that_proves_nothing, sees_a_fix_that_is_none,
            tells_the_kinds_of_red, sees_an_exit_part_way, sees_that_nothing_ran $(, $more)*);
    };
    (@all $module:ident, $tool:expr, $($story:ident),*) => {
        mod $module {
            $(#[test]
            fn $story() {
                super::$story($tool);
            })*
        }
    };
}

stories!(jest, super::Tool::Jest, distrusts_a_green_head);
stories!(vitest, super::Tool::Vitest, distrusts_a_green_head);
stories!(node, super::Tool::Node);

#[test]
fn a_missing_export_counts_only_when_accepted() {
    let repo = Tool::Node
        .change(&[("new.test.js", "import { added } from './lib.js'; test('has it', () => {});")]);
    let mut settings = repo.settings(&["node", "--test", "new.test.js"]);
    says(&gate(&settings, Verdict::Inconclusive), "--accept missing-symbol");
    settings = repo.settings(&["node", "--test", "new.test.js"]);
    settings.accept.missing_symbol = true;
    gate(&settings, Verdict::Proven);
}

#[test]
fn a_program_that_a_test_starts_may_exit() {
    let starts = "import { execFileSync } from 'node:child_process';
        test('outer', (t) => t.test('inner', () => {
            execFileSync(process.execPath, ['-e', 'process.exit(0)']); same(lib.add(1, 2), 3); }));";
    let comparison =
        Tool::Node.change(&[("new.test.js", starts)]).gate(&["node", "--test"], Verdict::Proven);
    assert_reds(
        &comparison,
        &[("outer", RedKind::Assertion), ("outer > inner", RedKind::Assertion)],
    );
}

#[test]
fn node_behind_a_shell_script_is_read_as_tap() {
    let repo = Tool::Node.change(&[("new.test.js", "test('crashes', () => { lib.first({}); });")]);
    let comparison =
        repo.gate(&["sh", "-c", "node --test --test-reporter=tap | cat"], Verdict::Proven);
    assert_eq!(comparison.runner, "TAP");
    assert_reds(&comparison, &[("crashes", RedKind::Exception)]);
}

#[test]
fn a_runner_that_is_not_installed_asks_for_a_set_up() {
    let repo = Tool::Node.project("jest");
    repo.write(&[("lib.js", ""), ("new.test.js", "")]);
    says(&repo.gate(&[], Verdict::Inconclusive), "--setup");
}

#[test]
fn a_workspace_link_to_the_users_checkout_is_refused() {
    let repo = Tool::Node.change(&[("new.test.js", NEW)]);
    let mut settings = repo.settings(&[]);
    settings.setup =
        Some(format!("mkdir node_modules && ln -s '{}' node_modules/own", repo.root().display()));
    says(&gate(&settings, Verdict::Inconclusive), "node_modules links to");
}
