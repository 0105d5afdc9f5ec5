//! The whole world at a glance, as REST shows it to each repository's owner.

use serde_json::{Map, Value, json};
use soundstage_world::{AccountKind, OrgRole, Repo, World};

use super::{Error, Server};

/// Each list of a repository, and the start of its path and query.
const LISTS: &[(&str, &str)] = &[
    ("branches", "branches?"),
    ("labels", "labels?"),
    ("issues", "issues?state=all&direction=asc&"),
    ("comments", "issues/comments?"),
    ("pulls", "pulls?state=all&direction=asc&"),
];

const PAGE: usize = 100;

impl Server {
    /// The users, and each repository with its lists. Reading it is not recorded.
    pub fn state(&self) -> Result<Value, Error> {
        let world = self.0.world.lock();
        let users = world.accounts().filter(|account| account.kind == AccountKind::User);
        let users: Vec<String> = users.map(|user| user.login.clone()).collect();
        let owned: Vec<(String, String)> = world
            .all_repos()
            .map(|repo| (world.full_name(repo.id), owner(&world, repo).to_owned()))
            .collect();
        drop(world);

        let mut repos = Map::new();
        for (name, owner) in owned {
            let mut repo = json!({"repository": self.read(&owner, &format!("/repos/{name}"))?});
            for (key, path) in LISTS {
                repo[key] = self.read_list(&owner, &format!("/repos/{name}/{path}"))?.into();
            }
            repos.insert(name, repo);
        }
        Ok(json!({"format": 1, "users": users, "repos": repos}))
    }

    fn read(&self, login: &str, path: &str) -> Result<Value, Error> {
        Ok(serde_json::from_slice(self.undisturbed_get(login, path)?.body()).unwrap_or_default())
    }

    /// A list that the repository has switched off is empty.
    fn read_list(&self, login: &str, path: &str) -> Result<Vec<Value>, Error> {
        let mut items = Vec::new();
        while let Value::Array(page) =
            self.read(login, &format!("{path}per_page={PAGE}&page={}", items.len() / PAGE + 1))?
        {
            let is_last = page.len() < PAGE;
            items.extend(page);
            if is_last {
                break;
            }
        }
        Ok(items)
    }
}

/// The user who owns a repository, or its organisation.
fn owner<'a>(world: &'a World, repo: &Repo) -> &'a str {
    let owner = &world[repo.owner];
    let member = owner.members.iter().find(|(_, role)| **role == OrgRole::Owner);
    &member.map_or(owner, |(member, _)| &world[*member]).login
}
