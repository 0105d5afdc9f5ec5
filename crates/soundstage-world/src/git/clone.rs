//! Makes a working clone.
//!
//! Its git folder is written by hand. libgit2 would replace the configuration once for each setting, which takes
//! longer than all else in a short case.

use std::fs;
use std::path::Path;

use git2::Repository;
use git2::build::CheckoutBuilder;

use crate::{Git, Result, Sha, Timestamp, branch_ref};

impl Git {
    /// Makes what `git clone URL DESTINATION` would, with a reflog for HEAD only.
    pub(crate) fn clone_into(
        &self,
        destination: &Path,
        url: &str,
        default_branch: &str,
    ) -> Result<()> {
        let (folder, head) = (destination.join(".git"), branch_ref(default_branch));
        let write = |name: &str, text: String| {
            let file = folder.join(name);
            fs::create_dir_all(file.parent().unwrap_or(&folder))?;
            fs::write(file, text)
        };
        fs::create_dir_all(destination)?;
        for inner in ["", "hooks", "info", "refs"] {
            fs::create_dir(folder.join(inner))?;
        }
        write("HEAD", format!("ref: {head}\n"))?;
        write("config", config(url, default_branch, folder.join("head").exists()))?;
        self.link_objects(&folder)?;
        if self.repo.is_shallow() {
            fs::copy(self.path().join("shallow"), folder.join("shallow"))?;
        }

        let tracking = |name: &str| name.replacen("refs/heads/", "refs/remotes/origin/", 1);
        let branches =
            self.refs("refs/heads/")?.into_iter().map(|it| (it.target, tracking(&it.name)));
        let tags = self.refs("refs/tags/")?.into_iter().map(|it| (it.target, it.name));
        let lines = branches.chain(tags).map(|(target, name)| format!("{target} {name}\n"));
        write("packed-refs", lines.collect())?;
        let Some(tip) = self.target(&head) else { return Ok(()) };
        write(&head, format!("{tip}\n"))?;
        write("refs/remotes/origin/HEAD", format!("ref: {}\n", tracking(&head)))?;
        let who = format!("unknown <unknown> {} +0000", Timestamp::now().as_second());
        write("logs/HEAD", format!("{} {tip} {who}\tclone: from {url}\n", Sha::ZERO_SHA1))?;
        Ok(Repository::open(destination)?.checkout_head(Some(CheckoutBuilder::new().force()))?)
    }
}

fn config(url: &str, branch: &str, ignores_case: bool) -> String {
    // A ref's name may hold a quote, but no backslash.
    let branch = branch.replace('"', "\\\"");
    let (head, is_macos) = (branch_ref(&branch), cfg!(target_os = "macos"));
    format!(
        r#"[core]
	repositoryformatversion = 0
	filemode = true
	bare = false
	logallrefupdates = true
	ignorecase = {ignores_case}
	precomposeunicode = {is_macos}
[remote "origin"]
	url = {url}
	fetch = +refs/heads/*:refs/remotes/origin/*
[branch "{branch}"]
	remote = origin
	merge = "{head}"
"#
    )
}
