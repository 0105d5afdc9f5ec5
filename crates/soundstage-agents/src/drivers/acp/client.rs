//! Our side of the protocol: an editor with no files or terminals of its own, which allows everything.

use std::path::Path;

use agent_client_protocol_schema::ProtocolVersion;
use agent_client_protocol_schema::v1::{
    AgentCapabilities, Error, ErrorCode, Implementation, InitializeRequest, InitializeResponse,
    LoadSessionRequest, McpServer, McpServerHttp, McpServerSse, McpServerStdio, NewSessionRequest,
    NewSessionResponse, PermissionOptionKind, PromptRequest, PromptResponse,
    RequestPermissionOutcome, RequestPermissionRequest, RequestPermissionResponse,
    ResumeSessionRequest, SelectedPermissionOutcome, SessionId, SessionNotification,
};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use super::account::Account;
use super::connection::{Broken, Connection, Message};
use crate::Endpoint;

/// Why a request has no answer that we can use.
pub(super) enum Fault {
    Broken(Broken),
    Refused(Error),
    /// The answer is not what the protocol prescribes, for this reason.
    Unreadable(String),
}

impl From<Broken> for Fault {
    fn from(broken: Broken) -> Self {
        Self::Broken(broken)
    }
}

pub(super) struct Client {
    pub connection: Connection,
    /// Its answer to `initialize`.
    pub hello: Option<InitializeResponse>,
    /// The method of the latest request.
    pub asked: &'static str,
    requests: u64,
}

impl Client {
    pub(super) fn new(connection: Connection) -> Self {
        Self { connection, hello: None, asked: "initialize", requests: 0 }
    }

    pub(super) async fn initialize(&mut self) -> Result<(), Fault> {
        let us = Implementation::new("soundstage", env!("CARGO_PKG_VERSION"));
        let request = InitializeRequest::new(ProtocolVersion::V1).client_info(us);
        let hello: InitializeResponse = self.request("initialize", request, |_| ()).await?;
        if hello.protocol_version != ProtocolVersion::V1 {
            let version = hello.protocol_version.as_u16();
            return Err(Fault::Unreadable(format!("it speaks version {version}, and we speak 1")));
        }
        self.hello = Some(hello);
        Ok(())
    }

    fn capabilities(&self) -> AgentCapabilities {
        self.hello.as_ref().map(|hello| hello.agent_capabilities.clone()).unwrap_or_default()
    }

    /// Whether a session can outlive the process that it began in.
    pub(super) fn can_reopen(&self) -> bool {
        let capabilities = self.capabilities();
        capabilities.load_session || capabilities.session_capabilities.resume.is_some()
    }

    pub(super) async fn new_session(
        &mut self,
        cwd: &Path,
        endpoints: &[Endpoint],
    ) -> Result<SessionId, Fault> {
        let request = NewSessionRequest::new(cwd).mcp_servers(self.servers(endpoints));
        let opened: NewSessionResponse = self.request("session/new", request, |_| ()).await?;
        Ok(opened.session_id)
    }

    /// The history that loading plays back belongs to earlier turns, so it is dropped.
    pub(super) async fn reopen(
        &mut self,
        id: SessionId,
        cwd: &Path,
        endpoints: &[Endpoint],
    ) -> Result<(), Fault> {
        let servers = self.servers(endpoints);
        let _: IgnoredAny = if self.capabilities().load_session {
            let request = LoadSessionRequest::new(id, cwd).mcp_servers(servers);
            self.request("session/load", request, |_| ()).await?
        } else {
            let request = ResumeSessionRequest::new(id, cwd).mcp_servers(servers);
            self.request("session/resume", request, |_| ()).await?
        };
        Ok(())
    }

    pub(super) async fn prompt(
        &mut self,
        id: SessionId,
        text: &str,
        account: &mut Account,
    ) -> Result<PromptResponse, Fault> {
        let request = PromptRequest::new(id.clone(), vec![text.to_owned().into()]);
        let note = |notification: SessionNotification| {
            if notification.session_id == id {
                account.note(notification.update);
            }
        };
        self.request("session/prompt", request, note).await
    }

    /// Every agent must take stdio, but it costs a process, and some drop it without a word.
    fn servers(&self, endpoints: &[Endpoint]) -> Vec<McpServer> {
        let takes = self.capabilities().mcp_capabilities;
        let server = |Endpoint { name, http, sse, stdio }: &Endpoint| {
            if takes.http {
                McpServer::Http(McpServerHttp::new(name, http))
            } else if takes.sse {
                McpServer::Sse(McpServerSse::new(name, sse))
            } else {
                let mut words = stdio.iter().map(|word| word.to_string_lossy().into_owned());
                let program = words.next().unwrap_or_default();
                McpServer::Stdio(McpServerStdio::new(name, program).args(words.collect()))
            }
        };
        endpoints.iter().map(server).collect()
    }

    async fn request<T: DeserializeOwned>(
        &mut self,
        method: &'static str,
        params: impl Serialize,
        mut note: impl FnMut(SessionNotification),
    ) -> Result<T, Fault> {
        let unreadable = |error: serde_json::Error| Fault::Unreadable(error.to_string());
        self.asked = method;
        self.requests += 1;
        let ours = json!(self.requests);
        let params = serde_json::to_value(params).map_err(unreadable)?;
        let request = json!({"jsonrpc": "2.0", "id": ours, "method": method, "params": params});
        self.connection.send(&request).await?;
        loop {
            let Message { id, method, params, result, error, .. } =
                self.connection.receive().await?;
            match (method.as_deref(), id, error) {
                (Some(method), Some(id), _) => {
                    self.connection.send(&response(&id, method, params)).await?;
                }
                // The protocol grows, so an update of a kind that we do not know is no fault.
                (Some("session/update"), None, _) => {
                    serde_json::from_value(params).into_iter().for_each(&mut note);
                }
                // An error has no id if the agent could not read the request.
                (None, id, Some(error)) if id.as_ref().is_none_or(|id| *id == ours) => {
                    return Err(Fault::Refused(serde_json::from_value(error).map_err(unreadable)?));
                }
                (None, Some(id), None) if id == ours => {
                    return serde_json::from_value(result).map_err(unreadable);
                }
                _ => {}
            }
        }
    }
}

fn response(id: &Value, method: &str, params: Value) -> Value {
    let result = match method {
        "session/request_permission" => {
            serde_json::from_value(params).map(allow).map_err(|_| ErrorCode::InvalidParams)
        }
        _ => Err(ErrorCode::MethodNotFound),
    };
    match result {
        Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
        Err(code) => json!({"jsonrpc": "2.0", "id": id, "error": Error::from(code)}),
    }
}

/// "Always" comes second, because an agent may save it in the working folder.
fn allow(request: RequestPermissionRequest) -> RequestPermissionResponse {
    let chosen = [PermissionOptionKind::AllowOnce, PermissionOptionKind::AllowAlways]
        .into_iter()
        .find_map(|kind| request.options.iter().find(|option| option.kind == kind));
    RequestPermissionResponse::new(chosen.map_or(RequestPermissionOutcome::Cancelled, |option| {
        RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id.clone()))
    }))
}
