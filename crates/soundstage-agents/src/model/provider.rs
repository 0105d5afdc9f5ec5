//! A real provider, as the caller's variables name it. It holds no secret.

use http::{HeaderName, HeaderValue, Uri};
use serde::{Deserialize, Serialize};
use soundstage_core::failure::Failure;
use soundstage_core::problem::{Problem, suggest};
use url::Url;

use super::wire::Wire;
use crate::outside::stand_in;

/// Picks the service for an agent that could use any.
const CHOICE: &str = "SOUNDSTAGE_PROVIDER";

const CHOICES: [(&str, Service); 4] = [
    ("anthropic", Service::Anthropic),
    ("openai", Service::OpenAi),
    ("gemini", Service::Gemini),
    ("copilot", Service::Copilot),
];

/// The caller's variables that an agent is given, in a replay too. None is a secret.
pub(crate) const SETTINGS: &[&str] = &[
    COPILOT_TYPE,
    "COPILOT_PROVIDER_WIRE_API",
    "COPILOT_PROVIDER_MODEL_ID",
    "COPILOT_PROVIDER_WIRE_MODEL",
    "COPILOT_PROVIDER_MAX_PROMPT_TOKENS",
    "COPILOT_PROVIDER_MAX_OUTPUT_TOKENS",
];

pub(super) const COPILOT_TYPE: &str = "COPILOT_PROVIDER_TYPE";

/// Whose variables name an agent's provider.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Service {
    /// `ANTHROPIC_API_KEY` and the like.
    Anthropic,
    /// `OPENAI_API_KEY` and the like.
    OpenAi,
    /// `GEMINI_API_KEY` and the like.
    Gemini,
    /// `COPILOT_PROVIDER_*`, or Copilot's own sign-in.
    Copilot,
    /// Whichever of those the caller has set.
    Any,
}

/// Where a live model is, and which of the caller's variables holds its key.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provider {
    /// Without a final slash.
    base: String,
    origin: String,
    api: Api,
    /// A local model may need none.
    key: Option<Key>,
    /// Whether it is Copilot's own service.
    signed_in: bool,
    /// The model that the caller's variables name.
    pub(crate) model: Option<String>,
    /// What the agent must be told of the provider.
    pub(crate) settings: Vec<(String, String)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Api {
    /// The base has the version in it.
    OpenAi,
    Anthropic,
    Gemini,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Key {
    variable: String,
    header: String,
}

/// The variables by which one service is usually set up.
struct Usual {
    api: Api,
    url: &'static str,
    default_url: &'static str,
    /// Variables and the headers that they go in. The first that is set holds.
    keys: &'static [(&'static str, &'static str)],
    model: &'static str,
}

const BEARER: &str = "authorization";

const ANTHROPIC: Usual = Usual {
    api: Api::Anthropic,
    url: "ANTHROPIC_BASE_URL",
    default_url: "https://api.anthropic.com",
    keys: &[("ANTHROPIC_AUTH_TOKEN", BEARER), ("ANTHROPIC_API_KEY", "x-api-key")],
    model: "ANTHROPIC_MODEL",
};

const OPENAI: Usual = Usual {
    api: Api::OpenAi,
    url: "OPENAI_BASE_URL",
    default_url: "https://api.openai.com/v1",
    keys: &[("OPENAI_API_KEY", BEARER), ("CODEX_API_KEY", BEARER)],
    model: "OPENAI_MODEL",
};

const GEMINI: Usual = Usual {
    api: Api::Gemini,
    url: "GOOGLE_GEMINI_BASE_URL",
    default_url: "https://generativelanguage.googleapis.com",
    keys: &[("GEMINI_API_KEY", "x-goog-api-key"), ("GOOGLE_API_KEY", "x-goog-api-key")],
    model: "GEMINI_MODEL",
};

const COPILOT_OWN_KEY: Usual = Usual {
    api: Api::OpenAi,
    url: "COPILOT_PROVIDER_BASE_URL",
    default_url: "",
    keys: &[("COPILOT_PROVIDER_BEARER_TOKEN", BEARER), ("COPILOT_PROVIDER_API_KEY", BEARER)],
    model: "COPILOT_MODEL",
};

/// The caller's GH_TOKEN is not among the keys: it is for other things, and nobody means to send it.
const COPILOT_SIGN_IN: Usual = Usual {
    api: Api::OpenAi,
    url: "COPILOT_API_URL",
    default_url: "https://api.githubcopilot.com",
    keys: &[("COPILOT_GITHUB_TOKEN", BEARER)],
    model: "COPILOT_MODEL",
};

type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

impl Provider {
    /// Reads the caller's variables. Of a key, it only looks whether there is one.
    pub fn resolve(
        service: Service,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, Problem> {
        let set = |name: &str| Some(variable(name)?.trim().to_owned()).filter(|it| !it.is_empty());
        Self::of(service, &set)
    }

    /// The one origin that is called, such as `https://api.anthropic.com`.
    pub fn origin(&self) -> String {
        self.origin.clone()
    }

    /// The variable whose [`stand_in`] is sent to that origin.
    pub fn key_variable(&self) -> Option<&str> {
        self.key.as_ref().map(|key| key.variable.as_str())
    }

    fn of(service: Service, set: Lookup<'_>) -> Result<Self, Problem> {
        match service {
            Service::Anthropic => ANTHROPIC.keyed(set),
            Service::OpenAi => OPENAI.keyed(set),
            Service::Gemini => GEMINI.keyed(set),
            Service::Copilot => copilot(set),
            Service::Any => Self::of(choose(set)?, set),
        }
    }

    /// Where a request to our server goes. A key in its query is left behind.
    pub(super) fn address(&self, wire: Wire, ours: &Uri) -> Result<Uri, Failure> {
        let unversioned = ours.path().strip_prefix("/v1/").map(|rest| format!("/{rest}"));
        let unversioned = unversioned.as_deref().unwrap_or(ours.path());
        let path = match (self.api, wire) {
            (Api::OpenAi, Wire::Chat | Wire::Responses) => unversioned.to_owned(),
            (Api::Anthropic, Wire::Messages) => format!("/v1{unversioned}"),
            (Api::Gemini, Wire::Gemini) => ours.path().to_owned(),
            (Api::Anthropic | Api::Gemini, _) if unversioned == "/models" => ours.path().to_owned(),
            _ => {
                return Err(Failure::setup(format!(
                    "the agent speaks {}, and the provider at {} was set up for another API: set \
                     the variables of the agent's own provider, and {CHOICE} if there are several",
                    wire.name(),
                    self.origin,
                )));
            }
        };
        let pairs = ours.query().into_iter().flat_map(|query| query.split('&'));
        let query = pairs.filter(|pair| !pair.starts_with("key=")).collect::<Vec<_>>().join("&");
        let mark = if query.is_empty() { "" } else { "?" };
        let address = format!("{}{path}{mark}{query}", self.base).parse();
        address.map_err(|why| Failure::setup(format!("cannot address the provider: {why}")))
    }

    /// The headers to add to a request.
    pub(super) fn headers(&self) -> impl Iterator<Item = (HeaderName, HeaderValue)> {
        // Copilot CLI names itself so when it is signed in.
        let name = HeaderName::from_static("copilot-integration-id");
        let client =
            self.signed_in.then_some((name, HeaderValue::from_static("copilot-developer-cli")));
        self.key_header().into_iter().chain(client)
    }

    fn key_header(&self) -> Option<(HeaderName, HeaderValue)> {
        let Key { variable, header } = self.key.as_ref()?;
        let scheme = if header == BEARER { "Bearer " } else { "" };
        Some((header.parse().ok()?, format!("{scheme}{}", stand_in(variable)).parse().ok()?))
    }
}

impl Usual {
    fn keyed(&self, set: Lookup<'_>) -> Result<Provider, Problem> {
        let provider = self.read(set)?;
        if provider.key.is_some() {
            return Ok(provider);
        }
        let mut names: Vec<&str> = self.keys.iter().map(|(name, _)| *name).collect();
        names.sort_by_key(|name| !name.ends_with("_API_KEY"));
        Err(no_key(&format!("set {}", names.join(" or "))))
    }

    fn read(&self, set: Lookup<'_>) -> Result<Provider, Problem> {
        let text = set(self.url).unwrap_or_else(|| self.default_url.to_owned());
        let plain = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && url.username().is_empty()
                && url.password().or(url.query()).or(url.fragment()).is_none()
        };
        // The text is not shown, since it may hold a password.
        let url = Url::parse(&text).ok().filter(plain).ok_or_else(|| {
            Problem::new(format!("{} is not a provider's base URL", self.url))
                .hint("write http:// or https://, a host and perhaps a path, with no user or query")
        })?;
        let key = self.keys.iter().find(|(name, _)| set(name).is_some());
        Ok(Provider {
            base: url.as_str().trim_end_matches('/').to_owned(),
            origin: url.origin().ascii_serialization(),
            api: self.api,
            key: key.map(|&(name, header)| Key { variable: name.into(), header: header.into() }),
            signed_in: false,
            model: set(self.model),
            settings: Vec::new(),
        })
    }
}

fn no_key(how: &str) -> Problem {
    Problem::new("a live model needs a key, and none is set")
        .hint(format!("{how}; `--model script` and `--model replay` need none"))
}

/// Copilot runs offline in either case, and takes our server for its provider.
fn copilot(set: Lookup<'_>) -> Result<Provider, Problem> {
    let unsupported = [
        "COPILOT_PROVIDER_API_KEY_COMMAND",
        "COPILOT_PROVIDER_HEADERS",
        "COPILOT_PROVIDER_AZURE_API_VERSION",
    ];
    if let Some(name) = unsupported.iter().find(|name| set(name).is_some()) {
        let problem = Problem::new(format!("a live model cannot honour {name}"));
        return Err(
            problem.hint("unset it for this run, and give the key in COPILOT_PROVIDER_API_KEY")
        );
    }
    let signed_in = set(COPILOT_OWN_KEY.url).is_none();
    let usual = if signed_in { COPILOT_SIGN_IN } else { COPILOT_OWN_KEY };
    let mut provider = Provider { signed_in, ..usual.read(set)? };
    if signed_in && provider.key.is_none() {
        let own = "COPILOT_PROVIDER_BASE_URL and COPILOT_PROVIDER_API_KEY";
        return Err(no_key(&format!("set COPILOT_GITHUB_TOKEN, or {own}")));
    }
    provider.settings =
        SETTINGS.iter().filter_map(|&name| Some((name.into(), set(name)?))).collect();
    let header = match set(COPILOT_TYPE).as_deref() {
        None | Some("openai") => BEARER,
        Some("anthropic") => {
            provider.api = Api::Anthropic;
            "x-api-key"
        }
        // Only the address and the header set Azure apart, and both are the relay's business.
        Some("azure") => {
            if !provider.base.ends_with("/openai/v1") {
                provider.base += "/openai/v1";
            }
            provider.settings.retain(|(name, _)| name != COPILOT_TYPE);
            "api-key"
        }
        Some(other) => {
            let problem = Problem::new(format!("{COPILOT_TYPE} names no type of provider"));
            return Err(problem.hint(suggest(other, ["openai", "anthropic", "azure"])));
        }
    };
    if let Some(key) = provider.key.as_mut().filter(|key| key.variable.ends_with("_API_KEY")) {
        key.header = header.to_owned();
    }
    provider.model = provider.model.or_else(|| set("COPILOT_PROVIDER_MODEL_ID"));
    Ok(provider)
}

fn choose(set: Lookup<'_>) -> Result<Service, Problem> {
    if let Some(name) = set(CHOICE) {
        let chosen = CHOICES.iter().find(|(known, _)| *known == name);
        return chosen.map(|(_, service)| *service).ok_or_else(|| {
            Problem::new(format!("{CHOICE} names no provider"))
                .hint(suggest(&name, CHOICES.map(|(known, _)| known)))
        });
    }
    let usable: Vec<_> = CHOICES
        .iter()
        .filter(|(_, service)| Provider::of(*service, set).is_ok_and(|it| !it.signed_in))
        .collect();
    match usable[..] {
        [(_, service)] => Ok(*service),
        [] => Err(no_key("set ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY")),
        _ => {
            let names: Vec<&str> = usable.iter().map(|(name, _)| *name).collect();
            Err(Problem::new("several providers are set up, and this agent could use any")
                .hint(format!("set {CHOICE} to {}", names.join(" or "))))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where a request goes and the headers that it gets, or the problem.
    fn sent(service: Service, variables: &str, wire: Wire, path: &str) -> String {
        let pairs = || variables.split(' ').filter_map(|pair| pair.split_once('='));
        let variable = |name: &str| Some(pairs().find(|(other, _)| *other == name)?.1.to_owned());
        let provider = Provider::resolve(service, variable).map_err(Failure::from);
        let described = provider.and_then(|provider| {
            let headers: Vec<_> = provider.headers().collect();
            Ok(format!("{} {headers:?}", provider.address(wire, &path.parse().unwrap())?))
        });
        described.unwrap_or_else(|failure| failure.message)
    }

    #[test]
    fn each_service_goes_to_its_own_address_with_a_stand_in() {
        use Service::{Anthropic, Any, Copilot, OpenAi};
        let chat = (Wire::Chat, "/v1/chat/completions");
        let messages = (Wire::Messages, "/v1/messages?beta=true");
        let gemini = (Wire::Gemini, "/v1beta/models/m:countTokens?key=x");
        let own = "COPILOT_GITHUB_TOKEN=SECRET COPILOT_PROVIDER_BASE_URL=https://own.example";
        let azure = format!("{own} COPILOT_PROVIDER_TYPE=azure COPILOT_PROVIDER_API_KEY=SECRET");
        let both = "OPENAI_API_KEY=SECRET GEMINI_API_KEY=SECRET";
        let chosen = format!("{both} SOUNDSTAGE_PROVIDER=gemini");
        for (service, variables, (wire, path), expected) in [
            (
                Anthropic,
                "ANTHROPIC_API_KEY=SECRET",
                messages,
                r#"https://api.anthropic.com/v1/messages?beta=true [("x-api-key", "soundstage-"#,
            ),
            (Anthropic, "ANTHROPIC_AUTH_TOKEN=SECRET", messages, "Bearer soundstage-"),
            (
                Anthropic,
                "ANTHROPIC_API_KEY= OPENAI_API_KEY=SECRET",
                messages,
                "set ANTHROPIC_API_KEY or",
            ),
            (OpenAi, "OPENAI_API_KEY=SECRET", chat, "https://api.openai.com/v1/chat/completions "),
            (OpenAi, "OPENAI_API_KEY=SECRET", messages, "set up for another API"),
            (
                OpenAi,
                "OPENAI_API_KEY=k OPENAI_BASE_URL=https://u:SECRET@x.example",
                chat,
                "not a provider's base URL",
            ),
            (
                Copilot,
                "COPILOT_GITHUB_TOKEN=SECRET",
                chat,
                "https://api.githubcopilot.com/chat/completions ",
            ),
            (Copilot, "COPILOT_GITHUB_TOKEN=SECRET", chat, "copilot-developer-cli"),
            (Copilot, "GH_TOKEN=SECRET", chat, "needs a key"),
            (Copilot, own, chat, "https://own.example/chat/completions []"),
            (
                Copilot,
                &azure,
                chat,
                r#"https://own.example/openai/v1/chat/completions [("api-key""#,
            ),
            (Any, both, chat, "set SOUNDSTAGE_PROVIDER to openai or gemini"),
            (Any, &chosen, gemini, "googleapis.com/v1beta/models/m:countTokens [("),
        ] {
            let sent = sent(service, variables, wire, path);
            assert!(sent.contains(expected) && !sent.contains("SECRET"), "{variables}: {sent}");
        }
    }
}
