//! The format's maps and their keys. The reader and the JSON Schema both work from these tables.

use Form::{Any, Either, ListOf, Map, MapOf, OneOrMore, Text, Word, World};

pub(crate) use self::agent::*;

mod agent;

/// A map with fixed keys.
pub(crate) struct Shape {
    pub(crate) name: &'static str,
    /// Each key's name, form and description.
    pub(crate) keys: &'static [(&'static str, Form, &'static str)],
    /// Groups of keys. The map has exactly one key of each.
    pub(crate) needs: &'static [&'static [&'static str]],
}

/// What a value looks like.
pub(crate) enum Form {
    /// Any scalar.
    Text,
    /// One of these, or text with a variable.
    Word(&'static [&'static str]),
    Any,
    /// The `github` block.
    World,
    Map(&'static Shape),
    /// A map whose keys the user chooses.
    MapOf(&'static Form),
    ListOf(&'static Form),
    /// A list, or its only item.
    OneOrMore(&'static Form),
    Either(&'static Form, &'static Form),
}

const TEXTS: Form = OneOrMore(&Text);
const VARIABLES: Form = MapOf(&Any);

pub(crate) static SCENARIO: Shape = Shape {
    name: "Scenario",
    keys: &[
        ("name", Text, "The scenario's name; by default the file's."),
        ("description", Text, "What the scenario is for."),
        ("tags", TEXTS, "Labels for --tag."),
        ("level", Text, "A label for reports."),
        ("requires", Map(&REQUIRES), "What the machine must have, or the case is skipped."),
        ("na", Text, "Why the case does not apply. It is listed, and not run."),
        (
            "matrix",
            Either(&VARIABLES, &ListOf(&VARIABLES)),
            "A map of lists (every combination) or a list of maps (those rows). Each row is a case, \
             and its keys are variables. A row of a list may carry `requires` or `na`.",
        ),
        ("env", VARIABLES, "Variables to set, in order."),
        (
            "pass_env",
            TEXTS,
            "Names to let in from the caller. Their values are masked in all output.",
        ),
        ("network", Map(&NETWORK), "What the case may reach outside."),
        ("private_tmp", Text, "`true` gives the case its own /tmp, in namespace mode."),
        ("github", World, "What the local GitHub holds when it starts."),
        ("workspace", Text, "The repository, as OWNER/NAME, to clone as the working folder."),
        ("services", MapOf(&Map(&SERVICE)), "Programs that run beside the steps, by name."),
        ("agent", Map(&AGENT), "The agent that `prompt` steps talk to."),
        (
            "models",
            MapOf(&Map(&MODEL)),
            "Scripted models, by name, for agents that a workflow or a service starts. Each is served at <NAME>_MODEL_URL.",
        ),
        ("judge", Map(&JUDGE), "The model that decides `judge` checks."),
        ("steps", ListOf(&Map(&STEP)), "Run in order. The first that fails ends the case."),
        ("invariants", ListOf(&Map(&STEP)), "Steps that run after `steps`, even when one failed."),
        ("teardown", ListOf(&Map(&STEP)), "Steps that run last, each even if another fails."),
        ("timeout", Text, "For the case, such as 30s or 5m; 10m by default."),
        ("repeat", Text, "How many attempts the case gets; 1 by default."),
        ("min_pass", Text, "How many of the attempts must pass; by default all."),
    ],
    needs: &[&["steps"]],
};

pub(crate) static REQUIRES: Shape = Shape {
    name: "Requires",
    keys: &[
        ("commands", TEXTS, "Programs that must be on PATH."),
        ("env", TEXTS, "Variables that the caller must have set."),
        ("os", OneOrMore(&Word(SYSTEMS)), "The systems on which the case can run."),
    ],
    needs: &[],
};

pub(crate) const SYSTEMS: &[&str] = &["linux", "macos", "windows", "darwin"];

pub(crate) static NETWORK: Shape = Shape {
    name: "Network",
    keys: &[("allow", TEXTS, "Outside hosts that the case may reach.")],
    needs: &[],
};

pub(crate) static SERVICE: Shape = Shape {
    name: "Service",
    keys: &[
        ("run", Text, "Shell text that runs the service in the foreground."),
        ("env", VARIABLES, "Variables for this service alone."),
        ("port", Text, "A fixed port, in place of a free one."),
        ("ready", Map(&READY), "How to tell that it has started."),
        (
            "idle",
            Map(&IDLE),
            "How to tell that it has no work pending, which makes `settle` exact.",
        ),
        ("quiet", Text, "Without `idle`: how long it must show no sign of work; 500ms by default."),
        ("version", Text, "Shell text that prints its version, for environment.json."),
    ],
    needs: &[&["run"]],
};

pub(crate) static READY: Shape = Shape {
    name: "Ready",
    keys: &[
        ("http", Text, "An http:// URL that answers 2xx."),
        ("tcp", Text, "A port that accepts a connection."),
        ("log", Text, "A regular expression that matches its output."),
    ],
    needs: &[&["http", "tcp", "log"]],
};

pub(crate) static IDLE: Shape = Shape {
    name: "Idle",
    keys: &[
        ("http", Text, "An http:// URL that answers 2xx when no work is pending."),
        ("run", Text, "Shell text that succeeds when no work is pending."),
    ],
    needs: &[&["http", "run"]],
};

pub(crate) const ACTIONS: &[&str] = &[
    "run",
    "prompt",
    "transcript",
    "usage",
    "calls",
    "tool",
    "api",
    "file",
    "audit",
    "workflow",
    "settle",
    "deliveries",
    "deliver",
    "redeliver",
    "start",
    "stop",
    "restart",
    "clock",
    "fault",
    "phase",
];

/// The actions that yield an output.
const YIELD: &[&str] = &[
    "run",
    "prompt",
    "transcript",
    "usage",
    "calls",
    "tool",
    "api",
    "file",
    "audit",
    "workflow",
    "deliveries",
    "deliver",
    "redeliver",
];

/// The keys of a step, and of its `expect`, that go with some actions only.
pub(crate) const FITS: &[(&str, &[&str])] = &[
    ("unchanged", &["run"]),
    ("session", &["prompt"]),
    ("script", &["prompt"]),
    ("until", &["prompt"]),
    ("args", &["tool"]),
    ("body", &["api"]),
    ("inputs", &["workflow"]),
    ("ref", &["file", "workflow"]),
    ("repo", &["file", "workflow"]),
    ("each", &["phase"]),
    ("steps", &["phase"]),
    ("expect", YIELD),
    ("capture", YIELD),
    ("show", YIELD),
    ("exit", &["run", "prompt", "tool"]),
    ("stderr", &["run", "prompt"]),
    ("status", &["api", "deliver", "redeliver"]),
    ("exists", &["file"]),
];

pub(crate) static STEP: Shape = Shape {
    name: "Step",
    keys: &[
        ("run", Text, "Shell text, run by bash with -eu -o pipefail. Its output is stdout."),
        (
            "prompt",
            Either(&Text, &Map(&PROMPT_FILE)),
            "One turn of the agent. Its output is the final message.",
        ),
        (
            "transcript",
            Word(&["last", "all"]),
            "The agent's messages, tool calls and results, as a JSON array.",
        ),
        (
            "usage",
            Word(&["last", "all"]),
            "The agent's `input_tokens` and `output_tokens`, as JSON.",
        ),
        (
            "calls",
            Either(&Word(&["all"]), &Map(&AUDIT)),
            "The agent's MCP tool calls, as a JSON array.",
        ),
        ("tool", Text, "SERVER.TOOL, an MCP tool to call directly. Its output is the result."),
        (
            "api",
            Text,
            "METHOD /path, a call to GitHub; or METHOD URL, a call to a service. Its output is the response body.",
        ),
        (
            "file",
            Text,
            "A file of the working folder or, with `ref`, of GitHub. Its output is the text.",
        ),
        (
            "audit",
            Either(&Word(&["all"]), &Map(&AUDIT)),
            "The calls made to GitHub, as a JSON array.",
        ),
        (
            "workflow",
            Text,
            "The file of a workflow to dispatch. Its output is the run, with its `log`.",
        ),
        (
            "settle",
            Text,
            "`true`: wait until deliveries, workflow runs and the services' work have ended.",
        ),
        (
            "deliveries",
            Either(&Word(&["all"]), &Map(&AUDIT)),
            "The webhooks that were sent, as a JSON array.",
        ),
        ("deliver", Map(&DELIVER), "Send a hand-written webhook. Its output is the delivery."),
        (
            "redeliver",
            Either(&Word(&["last"]), &Map(&REDELIVER)),
            "Send the latest webhook again. Its output is the delivery.",
        ),
        ("start", Text, "The stopped service or MCP server to start."),
        ("stop", Text, "The service or MCP server to end."),
        ("restart", Text, "The service or MCP server to end and start again."),
        ("clock", Text, "How far to move GitHub's clock, such as +1h."),
        ("fault", Map(&FAULT), "Make the next matching calls to GitHub fail."),
        ("phase", Text, "The name of a group of steps."),
        ("unchanged", TEXTS, "Paths that the command must leave as they are."),
        ("session", Text, "The conversation; `main` by default."),
        ("script", ListOf(&Map(&SCRIPT_ITEM)), "What the model does in this turn."),
        UNTIL,
        ARGS,
        ("body", Any, "What to send, as JSON."),
        ("inputs", VARIABLES, "The workflow's inputs."),
        (
            "ref",
            Text,
            "The branch or tag of the file or the workflow. A file may also be read at a commit.",
        ),
        ("repo", Text, "The repository of the file or the workflow; by default the workspace's."),
        (
            "each",
            ListOf(&VARIABLES),
            "Rows of variables. The phase runs once a row, in the same world.",
        ),
        ("steps", ListOf(&Map(&STEP)), "The phase's steps."),
        ("name", Text, "The step's label in reports."),
        ("id", Text, "The name by which `since` refers to the step."),
        ("as", Text, "The user or App who acts."),
        ("env", VARIABLES, "Variables for this step alone."),
        ("cwd", Text, "A folder, relative to the working folder."),
        ("timeout", Text, "For one try of the step, or the whole of a phase."),
        ("if", Text, "jq over the variables. The step is left out when it gives false or null."),
        ("only", Word(&["local", "live"]), "The kind of GitHub that the step is for."),
        ("within", Text, "How long to try again until `expect` holds."),
        ("expect", Map(&EXPECT), "What must hold of the output."),
        CAPTURES,
        ("show", Text, "`true` to print the output, or jq whose values to print."),
    ],
    needs: &[ACTIONS],
};

pub(crate) static PROMPT_FILE: Shape = Shape {
    name: "PromptFile",
    keys: &[("file", Text, "A file that holds the prompt, relative to the scenario."), UNTIL],
    needs: &[&["file"]],
};

pub(crate) static AUDIT: Shape = Shape {
    name: "Audit",
    keys: &[("since", Text, "The id of the step from whose start to take them.")],
    needs: &[&["since"]],
};

pub(crate) static DELIVER: Shape = Shape {
    name: "Deliver",
    keys: &[
        ("app", Text, "The App whose webhook it is."),
        ("event", Text, "The event's name, such as issues."),
        ("payload", Any, "The body, as JSON."),
        ("signed", Text, "`false` sends a signature that is not the App's."),
    ],
    needs: &[&["app"], &["event"], &["payload"]],
};

pub(crate) static REDELIVER: Shape = Shape {
    name: "Redeliver",
    keys: &[("event", Text, "The event whose latest delivery to send again.")],
    needs: &[&["event"]],
};

pub(crate) static FAULT: Shape = Shape {
    name: "Fault",
    keys: &[
        (
            "operation",
            Text,
            "The id of the calls to disturb, such as pulls/create; by default all.",
        ),
        ("actor", Text, "The user or App whose calls to disturb; by default everybody's."),
        ("times", Text, "How many calls to disturb; 1 by default."),
        ("status", Text, "Answer with this error."),
        ("drop", Text, "`true` closes the connection with no answer."),
        ("rate_limit", Text, "Refuse as the `primary` or the `secondary` rate limit does."),
        ("retry_after", Text, "When the rate limit says to come back; 1s by default."),
        ("delay", Text, "Make the caller wait this long."),
        (
            "lands",
            Text,
            "`true` carries the call out first, so that only its answer is late or lost.",
        ),
        (
            "lazy_mergeability",
            Text,
            "`true` leaves mergeability unknown for the first `times` looks after a change.",
        ),
        ("search_lag", Text, "Hide new rows from search for this long on GitHub's clock."),
    ],
    needs: &[],
};

type Key = (&'static str, Form, &'static str);

const EQUALS: Key = ("equals", Text, "The whole text, a final newline aside.");
const CONTAINS: Key = ("contains", TEXTS, "Text that it must hold.");
const LACKS: Key = ("lacks", TEXTS, "Text that it must not hold.");
const MATCHES: Key = ("matches", TEXTS, "A regular expression that must find something in it.");
const JQ: Key = ("jq", TEXTS, "jq that must yield at least one value, and only true.");
const JUDGED: Key = ("judge", TEXTS, "A criterion, in words, that the judge must find to hold.");
const UNTIL: Key =
    ("until", Text, "jq over the turn's MCP calls that ends it, for a driver that cannot tell.");
const ARGS: Key = ("args", MapOf(&Any), "The tool's arguments.");
const CAPTURES: Key =
    ("capture", MapOf(&Map(&CAPTURE)), "Variables to take from the output, by name.");

pub(crate) static EXPECT: Shape = Shape {
    name: "Expect",
    keys: &[
        (
            "exit",
            Text,
            "The exit code; 0 by default. For a `tool`, 1 means that it answers with an error.",
        ),
        ("status", Text, "The HTTP status, such as 404 or 4xx; 2xx by default."),
        ("exists", Text, "Whether the file exists; true by default."),
        EQUALS,
        CONTAINS,
        LACKS,
        MATCHES,
        JQ,
        JUDGED,
        ("stderr", Map(&CHECKS), "What must hold of stderr."),
    ],
    needs: &[],
};

pub(crate) static CHECKS: Shape =
    Shape { name: "Checks", keys: &[EQUALS, CONTAINS, LACKS, MATCHES, JQ, JUDGED], needs: &[] };

pub(crate) static CAPTURE: Shape = Shape {
    name: "Capture",
    keys: &[
        ("jq", Text, "jq whose first value is taken, with its type."),
        ("matches", Text, "A regular expression whose first group is taken."),
    ],
    needs: &[&["jq", "matches"]],
};
