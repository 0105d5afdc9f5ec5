//! The bot, as it is deployed.

use std::process::ExitCode;

use operating_loop::{Bot, Config, Result, connect, serve};

#[tokio::main]
async fn main() -> ExitCode {
    match run().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn run() -> Result<()> {
    let config = Config::from_env()?;
    let (address, github) = (config.listen, connect(&config)?);
    let bot = Bot::start(config, github)?;
    serve(address, move |request| bot.answer(&request)).await
}
