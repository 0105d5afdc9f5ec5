// Takes an issue to a merged pull request with Octokit. The argument, if any, is the base URL.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const installed = createRequire(new URL("../../../../.tools/npm/", import.meta.url));
const { Octokit } = await import(pathToFileURL(installed.resolve("@octokit/rest")));

const octokit = new Octokit({ auth: process.env.GH_TOKEN, ...(process.argv[2] && { baseUrl: process.argv[2] }) });
const { issues, git, repos, pulls } = octokit.rest;
const repo = { owner: "acme", repo: "app" };

assert.equal((await octokit.paginate(issues.listForRepo, repo)).length, 70);
assert.equal((await octokit.paginate("GET /search/issues", { q: "repo:acme/app is:issue" })).length, 70);
const { data: issue } = await issues.create({ ...repo, title: "Add a greeting", labels: ["wish"] });
const { data: main } = await git.getRef({ ...repo, ref: "heads/main" });
await git.createRef({ ...repo, ref: "refs/heads/add/greeting", sha: main.object.sha });
await repos.createOrUpdateFileContents({ ...repo, branch: "add/greeting", path: "docs/hello.txt", message: "Greet", content: btoa("hello\n") });
const { data: pull } = await pulls.create({ ...repo, title: "Greet", head: "add/greeting", base: "main", body: `Closes #${issue.number}` });
const { data: diff } = await pulls.get({ ...repo, pull_number: pull.number, mediaType: { format: "diff" } });
assert.match(diff, /^\+hello$/m);
await assert.rejects(pulls.createReview({ ...repo, pull_number: pull.number, event: "APPROVE" }), { status: 422 });
await repos.createCommitStatus({ ...repo, sha: pull.head.sha, state: "success", context: "ci" });
await pulls.merge({ ...repo, pull_number: pull.number, merge_method: "squash" });
await git.deleteRef({ ...repo, ref: "heads/add/greeting" });

const { repository } = await octokit.graphql(
  `query($number: Int!) { repository(owner: "acme", name: "app") { issue(number: $number) { state } } }`,
  { number: issue.number },
);
assert.equal(repository.issue.state, "CLOSED");
