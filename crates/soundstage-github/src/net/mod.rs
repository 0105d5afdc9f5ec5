//! Sockets, TLS and the proxy: everything between a client and a parsed request.

pub(crate) mod activity;
pub(crate) mod body;
pub(crate) mod hosts;
pub(crate) mod listen;
pub(crate) mod outside;
pub(crate) mod proxy;
pub(crate) mod tls;
