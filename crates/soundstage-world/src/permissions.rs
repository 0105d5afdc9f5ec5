//! What a token can be granted, by GitHub's names.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A level for each of some permissions.
pub type Permissions = BTreeMap<Permission, Level>;

macro_rules! permissions {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// An area of a repository, an organisation or an account that a token can be granted.
        #[derive(
            Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
        )]
        pub enum Permission {
            $($(#[$doc])* #[serde(rename = $name)] $variant,)*
        }

        impl Permission {
            /// GitHub's name for it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

permissions! {
    /// Workflows, their runs, and the list of environments.
    Actions = "actions",
    /// Settings and collaborators.
    Administration = "administration",
    /// Records of where artifacts are stored and deployed.
    ArtifactMetadata = "artifact_metadata",
    /// Artifact attestations.
    Attestations = "attestations",
    /// Check runs and suites.
    Checks = "checks",
    /// Code quality findings.
    CodeQuality = "code_quality",
    /// Codespaces.
    Codespaces = "codespaces",
    /// A repository's Codespaces secrets.
    CodespacesSecrets = "codespaces_secrets",
    /// A user's Codespaces secrets.
    CodespacesUserSecrets = "codespaces_user_secrets",
    /// Files, commits, refs and merges.
    Contents = "contents",
    /// The custom properties that describe an organisation.
    CustomPropertiesForOrganizations = "custom_properties_for_organizations",
    /// A repository's Dependabot secrets.
    DependabotSecrets = "dependabot_secrets",
    /// Deployments and their statuses.
    Deployments = "deployments",
    /// Discussions and their comments.
    Discussions = "discussions",
    /// A user's addresses.
    EmailAddresses = "email_addresses",
    /// The custom properties of an enterprise's organisations.
    EnterpriseCustomPropertiesForOrganizations = "enterprise_custom_properties_for_organizations",
    /// Environments' secrets and variables.
    Environments = "environments",
    /// Whom a user follows.
    Followers = "followers",
    /// The account's gists.
    Gists = "gists",
    /// A user's SSH authentication keys.
    GitSshKeys = "git_ssh_keys",
    /// A user's GPG keys.
    GpgKeys = "gpg_keys",
    /// A user's interaction limits.
    InteractionLimits = "interaction_limits",
    /// An organisation's issue types.
    IssueTypes = "issue_types",
    /// Issues, with their comments and labels.
    Issues = "issues",
    /// An organisation's members and teams.
    Members = "members",
    /// Merge queues.
    MergeQueues = "merge_queues",
    /// The repository's existence and description. Every token may read it.
    Metadata = "metadata",
    /// An organisation's settings.
    OrganizationAdministration = "organization_administration",
    /// An organisation's banners.
    OrganizationAnnouncementBanners = "organization_announcement_banners",
    /// An organisation's Copilot agent settings.
    OrganizationCopilotAgentSettings = "organization_copilot_agent_settings",
    /// An organisation's Copilot seats.
    OrganizationCopilotSeatManagement = "organization_copilot_seat_management",
    /// An organisation's custom organisation roles.
    OrganizationCustomOrgRoles = "organization_custom_org_roles",
    /// The custom properties of an organisation's repositories.
    OrganizationCustomProperties = "organization_custom_properties",
    /// An organisation's custom repository roles.
    OrganizationCustomRoles = "organization_custom_roles",
    /// An organisation's activity.
    OrganizationEvents = "organization_events",
    /// The external properties of an organisation's repositories.
    OrganizationExternalPropertiesForRepos = "organization_external_properties_for_repos",
    /// An organisation's webhooks.
    OrganizationHooks = "organization_hooks",
    /// An organisation's packages.
    OrganizationPackages = "organization_packages",
    /// Requests for that approval.
    OrganizationPersonalAccessTokenRequests = "organization_personal_access_token_requests",
    /// The fine-grained tokens that an organisation approved.
    OrganizationPersonalAccessTokens = "organization_personal_access_tokens",
    /// An organisation's plan.
    OrganizationPlan = "organization_plan",
    /// An organisation's secrets.
    OrganizationSecrets = "organization_secrets",
    /// An organisation's runners.
    OrganizationSelfHostedRunners = "organization_self_hosted_runners",
    /// The users whom an organisation blocks.
    OrganizationUserBlocking = "organization_user_blocking",
    /// An organisation's variables.
    OrganizationVariables = "organization_actions_variables",
    /// A repository's packages.
    Packages = "packages",
    /// GitHub Pages.
    Pages = "pages",
    /// A user's profile.
    Profile = "profile",
    /// Projects, with their fields and items.
    Projects = "organization_projects",
    /// Pull requests, with their comments and labels.
    PullRequests = "pull_requests",
    /// A repository's custom properties.
    RepositoryCustomProperties = "repository_custom_properties",
    /// A repository's webhooks.
    RepositoryHooks = "repository_hooks",
    /// A repository's classic projects.
    RepositoryProjects = "repository_projects",
    /// Secret scanning alerts.
    SecretScanningAlerts = "secret_scanning_alerts",
    /// A repository's Actions and agents secrets.
    Secrets = "secrets",
    /// Code scanning alerts.
    SecurityEvents = "security_events",
    /// One named file.
    SingleFile = "single_file",
    /// A user's SSH signing keys.
    SshSigningKeys = "git_signing_ssh_public_keys",
    /// The account's stars.
    Starring = "starring",
    /// Commit statuses.
    Statuses = "statuses",
    /// A repository's variables.
    Variables = "actions_variables",
    /// Dependabot alerts.
    VulnerabilityAlerts = "vulnerability_alerts",
    /// The account's subscriptions to repositories.
    Watching = "watching",
    /// The files under `.github/workflows`.
    Workflows = "workflows",
}

impl Permission {
    /// The levels at which GitHub grants it.
    pub(crate) fn levels(self) -> &'static [Level] {
        match self {
            Self::Profile | Self::Workflows => &[Level::Write],
            Self::OrganizationEvents | Self::OrganizationPlan => &[Level::Read],
            Self::EnterpriseCustomPropertiesForOrganizations
            | Self::OrganizationCustomProperties
            | Self::OrganizationExternalPropertiesForRepos
            | Self::Projects
            | Self::RepositoryProjects => &[Level::Read, Level::Write, Level::Admin],
            _ => &[Level::Read, Level::Write],
        }
    }
}

/// How much of a [`Permission`] is granted or needed.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// Only look.
    Read,
    /// Also change.
    Write,
    /// Also manage. Only projects and custom properties have this level.
    Admin,
}

impl Level {
    /// GitHub's name for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Admin => "admin",
        }
    }
}

/// The permissions as records spell them.
pub(crate) fn spelled(permissions: &Permissions) -> BTreeMap<String, String> {
    permissions.iter().map(|(area, level)| (area.name().into(), level.name().into())).collect()
}
