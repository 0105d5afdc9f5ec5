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
    /// The model that the caller's variables name.
    pub(super) model: Option<String>,
    /// What the agent must be told of the provider.
    pub(super) settings: Vec<(String, Option<String>)>,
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

    pub(super) fn key_header(&self) -> Option<(HeaderName, HeaderValue)> {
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
            model: set(self.model),
            settings: Vec::new(),
        })
    }
}

fn no_key(how: &str) -> Problem {
    Problem::new("a live model needs a key, and none is set")
        .hint(format!("{how}; `--model script` and `--model replay` need none"))
}

fn copilot(set: Lookup<'_>) -> Result<Provider, Problem> {
    if set(COPILOT_OWN_KEY.url).is_none() {
        return Err(no_key("set COPILOT_PROVIDER_BASE_URL and COPILOT_PROVIDER_API_KEY"));
    }
    COPILOT_OWN_KEY.read(set)
}

fn choose(set: Lookup<'_>) -> Result<Service, Problem> {
    if let Some(name) = set(CHOICE) {
        let chosen = CHOICES.iter().find(|(known, _)| *known == name);
        return chosen.map(|(_, service)| *service).ok_or_else(|| {
            Problem::new(format!("{CHOICE} names no provider"))
                .hint(suggest(&name, CHOICES.map(|(known, _)| known)))
        });
    }
    let usable: Vec<_> =
        CHOICES.iter().filter(|(_, service)| Provider::of(*service, set).is_ok()).collect();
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
