//! Loopback ports for services.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::ops::Range;
use std::os::fd::OwnedFd;
use std::time::Duration;

use tokio::net::TcpSocket;

/// Below the ranges from which Linux and macOS serve port 0 and outgoing connections, so that the
/// kernel does not give a port away while its service is starting or restarting.
const PORTS: Range<u16> = 20_000..32_000;

/// A port that no other [`free_port`] call, in any process, returns while this value lives.
#[derive(Debug)]
pub struct Port {
    number: u16,
    _claim: OwnedFd,
}

impl Port {
    /// The port's number.
    pub fn number(&self) -> u16 {
        self.number
    }
}

/// Claims a TCP port on which nothing listens.
pub fn free_port() -> io::Result<Port> {
    let first = fastrand::u16(PORTS);
    for number in (first..PORTS.end).chain(PORTS.start..first) {
        match claim(number) {
            Ok(claim) if !port_is_taken(number) => return Ok(Port { number, _claim: claim }),
            Err(error) if error.kind() != ErrorKind::AddrInUse => return Err(error),
            _ => {}
        }
    }
    let message = format!("no port from {} to {} is free", PORTS.start, PORTS.end - 1);
    Err(io::Error::new(ErrorKind::AddrInUse, message))
}

/// An abstract socket has the same scope as a port, is seen by all users, and leaves no file.
#[cfg(target_os = "linux")]
fn claim(number: u16) -> io::Result<OwnedFd> {
    use std::os::linux::net::SocketAddrExt;
    use std::os::unix::net::{SocketAddr, UnixDatagram};

    let name = SocketAddr::from_abstract_name(format!("soundstage-port-{number}"))?;
    UnixDatagram::bind_addr(&name).map(OwnedFd::from)
}

/// The UDP port of the same number is seen by all users, and leaves no file.
#[cfg(not(target_os = "linux"))]
fn claim(number: u16) -> io::Result<OwnedFd> {
    std::net::UdpSocket::bind((Ipv4Addr::LOCALHOST, number)).map(OwnedFd::from)
}

/// A name for each TCP connection to this port that is open or was closed within the last minute. Only Linux tells.
pub fn peers_of(port: u16) -> std::collections::BTreeSet<String> {
    crate::table::peers_of(port)
}

/// Whether something listens on this TCP port, over IPv4 or IPv6.
pub fn port_is_taken(port: u16) -> bool {
    // BSD kernels report a conflict only with the very same address, hence all four.
    let addresses: [IpAddr; 4] = [
        Ipv4Addr::LOCALHOST.into(),
        Ipv4Addr::UNSPECIFIED.into(),
        Ipv6Addr::LOCALHOST.into(),
        Ipv6Addr::UNSPECIFIED.into(),
    ];
    addresses.into_iter().any(|ip| {
        let address = SocketAddr::new(ip, port);
        match try_bind(address).map_err(|error| error.kind()) {
            Err(ErrorKind::AddrInUse) => true,
            Err(ErrorKind::PermissionDenied) if ip.is_loopback() => {
                TcpStream::connect_timeout(&address, Duration::from_secs(1)).is_ok()
            }
            _ => false,
        }
    })
}

/// Binds without listening, so that the probe cannot be mistaken for a service.
fn try_bind(address: SocketAddr) -> io::Result<()> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_claimed_port_is_usable_but_not_claimable() {
        let port = free_port().unwrap();
        assert_eq!(claim(port.number()).unwrap_err().kind(), ErrorKind::AddrInUse);
        assert!(!port_is_taken(port.number()));
        let _service = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port.number())).unwrap();
        assert!(port_is_taken(port.number()));
    }
}
