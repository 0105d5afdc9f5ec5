//! The stand-ins of tests/stand_ins, put on a stage.

use std::sync::Arc;
use std::time::Duration;

use soundstage_agents::outside::Loopback;
use soundstage_agents::{McpServer, McpSource, Tap, TapSetup};
use soundstage_process::Limit;

use crate::stage::Stage;

/// Limits for something that has to start before it can hang, which takes a while on a busy machine.
pub(crate) const PATIENCE: [u64; 5] = [1, 3, 9, 27, 81];

impl Stage {
    /// Puts a stand-in on PATH.
    pub(crate) fn install(&self, name: &str, stand_in: &str) {
        let folder = env!("CARGO_MANIFEST_DIR").replace('\'', r"'\''");
        let start = format!("exec python3 -B '{folder}/tests/stand_ins/{stand_in}.py' \"$@\"");
        self.put_program(&format!("bin/{name}"), &format!("#!/bin/sh\n{start}\n"));
    }

    pub(crate) fn allow(&mut self, seconds: u64) {
        self.limit = Limit::new(Duration::from_secs(seconds), self.cancel.clone());
    }

    /// Gives the agent the server `notes`, which works in `home`.
    pub(crate) async fn tap_notes(&mut self, port: Option<u16>) -> Tap {
        self.install("notes-server", "notes_server");
        let source = McpSource::Command { run: "notes-server".to_owned(), env: Vec::new() };
        let scratch = tempfile::tempdir_in(self.path("")).unwrap().keep();
        let setup = TapSetup {
            servers: vec![McpServer { name: "notes".to_owned(), source }],
            env: self.setup.env.clone(),
            cwd: self.path("home"),
            folder: scratch.clone(),
            evidence: scratch,
            port,
            outside: Arc::new(Loopback),
            bridge: vec!["bridge".into()],
        };
        let tap = Tap::start(setup, &self.limit).await.unwrap();
        self.setup.tap = Some(tap.clone());
        tap
    }
}
