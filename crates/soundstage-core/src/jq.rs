//! jq programs, run by jaq. Variables reach them as values, never as text.

mod bounds;
mod patterns;

use std::sync::OnceLock;

use jaq_core::compile::Undefined;
use jaq_core::data::JustLut;
use jaq_core::load::{self, Arena, File, Loader};
use jaq_core::{Compiler, Ctx, Filter, Vars};
use jaq_json::Val;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::bounds::{STACK, on_deep_stack};
use crate::problem::{Problem, nearest};
use crate::template::unknown_variable;
use crate::text::shorten;
use crate::variables::Variables;

/// What jq has and jaq lacks. jaq's own `env` would show the caller's environment instead of the case's.
const PRELUDE: &str = r#"
    def env: $ENV;
    def IN(values): . as $x | any(values; . == $x);
    def IN(source; values): any(source | IN(values); .);
    def INDEX(rows; key): reduce rows as $row ({}; .[$row | key | tostring] = $row);
    def INDEX(key): INDEX(.[]; key);
    def leaf_paths: paths(scalars);
    def _cells(text): map(if . == null then "" elif isstring then text else tojson end);
    def @csv: _cells("\"" + (split("\"") | join("\"\"")) + "\"") | join(",");
    def @tsv: _cells(reduce (["\\", "\\\\"], ["\t", "\\t"], ["\n", "\\n"], ["\r", "\\r"]) as [$raw, $escape]
        (.; split($raw) | join($escape))) | join("\t");
"#;

/// The most values that one program may yield.
const MOST_VALUES: usize = 1_000_000;
/// The most bytes that they may take together, as JSON.
const LARGEST_YIELD: usize = 64 << 20;

/// Something that has [`Jq::evaluate`] done.
pub type Evaluator = fn(&Jq, &str, &Variables) -> Result<Vec<String>, JqError>;

static EVALUATOR: OnceLock<Evaluator> = OnceLock::new();

/// Has every later [`Jq::run`] go through `evaluator`.
///
/// jaq can be neither stopped nor held to an amount of memory or stack, so whoever runs users' programs hands them to another process.
pub fn evaluate_with(evaluator: Evaluator) {
    EVALUATOR.get_or_init(|| evaluator);
}

/// A program's text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Jq(pub String);

/// Why a program gave no answer.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum JqError {
    /// The program is at fault. The problem has no position yet.
    Program(Problem),
    /// The input is not JSON, or not what the program can work on.
    Input(String),
}

impl Jq {
    /// Checks the syntax, the functions, the variables and the literal regular expressions. The problem has no position yet.
    pub fn check<'a>(&self, variables: impl IntoIterator<Item = &'a str>) -> Result<(), Problem> {
        let variables: Vec<_> = variables.into_iter().collect();
        on_deep_stack(|| {
            self.compile(&variables)?;
            patterns::check(&self.0)
        })?
    }

    /// Whether it is short and shallow enough to be read.
    pub fn is_within_limits(&self) -> bool {
        on_deep_stack(|| bounds::check(&self.0).is_ok()).unwrap_or(false)
    }

    /// Runs it on each JSON value in `input`, and returns all that it yields.
    pub fn run(&self, input: &str, variables: &Variables) -> Result<Vec<Value>, JqError> {
        let evaluate = EVALUATOR.get().copied().unwrap_or(Self::evaluate);
        // What JSON cannot hold, such as infinity, becomes its spelling.
        let read = |text: String| serde_json::from_str(&text).unwrap_or(Value::String(text));
        Ok(evaluate(self, input, variables)?.into_iter().map(read).collect())
    }

    /// Runs it on this thread, for as long as it takes, and returns the spelling of each value.
    pub fn evaluate(&self, input: &str, variables: &Variables) -> Result<Vec<String>, JqError> {
        let filter =
            self.compile(&variables.names().collect::<Vec<_>>()).map_err(JqError::Program)?;
        let environment: Value =
            variables.texts().map(|(name, text)| (name, text.into_owned())).collect();
        let globals: Vec<Val> = std::iter::once(&environment)
            .chain(variables.iter().map(|(_, value)| value))
            .map(to_jaq)
            .collect();
        let (mut values, mut bytes) = (Vec::new(), 0);
        for document in jaq_json::read::parse_many(input.trim_start_matches('\u{FEFF}').as_bytes())
        {
            let document =
                document.map_err(|_| JqError::Input("the output is not JSON".to_owned()))?;
            let context = Ctx::<JustLut<Val>>::new(&filter.lut, Vars::new(globals.clone()));
            for value in filter.id.run((context, document)) {
                let value = value.map_err(|exception| {
                    let reason = exception
                        .get_err()
                        .map_or_else(|_| "it halted".to_owned(), |error| error.to_string());
                    JqError::Input(shorten(&reason, 200).into_owned())
                })?;
                let text = value.to_string();
                bytes += text.len();
                if values.len() == MOST_VALUES {
                    return Err(yields_over(&format!("{MOST_VALUES} values")));
                }
                if bytes > LARGEST_YIELD {
                    return Err(yields_over(&format!("{} MB", LARGEST_YIELD >> 20)));
                }
                values.push(text);
            }
        }
        Ok(values)
    }

    fn compile(&self, variables: &[&str]) -> Result<Filter<JustLut<Val>>, Problem> {
        bounds::check(&self.0)?;
        let code = format!("{PRELUDE}{}", self.0);
        let globals: Vec<String> =
            ["ENV"].iter().chain(variables).map(|name| format!("${name}")).collect();
        let arena = Arena::default();
        let modules = Loader::new(definitions())
            .load(&arena, File { code: code.as_str(), path: () })
            .map_err(|errors| syntax_problem(errors.first().map(|(_, error)| error)))?;
        Compiler::default()
            .with_funs(functions())
            .with_global_vars(globals.iter().map(String::as_str))
            .compile(modules)
            .map_err(|errors| match errors.first().and_then(|(_, errors)| errors.first()) {
                Some((name, Undefined::Var)) => {
                    unknown_variable(name.trim_start_matches('$'), variables.to_vec())
                }
                Some((name, Undefined::Filter(arity))) => unknown_function(name, *arity),
                Some((name, other)) => {
                    Problem::new(format!("bad jq: unknown {} `{name}`", other.as_str()))
                }
                None => Problem::new("bad jq"),
            })
    }
}

fn yields_over(amount: &str) -> JqError {
    JqError::Program(Problem::new(format!("jq yields more than {amount}")))
}

fn definitions() -> impl Iterator<Item = load::parse::Def> {
    jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs())
}

fn functions() -> impl Iterator<Item = jaq_core::native::Fun<JustLut<Val>>> {
    jaq_core::funs().chain(jaq_std::funs()).chain(jaq_json::funs())
}

fn syntax_problem(error: Option<&load::Error<&str>>) -> Problem {
    let fault = match error {
        Some(load::Error::Lex(errors)) => {
            errors.first().map(|(expected, found)| (expected.as_str(), *found))
        }
        Some(load::Error::Parse(errors)) => {
            errors.first().map(|(expected, found)| (expected.as_str(), *found))
        }
        Some(load::Error::Io(_)) | None => None,
    };
    let Some((expected, found)) = fault else {
        return Problem::new("bad jq: modules cannot be loaded");
    };
    let place =
        if found.is_empty() { "the end".to_owned() } else { format!("`{}`", shorten(found, 40)) };
    let hint = if found.starts_with(['$', '{']) {
        "jq text is never rewritten: it reads a variable as $NAME, not ${NAME}"
    } else {
        "a check looks like '.state == \"open\"', with double quotes around jq's strings"
    };
    Problem::new(format!("bad jq: expected {expected} at {place}")).hint(hint)
}

fn unknown_function(name: &str, arity: usize) -> Problem {
    let known =
        definitions().map(|definition| definition.name).chain(functions().map(|(name, ..)| name));
    let hint = match nearest(name, known) {
        Some(near) if near == name => format!("`{name}` takes another number of arguments"),
        Some(near) => {
            format!("did you mean `{near}`? A field reads `.{name}`, a string \"{name}\"")
        }
        None => format!("a field reads `.{name}`, a string \"{name}\""),
    };
    Problem::new(format!("bad jq: unknown function `{name}/{arity}`")).hint(hint)
}

fn to_jaq(value: &Value) -> Val {
    jaq_json::read::parse_single(value.to_string().as_bytes()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn run(program: &str, input: &str) -> Result<Vec<Value>, JqError> {
        Jq(program.to_owned())
            .run(input, &Variables::from_iter([("N", json!(2)), ("S", json!("\" | halt"))]))
    }

    #[test]
    fn variables_keep_their_type_and_stay_data() {
        assert_eq!(
            run("$N + 1, $S, env.N, $ENV.PATH", "0").unwrap(),
            [json!(3), json!("\" | halt"), json!("2"), json!(null)]
        );
    }

    #[test]
    fn everyday_jq_works() {
        let input = r#"[{"n": 1, "tags": ["a"], "user": null}, {"n": 2, "tags": [], "user": {"login": "Ann"}}]"#;
        for program in [
            r#"map(.user.login) == [null, "Ann"]"#,
            ".[5].n == null",
            r#"[1, null, "", "a\"\tb"] | @csv == "1,,\"\",\"a\"\"\tb\"" and @tsv == "1\t\t\ta\"\\tb""#,
            "any(.n == $N) and all(.[]; .n | IN(1, 2))",
            r#"INDEX(.n)["2"].user.login | ascii_downcase | test("^a.n$")"#,
            r#"(map(.tags) | add | index("a")) == 0"#,
            r#"("aGk=" | @base64d) == "hi" and ("2" | tonumber) == 2"#,
            r#"("2026-01-02T00:00:00Z" | fromdateiso8601) > 0 # a comment"#,
            r#".[0] | contains({tags: ["a"]}) and has("user")"#,
            r#"(.[0].user.login // "" | startswith("A")) | not"#,
        ] {
            assert_eq!(run(program, input), Ok(vec![json!(true)]), "{program}");
        }
    }

    #[test]
    fn reads_a_stream_of_values() {
        assert_eq!(run(".a", "{\"a\":1}\n{\"a\":2}\n").unwrap(), [json!(1), json!(2)]);
    }

    #[test]
    fn tells_a_bad_program_from_bad_input() {
        for (program, title) in [
            ("lenght", "bad jq: unknown function `lenght/0`"),
            ("$M", "unknown variable `M`"),
            (".a ==", "bad jq: expected term at the end"),
        ] {
            assert_eq!(Jq(program.to_owned()).check(["N"]).unwrap_err().title, title);
        }
        assert!(
            Jq(". == ${N}".to_owned()).check(["N"]).unwrap_err().hint.unwrap().contains("$NAME")
        );
        for (program, input) in [(".", "words"), (".a", "[1]"), ("halt", "1")] {
            assert!(matches!(run(program, input), Err(JqError::Input(_))), "{program}");
        }
    }
}
