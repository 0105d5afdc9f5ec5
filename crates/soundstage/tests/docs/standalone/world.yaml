users: [octocat, mallory]
repos: {acme/app: {}}
