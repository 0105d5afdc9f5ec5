//! The examples that end each `--help`.

#[cfg(unix)]
pub(crate) const OVERVIEW: &str = "Examples:
  soundstage init
  soundstage run
  soundstage help run";

#[cfg(not(unix))]
pub(crate) const OVERVIEW: &str = "Examples:
  soundstage gate --base origin/main
  soundstage init repro

The commands for scenarios need WSL.";

#[cfg(unix)]
pub(crate) const RUN: &str = "Examples:
  soundstage run
  soundstage run tests/install --agent copilot --verbose
  soundstage run tests/bot --control --sweep
  soundstage run --shard 1/4 --fail-on-skip";

#[cfg(unix)]
pub(crate) const CHECK: &str = "Examples:
  soundstage check
  soundstage check tests/install --var GUIDE=install.md";

#[cfg(unix)]
pub(crate) const EXEC: &str = "Examples:
  soundstage exec -- gh api user
  soundstage exec --world world.yaml --audit calls.jsonl -- npm test";

#[cfg(unix)]
pub(crate) const SERVE: &str = "Examples:
  soundstage serve
  soundstage serve --world world.yaml --port 8080 --env-file github.env";

pub(crate) const GATE: &str = "Examples:
  soundstage gate --base origin/main
  soundstage gate --base origin/main --setup 'npm ci' -- npx vitest run

Exit codes: 0 PROVEN or NOT_APPLICABLE, 10 NOT_REPRODUCED, 11 NOT_FIXED, 12 INCONCLUSIVE, 2 bad usage";

pub(crate) const GATE_JUDGE: &str = "Examples:
  soundstage gate judge before.xml after.xml --json verdict.json";

pub(crate) const GATE_PLANS: &str = "Examples:
  soundstage gate plans --base origin/main --plans 'tests/*.sh' --os linux";

pub(crate) const ATTACHMENT: &str = "Examples:
  soundstage attachment project.zip --into reported";

#[cfg(unix)]
pub(crate) const REPORT: &str = "Examples:
  soundstage report shard-1 shard-2 --out merged
  soundstage report soundstage-out --baseline last-week --out compared";

#[cfg(unix)]
pub(crate) const CLEAN: &str = "Examples:
  soundstage clean
  soundstage clean --repo OWNER/NAME --dry-run";

pub(crate) const INIT: &str = "Examples:
  soundstage init
  soundstage init bot";

#[cfg(unix)]
pub(crate) const DOCTOR: &str = "Examples:
  soundstage doctor

Exit codes: 0 scenarios can run, 3 something that every run needs is missing";

#[cfg(unix)]
pub(crate) const SCHEMA: &str = "Examples:
  soundstage schema > soundstage.schema.json
  soundstage schema scorecard";

pub(crate) const COMPLETIONS: &str = "Examples:
  soundstage completions bash > ~/.local/share/bash-completion/completions/soundstage
  soundstage completions fish > ~/.config/fish/completions/soundstage.fish";

#[cfg(all(test, unix))]
mod tests {
    use clap::error::ErrorKind;
    use clap::{Command, CommandFactory, Parser};

    use crate::arguments::Arguments;

    fn check(command: &Command, called: &str) {
        let help = command.clone().render_long_help().to_string();
        let examples = help.lines().skip_while(|line| *line != "Examples:").skip(1);
        let examples: Vec<&str> = examples.map_while(|line| line.strip_prefix("  ")).collect();
        assert!(!examples.is_empty(), "`{called} --help` has no example");
        for example in examples {
            assert!(example.starts_with(called), "`{example}` is no example of `{called}`");
            let words = shlex::split(example).expect("shell words");
            let parsed = Arguments::try_parse_from(words.iter().take_while(|word| *word != ">"));
            if let Err(error) = parsed {
                assert_eq!(error.kind(), ErrorKind::DisplayHelp, "{example}: {error}");
            }
        }
        for inner in command.get_subcommands() {
            check(inner, &format!("{called} {}", inner.get_name()));
        }
    }

    #[test]
    fn every_help_has_examples_that_parse() {
        check(&Arguments::command(), "soundstage");
    }
}
