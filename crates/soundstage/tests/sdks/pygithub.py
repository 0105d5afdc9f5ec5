"""Takes an issue to a merged pull request with PyGithub. The argument, if any, is the base URL."""

import os
import sys

from github import Auth, Github, GithubException

github = Github(
    auth=Auth.Token(os.environ["GH_TOKEN"]),
    seconds_between_requests=None,
    seconds_between_writes=None,
    **({"base_url": sys.argv[1]} if sys.argv[1:] else {}),
)
repo = github.get_repo("acme/app")

assert len(list(repo.get_issues())) == repo.get_issues().totalCount == 70
issue = repo.create_issue("Add a greeting", labels=["wish"])
branch = repo.create_git_ref("refs/heads/add/greeting", repo.get_branch("main").commit.sha)
written = repo.create_file("docs/hello.txt", "Greet", "hello\n", branch="add/greeting")
pull = repo.create_pull("main", "add/greeting", title="Greet", body=f"Closes #{issue.number}")
assert [file.filename for file in pull.get_files()] == ["docs/hello.txt"]
try:
    pull.create_review(event="APPROVE")
except GithubException as refusal:
    assert refusal.status == 422
else:
    sys.exit("the author could approve")
repo.get_commit(written["commit"].sha).create_status("success", context="ci")
assert pull.merge(merge_method="squash").merged
branch.delete()

assert issue.update()
assert issue.state == "closed"
assert repo.get_contents("docs/hello.txt").decoded_content == b"hello\n"
