//! Steps.

use soundstage_core::position::Spanned;
use soundstage_core::template::Template;

use super::expect::{captures, expect};
use super::fields::{Field, Fields};
use super::script::script;
use crate::format::{ACTIONS, AUDIT, EXPECT, FITS, PROMPT_FILE, STEP};
use crate::step::{Action, Api, File, Phase, Prompt, PromptText, Run, Step};

pub(super) fn steps(field: Field<'_>) -> Vec<Step> {
    field.list().map(step).collect()
}

fn step(field: Field<'_>) -> Step {
    let fields = field.fields(&STEP);
    let expected = fields.get("expect").map(|field| field.filled().fields(&EXPECT));
    let verb = fields.one_of(ACTIONS);
    if let Some(verb) = verb {
        let inner = expected.iter().filter(|_| verb.key != "phase").flat_map(Fields::iter);
        fields.iter().chain(inner).for_each(|field| refuse_misfit(field, verb.key));
    }
    Step {
        at: field.node.at.clone(),
        // A faulty step still declares its id and its captures.
        action: verb
            .and_then(|verb| action(verb, &fields))
            .unwrap_or(Action::Run(Run { command: String::new(), unchanged: Vec::new() })),
        name: fields.read("name", Field::template).map(|name| name.value),
        id: fields.read("id", Field::text).map(|id| id.value),
        actor: fields.read("as", Field::template),
        env: fields.all("env", Field::assignments),
        cwd: fields.read("cwd", Field::template),
        timeout: fields.read("timeout", Field::setting),
        condition: fields.read("if", Field::jq),
        only: fields.read("only", Field::setting),
        within: fields.read("within", Field::setting),
        expect: expected.as_ref().map(expect).unwrap_or_default(),
        capture: fields.all("capture", captures),
    }
}

fn refuse_misfit(field: Field<'_>, verb: &str) {
    let Some((key, verbs)) = FITS.iter().find(|(key, _)| *key == field.key) else { return };
    if !verbs.contains(&verb) {
        let hint = format!("it goes with `{}`", verbs.join("`, `"));
        field.refuse(format!("`{key}` does not go with `{verb}`"), hint);
    }
}

fn action(verb: Field<'_>, fields: &Fields<'_>) -> Option<Action> {
    Some(match verb.key {
        "run" => Action::Run(Run {
            unchanged: fields.all("unchanged", |field| field.filled().templates()),
            command: verb.shell()?.value,
        }),
        "prompt" => Action::Prompt(prompt(verb, fields)),
        "api" => Action::Api(Api {
            body: fields.get("body").map(Field::json),
            request: verb.template()?,
        }),
        "file" => Action::File(file(verb, fields)?),
        "audit" => Action::Audit { since: since(verb) },
        _ => Action::Phase(phase(verb, fields)),
    })
}

fn prompt(verb: Field<'_>, fields: &Fields<'_>) -> Prompt {
    if fields.get("script").is_none() {
        verb.refuse(
            "this prompt has no `script`",
            "the model is scripted: add `script` with what it does, such as [{say: Done.}]",
        );
    }
    let text = if verb.is_map() {
        verb.fields(&PROMPT_FILE).read("file", Field::template).map(PromptText::File)
    } else {
        verb.template().map(PromptText::Inline)
    };
    let blank =
        || PromptText::Inline(Spanned { value: Template::literal(""), at: verb.key_at.clone() });
    Prompt {
        text: text.unwrap_or_else(blank),
        session: fields.read("session", Field::template),
        script: fields.all("script", script),
    }
}

fn file(verb: Field<'_>, fields: &Fields<'_>) -> Option<File> {
    if let (Some(repo), None) = (fields.get("repo"), fields.get("ref")) {
        repo.refuse(
            "`repo` needs a `ref`",
            "add one, such as `ref: main`; without it the working folder is read",
        );
    }
    Some(File {
        reference: fields.read("ref", Field::template),
        repo: fields.read("repo", Field::template),
        path: verb.template()?,
    })
}

fn since(verb: Field<'_>) -> Option<Spanned<String>> {
    if verb.is_map() {
        return verb.fields(&AUDIT).read("since", Field::text);
    }
    if verb.node.scalar().is_none_or(|scalar| scalar.text != "all") {
        verb.mismatch("`all` or {since: ID}");
    }
    None
}

fn phase(verb: Field<'_>, fields: &Fields<'_>) -> Phase {
    if fields.get("steps").is_none() {
        verb.refuse("this phase has no `steps`", "add `steps`, in line with `phase`");
    }
    Phase {
        name: verb.template().map_or_else(|| Template::literal(""), |name| name.value),
        each: fields.all("each", |field| field.filled().list().map(Field::assignments).collect()),
        steps: fields.all("steps", |field| steps(field.filled())),
    }
}
