//! Finding the two commits that the gate compares.

use soundstage_core::problem::Problem;

use super::repository::{Oid, Repository};

/// A shallow clone often has one branch only, so more depth alone would not bring the base.
const UNSHALLOW: &str = "git fetch --unshallow origin \"+refs/heads/*:refs/remotes/origin/*\"";

/// The two ends of a change.
#[derive(Debug)]
pub(crate) struct Span {
    /// The merge base.
    pub(crate) base: Oid,
    /// For the working tree, a commit that only the private store holds.
    pub(crate) head: Oid,
}

impl Repository {
    /// With no `head`, the head is the working tree.
    pub(crate) fn span(&self, base: &str, head: Option<&str>) -> Result<Span, Problem> {
        let tip = match head {
            Some(head) => self.named("head", head)?,
            None => self.commit("HEAD").map_err(|_| {
                Problem::new("the checkout has no commit yet")
                    .hint("commit the code as it was before the fix")
            })?,
        };
        let other = self.named("base", base)?;
        let found = self.git().args(["merge-base", &other.0, &tip.0]).line().map_err(|_| {
            let problem = Problem::new(format!("`{base}` and the head have no commit in common"));
            self.mend(problem, "--base names the branch that the change is to be merged into")
        })?;
        let head = if head.is_some() { tip } else { self.snapshot(&tip)? };
        Ok(Span { base: Oid(found), head })
    }

    pub(super) fn commit(&self, revision: &str) -> Result<Oid, Problem> {
        let verify = ["rev-parse", "--quiet", "--verify", "--end-of-options"];
        self.git().args(verify).args([format!("{revision}^{{commit}}")]).line().map(Oid)
    }

    /// A checkout in CI has the remote's branches, and none of its own.
    fn named(&self, side: &str, revision: &str) -> Result<Oid, Problem> {
        let found = self.commit(revision).or_else(|_| self.commit(&format!("origin/{revision}")));
        // `^main` verifies too, and comes back with its caret.
        found.ok().filter(|id| id.0.bytes().all(|byte| byte.is_ascii_hexdigit())).ok_or_else(|| {
            let problem = Problem::new(format!("the {side} `{revision}` is not a commit here"));
            self.mend(problem, "name a branch, a tag or a commit; `git fetch` may bring it")
        })
    }

    fn mend(&self, problem: Problem, otherwise: &str) -> Problem {
        if self.common_dir.join("shallow").exists() {
            Problem::new(format!("{}, in this shallow clone", problem.title))
                .hint(format!("run `{UNSHALLOW}`, or give actions/checkout `fetch-depth: 0`"))
        } else {
            problem.hint(otherwise)
        }
    }
}
