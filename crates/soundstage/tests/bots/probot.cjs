// An ordinary Probot app, which knows nothing of where it runs.
module.exports = (app) => {
  app.on("issues.opened", async (context) => {
    const config = await context.config("triage.yml", { label: "new" });
    await context.octokit.rest.issues.addLabels(context.issue({ labels: [config.label] }));
    await context.octokit.rest.issues.createComment(context.issue({ body: "Thanks for the report." }));
  });

  app.on("pull_request.opened", async (context) => {
    const { head, title } = context.payload.pull_request;
    const conclusion = /wip/i.test(title) ? "failure" : "success";
    await context.octokit.rest.checks.create(context.repo({ name: "Title", head_sha: head.sha, conclusion }));
  });
};
