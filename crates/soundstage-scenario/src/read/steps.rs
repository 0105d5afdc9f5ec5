//! Steps.

use soundstage_core::position::Spanned;
use soundstage_core::template::{JsonTemplate, Template};

use super::expect::{captures, expect};
use super::fields::{Field, Fields};
use super::script::{script, tool_use};
use crate::format::{ACTIONS, AUDIT, DELIVER, EXPECT, FAULT, FITS, PROMPT_FILE, REDELIVER, STEP};
use crate::step::{
    Action, Api, Deliver, Dispatch, File, Order, Phase, Prompt, PromptText, Run, Show, Step, Turns,
};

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
        show: fields.read("show", show),
    }
}

fn show(field: Field<'_>) -> Option<Show> {
    match field.node.scalar().map(|scalar| scalar.text.as_str()) {
        Some("true") => Some(Show::All),
        Some("false") => None,
        _ => field.jq().map(Show::Jq),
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
        "transcript" => Action::Transcript(turns(verb)),
        "usage" => Action::Usage(turns(verb)),
        "calls" => Action::Calls { since: since(verb) },
        "tool" => Action::Tool(tool_use(verb, fields)?),
        "api" => Action::Api(Api {
            body: fields.get("body").map(Field::json),
            request: verb.template()?,
        }),
        "file" => Action::File(file(verb, fields)?),
        "audit" => Action::Audit { since: since(verb) },
        "workflow" => Action::Workflow(Dispatch {
            inputs: fields.all("inputs", |field| {
                field.entries().map(|it| (it.key.to_owned(), it.variable())).collect()
            }),
            reference: fields.read("ref", Field::template),
            repo: fields.read("repo", Field::template),
            file: verb.template()?,
        }),
        "settle" => {
            expect_word(verb, "true", "`true`");
            Action::Settle
        }
        "deliveries" => Action::Deliveries { since: since(verb) },
        "deliver" => Action::Deliver(deliver(&verb.fields(&DELIVER))?),
        "redeliver" if verb.is_map() => {
            Action::Redeliver { event: verb.fields(&REDELIVER).read("event", Field::template) }
        }
        "redeliver" => {
            expect_word(verb, "last", "`last` or {event: NAME}");
            Action::Redeliver { event: None }
        }
        "start" => Action::Service { order: Order::Start, name: verb.template()? },
        "stop" => Action::Service { order: Order::Stop, name: verb.template()? },
        "restart" => Action::Service { order: Order::Restart, name: verb.template()? },
        "clock" => Action::Clock(verb.setting()?),
        "fault" => Action::Fault(fault(verb)),
        _ => Action::Phase(phase(verb, fields)),
    })
}

fn prompt(verb: Field<'_>, fields: &Fields<'_>) -> Prompt {
    let inner = verb.is_map().then(|| verb.fields(&PROMPT_FILE));
    let text = match &inner {
        Some(inner) => inner.read("file", Field::template).map(PromptText::File),
        None => verb.template().map(PromptText::Inline),
    };
    let mut untils = fields.get("until").into_iter().chain(inner.and_then(|it| it.get("until")));
    let until = untils.next().and_then(Field::jq);
    untils.for_each(|second| second.refuse("this prompt has `until` twice", "keep one"));
    let blank =
        || PromptText::Inline(Spanned { value: Template::literal(""), at: verb.key_at.clone() });
    Prompt {
        text: text.unwrap_or_else(blank),
        session: fields.read("session", Field::template),
        script: fields.all("script", script),
        until,
    }
}

fn turns(verb: Field<'_>) -> Turns {
    if verb.node.scalar().is_some_and(|scalar| scalar.text == "all") {
        return Turns::All;
    }
    expect_word(verb, "last", "`last` or `all`");
    Turns::Last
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
    expect_word(verb, "all", "`all` or {since: ID}");
    None
}

fn expect_word(verb: Field<'_>, word: &str, forms: &str) {
    if verb.node.scalar().is_none_or(|scalar| scalar.text != word) {
        verb.mismatch(forms);
    }
}

fn deliver(fields: &Fields<'_>) -> Option<Deliver> {
    let (app, event) = (fields.read("app", Field::template), fields.read("event", Field::template));
    Some(Deliver {
        signed: fields.read("signed", Field::setting),
        payload: fields.get("payload")?.json(),
        app: app?,
        event: event?,
    })
}

fn fault(verb: Field<'_>) -> Spanned<JsonTemplate> {
    let key = |field: Field<'_>| Spanned {
        value: Template::literal(field.key),
        at: field.key_at.clone(),
    };
    let entries = verb.fields(&FAULT).iter().map(|field| (key(field), field.json())).collect();
    Spanned { value: JsonTemplate::Map(entries), at: verb.key_at.clone() }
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
