//! The side of a run that plays one case, inside its isolation.

mod cast;
mod credentials;
mod criteria;
pub(crate) mod entry;
mod evidence;
mod github;
mod judge;
mod label;
mod lifecycle;
mod local_http;
mod own_tmp;
mod pause;
mod player;
mod ready;
mod retry;
mod review;
mod routes;
mod scope;
mod service;
mod service_lines;
mod services;
mod settle;
mod stage;
mod steps;
mod unchanged;
