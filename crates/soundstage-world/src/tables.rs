//! Ids, and the tables that hold a row for each.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use crate::World;

/// The id of one kind of row.
pub trait Id: Copy {
    /// What it identifies.
    type Row;

    /// The id of the first row.
    const FIRST: u64;

    /// Wraps a number, which need not be the id of any row.
    fn new(number: u64) -> Self;

    /// The number that the API shows.
    fn get(self) -> u64;

    /// The row, unless it was deleted or never existed. No permission is checked.
    fn find(self, world: &World) -> Option<&Self::Row>;
}

/// Rows in order of creation. A deleted row stays readable by index, since events go on naming it.
pub(crate) struct Table<I: Id> {
    slots: Vec<Slot<I::Row>>,
    id: PhantomData<I>,
}

struct Slot<Row> {
    row: Row,
    deleted: bool,
}

impl<I: Id> Table<I> {
    /// The id that the next row gets.
    pub(crate) fn next_id(&self) -> I {
        I::new(I::FIRST + self.slots.len() as u64)
    }

    /// Adds the row that `build` makes for a new id.
    pub(crate) fn insert(&mut self, build: impl FnOnce(I) -> I::Row) -> I {
        let id = self.next_id();
        self.slots.push(Slot { row: build(id), deleted: false });
        id
    }

    pub(crate) fn get(&self, id: I) -> Option<&I::Row> {
        self.slots.get(Self::position(id)).filter(|slot| !slot.deleted).map(|slot| &slot.row)
    }

    pub(crate) fn delete(&mut self, id: I) {
        self.slots[Self::position(id)].deleted = true;
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &I::Row> {
        self.iter_from(I::new(I::FIRST))
    }

    /// The rows whose id is `first` or later.
    pub(crate) fn iter_from(&self, first: I) -> impl DoubleEndedIterator<Item = &I::Row> {
        let slots = self.slots.get(Self::position(first)..).unwrap_or_default();
        slots.iter().filter(|slot| !slot.deleted).map(|slot| &slot.row)
    }

    fn position(id: I) -> usize {
        id.get()
            .checked_sub(I::FIRST)
            .and_then(|position| position.try_into().ok())
            .unwrap_or(usize::MAX)
    }
}

impl<I: Id> Default for Table<I> {
    fn default() -> Self {
        Self { slots: Vec::new(), id: PhantomData }
    }
}

impl<I: Id> Index<I> for Table<I> {
    type Output = I::Row;

    fn index(&self, id: I) -> &I::Row {
        &self.slots[Self::position(id)].row
    }
}

impl<I: Id> IndexMut<I> for Table<I> {
    fn index_mut(&mut self, id: I) -> &mut I::Row {
        &mut self.slots[Self::position(id)].row
    }
}

macro_rules! tables {
    ($($table:ident: $id:ident => $row:ident from $first:literal,)*) => {
        /// Every row of the world.
        #[derive(Default)]
        pub(crate) struct Tables {
            $(pub(crate) $table: Table<$id>,)*
        }

        $(
            #[doc = concat!("Identifies one [`", stringify!($row), "`](crate::", stringify!($row), ").")]
            #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
            pub struct $id(pub u64);

            impl Id for $id {
                type Row = crate::$row;

                const FIRST: u64 = $first;

                fn new(number: u64) -> Self {
                    Self(number)
                }

                fn get(self) -> u64 {
                    self.0
                }

                fn find(self, world: &World) -> Option<&Self::Row> {
                    world.db.$table.get(self)
                }
            }

            impl fmt::Display for $id {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    self.0.fmt(f)
                }
            }

            /// Follows an id that came from the world. For one that a client sent, use [`World::find`].
            impl Index<$id> for World {
                type Output = crate::$row;

                fn index(&self, id: $id) -> &Self::Output {
                    &self.db.$table[id]
                }
            }
        )*
    };
}

// Each kind counts from its own start, so a client that sends a number for an id, or one kind of id for another,
// gets the 404 that GitHub would give it.
tables! {
    accounts: AccountId => Account from 1_000_001,
    apps: AppId => App from 400_000_001,
    check_runs: CheckRunId => CheckRun from 405_000_001,
    check_suites: CheckSuiteId => CheckSuite from 410_000_001,
    autolinks: AutolinkId => Autolink from 500_000_001,
    comments: CommentId => Comment from 30_000_001,
    deploy_keys: DeployKeyId => DeployKey from 505_000_001,
    assets: AssetId => Asset from 605_000_001,
    commit_comments: CommitCommentId => CommitComment from 610_000_001,
    discussion_comments: DiscussionCommentId => DiscussionComment from 800_000_001,
    discussions: DiscussionId => Discussion from 805_000_001,
    deploy_patterns: DeployPatternId => DeployPattern from 715_000_001,
    deployment_statuses: DeploymentStatusId => DeploymentStatus from 750_000_001,
    deployments: DeploymentId => Deployment from 745_000_001,
    environments: EnvironmentId => Environment from 720_000_001,
    events: EventId => Event from 100_000_001,
    gpg_keys: GpgKeyId => GpgKey from 725_000_001,
    gpg_subkeys: GpgSubkeyId => GpgSubkey from 730_000_001,
    installation_events: InstallationEventId => InstallationEvent from 905_000_001,
    installations: InstallationId => Installation from 900_000_001,
    issue_types: IssueTypeId => IssueType from 205_000_001,
    gist_comments: GistCommentId => GistComment from 620_000_001,
    gists: GistId => Gist from 615_000_001,
    hooks: HookId => Hook from 940_000_001,
    issues: IssueId => Issue from 10_000_001,
    labels: LabelId => Label from 3_000_001,
    linked_branches: LinkedBranchId => LinkedBranch from 210_000_001,
    milestones: MilestoneId => Milestone from 215_000_001,
    org_events: OrgEventId => OrgEvent from 700_000_001,
    org_invitations: OrgInvitationId => OrgInvitation from 705_000_001,
    protections: ProtectionId => Protection from 420_000_001,
    project_fields: ProjectFieldId => ProjectField from 810_000_001,
    project_items: ProjectItemId => ProjectItem from 815_000_001,
    projects: ProjectId => Project from 820_000_001,
    pulls: PullId => Pull from 20_000_001,
    reactions: ReactionId => Reaction from 200_000_001,
    releases: ReleaseId => Release from 600_000_001,
    repo_invitations: RepoInvitationId => RepoInvitation from 735_000_001,
    repos: RepoId => Repo from 2_000_001,
    rulesets: RulesetId => Ruleset from 425_000_001,
    ssh_keys: SshKeyId => SshKey from 740_000_001,
    teams: TeamId => Team from 710_000_001,
    review_comments: ReviewCommentId => ReviewComment from 305_000_001,
    review_requests: ReviewRequestId => ReviewRequest from 315_000_001,
    review_threads: ReviewThreadId => ReviewThread from 310_000_001,
    reviews: ReviewId => Review from 300_000_001,
    statuses: CommitStatusId => CommitStatus from 415_000_001,
    runs: RunId => WorkflowRun from 950_000_001,
    workflows: WorkflowId => Workflow from 955_000_001,
    artifacts: ArtifactId => Artifact from 960_000_001,
    caches: CacheId => Cache from 965_000_001,
    tokens: TokenId => Token from 1,
}
