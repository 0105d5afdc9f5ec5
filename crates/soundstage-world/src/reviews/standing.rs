//! Where a pull request's reviews stand, which is what the rules for merging ask.

use std::collections::BTreeSet;

use crate::{Actor, Pull, PullId, Result, Review, ReviewState, Reviewer, Role, World};

impl World {
    /// Each reviewer's approval or request for changes that stands, oldest first.
    /// A later comment leaves it standing; a later verdict or a dismissal does not.
    pub fn standing_reviews(&self, pull: &Pull) -> Vec<&Review> {
        let mut reviews = self.last_of_each(pull, |review| review.state != ReviewState::Commented);
        reviews.retain(|review| review.state != ReviewState::Dismissed);
        reviews
    }

    /// Each reviewer's last review, oldest first, but for the author and those who have been asked again.
    pub fn latest_reviews(&self, pull: &Pull) -> Vec<&Review> {
        self.last_of_each(pull, |review| {
            review.author != self[pull.issue].author
                && self.review_request_for(pull, Reviewer::User(review.author)).is_none()
        })
    }

    /// Whether a review's author can push to the repository, without which it counts for no rule.
    pub fn is_by_writer(&self, review: &Review) -> bool {
        self.granted_role(review.author, &self[self[review.pull].base.repo]) >= Some(Role::Write)
            || self
                .app_of(review.author)
                .is_some_and(|app| app.may_write(crate::Permission::Contents))
    }

    /// Dismisses the standing approvals of other commits than the head, on behalf of whoever moved it.
    pub fn dismiss_stale_approvals(&mut self, actor: &Actor, pull: PullId) -> Result<()> {
        let head = self[pull].head.sha;
        let stale: Vec<_> = self
            .standing_reviews(&self[pull])
            .into_iter()
            .filter(|review| review.state == ReviewState::Approved && review.commit != head)
            .map(|review| review.id)
            .collect();
        stale.into_iter().try_for_each(|id| self.record_dismissal(actor, id, None, Some(head)))
    }

    fn last_of_each(&self, pull: &Pull, counts: impl Fn(&Review) -> bool) -> Vec<&Review> {
        // Nobody begins a review while another of theirs is pending, so each one's are submitted in this order.
        let mut reviewers = BTreeSet::new();
        let newest_first = self.reviews(&Actor::ANONYMOUS, pull).into_iter().rev();
        let mut reviews: Vec<_> =
            newest_first.filter(|it| counts(it) && reviewers.insert(it.author)).collect();
        reviews.reverse();
        reviews
    }
}
