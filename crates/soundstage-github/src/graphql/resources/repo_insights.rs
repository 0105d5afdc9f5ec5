//! What a repository's files say about it: languages, the licence and community files. Also its deploy keys.

use soundstage_world::{
    CommunityFile, DeployKeyId, Language, License, LicenseRule, Repo, RepoId, World,
};

use super::interfaces::{self, Page, object, row_node};
use super::repos::REPOSITORY;
use crate::graphql::engine::{Edge, Field, Node, Output, Rank, Registry, Resolved, ok};
use crate::urls;

object!(Language, "Language");
object!(&'static License, "License");
row_node!(DeployKeyId, "DeployKey", World::deploy_key_by_id);

impl Node for Language {
    fn key(&self, _: &World) -> String {
        self.name.into()
    }

    fn find(key: &str, _: &Field) -> Option<Self> {
        Self::named(key)
    }
}

impl Node for &'static License {
    fn key(&self, _: &World) -> String {
        self.key.clone()
    }

    fn find(key: &str, _: &Field) -> Option<Self> {
        License::with_key(key).or(Some(License::other()).filter(|other| other.key == key))
    }
}

pub(super) fn register(r: &mut Registry) {
    r.rows::<RepoId>(
        REPOSITORY,
        &[
            ("codeOfConduct", |it, f| {
                ok(f.world.community_file(it.id, "code_of_conduct").map(|file| {
                    let (key, name) = file.code_of_conduct();
                    document(f, file, [("key", key.into()), ("name", name.into())])
                }))
            }),
            ("contributingGuidelines", |it, f| {
                ok(f.world.community_file(it.id, "contributing").map(|file| document(f, file, [])))
            }),
            ("deployKeys", |it, f| {
                f.ranked(
                    f.world
                        .deploy_keys(f.actor, it.id)?
                        .iter()
                        .map(|key| Edge::new(Rank::id(key.id.0), key.id)),
                )
            }),
            ("diskUsage", |it, _| ok(it.insight().kilobytes)),
            ("fundingLinks", |it, f| {
                Ok(Output::list(f.world.funding_links(it.id).into_iter().map(|(platform, url)| {
                    Output::record([
                        ("platform", platform.to_ascii_uppercase().into()),
                        ("url", url.into()),
                    ])
                })))
            }),
            ("isSecurityPolicyEnabled", |it, f| {
                ok(f.world.community_file(it.id, "security").is_some())
            }),
            ("languages", languages),
            ("licenseInfo", |it, _| ok(it.insight().license)),
            ("primaryLanguage", |it, _| ok(it.insight().language())),
            ("securityPolicyUrl", |it, f| {
                let url = interfaces::url(&format!("{}/security/policy", it.id.path(f.world)));
                ok(f.world.community_file(it.id, "security").map(|_| url))
            }),
        ],
    );

    r.node::<Language>(&[("Language", "LAN")]);
    r.fields::<Language>(
        &["Language"],
        &[("color", |it, _| ok(it.color)), ("name", |it, _| ok(it.name))],
    );

    r.node::<&License>(&[("License", "L")]);
    r.uniform(&["Query"], &["license"], |f| ok(License::with_key(f.arg("key").text())));
    r.uniform(&["Query"], &["licenses"], |_| {
        Ok(Output::list(License::all().iter().filter(|it| !it.hidden)))
    });
    r.fields::<&License>(
        &["License"],
        &[
            ("body", |it, _| ok(&it.body)),
            ("conditions", |it, _| rules(&it.conditions)),
            ("description", |it, _| ok((!it.is_other()).then_some(&it.description))),
            ("featured", |it, _| ok(it.featured)),
            ("hidden", |it, _| ok(it.hidden)),
            ("implementation", |it, _| ok((!it.is_other()).then_some(&it.implementation))),
            ("key", |it, _| ok(&it.key)),
            ("limitations", |it, _| rules(&it.limitations)),
            ("name", |it, _| ok(&it.name)),
            ("nickname", |it, _| ok(it.nickname.as_ref())),
            ("permissions", |it, _| rules(&it.permissions)),
            ("pseudoLicense", |it, _| ok(it.is_other())),
            ("spdxId", |it, _| ok(&it.spdx_id)),
            ("url", |it, _| ok(urls::license_page(it))),
        ],
    );

    r.node::<DeployKeyId>(&[("DeployKey", "DK")]);
    r.uniform(&["DeployKey"], &["enabled", "verified"], |_| ok(true));
    r.rows::<DeployKeyId>(
        &["DeployKey"],
        &[
            ("createdAt", |it, _| ok(it.created_at)),
            ("key", |it, _| ok(it.key.to_string())),
            ("readOnly", |it, _| ok(it.read_only)),
            ("title", |it, _| ok(&it.title)),
        ],
    );
}

fn languages(repo: &Repo, f: &Field) -> Resolved {
    let (insight, by_size) = (repo.insight(), f.order().is_some());
    let edges = insight.languages.iter().zip(0..).map(|(&(language, size), place)| {
        Edge::new(if by_size { Rank::count(size, place) } else { Rank::id(place) }, language)
            .with("size", size)
    });
    let mut connection = f.ranked(edges)?;
    if let Output::Record(fields) = &mut connection {
        fields.push((
            "totalSize",
            insight.languages.iter().map(|(_, size)| size).sum::<usize>().into(),
        ));
    }
    Ok(connection)
}

fn rules(rules: &[LicenseRule]) -> Resolved {
    Ok(Output::list(rules.iter().map(|LicenseRule { tag, label, description }| {
        Output::record([
            ("key", tag.into()),
            ("label", label.into()),
            ("description", description.into()),
        ])
    })))
}

/// A file's text and page, and `more`.
fn document<const N: usize>(
    f: &Field,
    file: CommunityFile,
    more: [(&'static str, Output); N],
) -> Output {
    let branch = urls::path(&f.world[file.repo].settings.default_branch);
    let path = format!("{}/blob/{branch}/{}", file.repo.path(f.world), urls::path(&file.path));
    let page = [
        ("url", interfaces::url(&path).into()),
        ("resourcePath", path.into()),
        ("body", file.text.into()),
    ];
    Output::Record(page.into_iter().chain(more).collect())
}
