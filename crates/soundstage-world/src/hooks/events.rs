//! The events that a webhook can ask for.

use crate::Permission;

/// GitHub's other events, parted by spaces. Asking for one is refused, since its absence would prove nothing.
pub(crate) const NEVER_SENT: &str = "branch_protection_configuration branch_protection_rule code_scanning_alert custom_property \
    custom_property_values dependabot_alert deploy_key deployment_protection_rule deployment_review \
    discussion discussion_comment github_app_authorization gollum installation_repositories \
    installation_target issue_dependencies marketplace_purchase member membership merge_group meta org_block \
    organization package page_build personal_access_token_request project project_card project_column \
    projects_v2 projects_v2_item projects_v2_status_update public registry_package repository \
    repository_advisory repository_import repository_ruleset repository_vulnerability_alert \
    secret_scanning_alert secret_scanning_alert_location secret_scanning_scan security_advisory \
    security_and_analysis sponsorship sub_issues team team_add workflow_dispatch";

macro_rules! events {
    ($($(#[$doc:meta])* $event:ident = $name:literal needs $($permission:ident)|+,)*) => {
        /// An event that a webhook can ask for. `ping` and `installation` come unasked.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum HookEvent {
            $($(#[$doc])* $event,)*
        }

        impl HookEvent {
            pub(crate) const ALL: &[Self] = &[$(Self::$event),*];

            /// GitHub's name for it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$event => $name,)*
                }
            }

            /// An App needs one of these to ask for it.
            pub(crate) fn permissions(self) -> &'static [Permission] {
                match self {
                    $(Self::$event => &[$(Permission::$permission),+],)*
                }
            }
        }
    };
}

events! {
    /// A check run changed.
    CheckRun = "check_run" needs Checks,
    /// A check suite changed.
    CheckSuite = "check_suite" needs Checks,
    /// A commit got a comment.
    CommitComment = "commit_comment" needs Contents,
    /// A branch or a tag was made.
    Create = "create" needs Contents,
    /// A branch or a tag was deleted.
    Delete = "delete" needs Contents,
    /// A deployment was asked for.
    Deployment = "deployment" needs Deployments,
    /// A deployment got a status.
    DeploymentStatus = "deployment_status" needs Deployments,
    /// The repository was forked.
    Fork = "fork" needs Contents,
    /// A comment on an issue, or in a pull request's conversation, changed.
    IssueComment = "issue_comment" needs Issues,
    /// An issue changed.
    Issues = "issues" needs Issues,
    /// A label was made, changed or deleted.
    Label = "label" needs Metadata,
    /// A milestone was made, changed or deleted.
    Milestone = "milestone" needs Issues | PullRequests,
    /// A pull request changed.
    PullRequest = "pull_request" needs PullRequests,
    /// A review changed.
    PullRequestReview = "pull_request_review" needs PullRequests,
    /// A comment on a diff changed.
    PullRequestReviewComment = "pull_request_review_comment" needs PullRequests,
    /// A thread on a diff was resolved or opened again.
    PullRequestReviewThread = "pull_request_review_thread" needs PullRequests,
    /// A branch or a tag was made, moved or deleted.
    Push = "push" needs Contents,
    /// A release changed.
    Release = "release" needs Contents,
    /// A client raised an event of its own.
    RepositoryDispatch = "repository_dispatch" needs Contents,
    /// A star was given or taken back.
    Star = "star" needs Metadata,
    /// A commit got a status.
    Status = "status" needs Statuses,
    /// A star was given.
    Watch = "watch" needs Metadata,
    /// A job was queued, began or ended.
    WorkflowJob = "workflow_job" needs Actions,
    /// A workflow run was made, began or ended.
    WorkflowRun = "workflow_run" needs Actions,
}

impl HookEvent {
    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|event| event.name() == name)
    }
}

/// The name of every webhook that GitHub has, sent here or not.
pub fn webhook_names() -> impl Iterator<Item = &'static str> {
    let sent = HookEvent::ALL.iter().map(|event| event.name());
    sent.chain(["installation", "ping"]).chain(NEVER_SENT.split(' '))
}
