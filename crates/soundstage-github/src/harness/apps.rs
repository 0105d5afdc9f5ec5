//! What a case needs to know of the world's Apps.

use std::{io, thread};

use soundstage_core::audit::{Source, TokenUse};
use soundstage_core::variables::given_name;
use soundstage_world::App;

use super::environment::absolute;
use super::{Error, Server};

impl Server {
    /// Each App's id, installation, private key and webhook secret. Keys that do not exist yet are made side by side.
    pub fn app_env(&self) -> Result<Vec<(String, String)>, Error> {
        let apps: Vec<App> = self.0.world.lock().apps().cloned().collect();
        let keys = &self.0.app_keys;
        thread::scope(|scope| {
            let makers: Vec<_> =
                apps.iter().map(|app| scope.spawn(move || keys.private_key(&app.name))).collect();
            let mut variables = Vec::new();
            for (app, maker) in apps.iter().zip(makers) {
                let key =
                    maker.join().map_err(|_| io::Error::other("cannot make an RSA key"))??;
                let values = [
                    ("APP_ID", app.id.to_string()),
                    ("INSTALLATION_ID", app.installation.to_string()),
                    ("PRIVATE_KEY_PATH", absolute(&key)?),
                    ("WEBHOOK_SECRET", app.webhook_secret.clone()),
                ];
                variables.extend(values.map(|(name, value)| (given_name(&app.name, name), value)));
            }
            Ok(variables)
        })
    }

    /// What each installation token was granted and needed: every minted one, and a standing one if it was used.
    pub fn token_uses(&self) -> Vec<TokenUse> {
        self.0.world.lock().token_uses()
    }

    /// Sets the source of JWTs, and so of the tokens that they mint, outside an agent's turn.
    pub fn set_app_source(&self, source: Source) {
        self.0.trail.set_app_source(source);
    }
}
