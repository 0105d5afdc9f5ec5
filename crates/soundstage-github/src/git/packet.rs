//! Git's pkt-line framing.

use std::io::{self, Read};

pub(super) const FLUSH: &[u8] = b"0000";

/// The most that a packet carries, after its length and a side-band's number.
const MAX_DATA: usize = 65_515;

/// The channels of a side-band.
#[derive(Clone, Copy)]
pub(super) enum Band {
    Data = 1,
    /// Git prints it after `remote:`.
    Message = 2,
}

pub(super) fn write(out: &mut Vec<u8>, data: impl AsRef<[u8]>) {
    let data = data.as_ref();
    out.extend(format!("{:04x}", data.len() + 4).bytes());
    out.extend(data);
}

pub(super) fn write_band(out: &mut Vec<u8>, band: Band, data: &[u8]) {
    for chunk in data.chunks(MAX_DATA) {
        write(out, [&[band as u8], chunk].concat());
    }
}

/// Reads a line of text without its newline; none for a flush packet.
pub(super) fn read(input: &mut impl Read) -> io::Result<Option<String>> {
    let mut header = [0; 4];
    input.read_exact(&mut header)?;
    if header == FLUSH {
        return Ok(None);
    }
    let length =
        str::from_utf8(&header).ok().and_then(|digits| usize::from_str_radix(digits, 16).ok());
    let mut line = vec![
        0;
        length
            .and_then(|length| length.checked_sub(4))
            .ok_or_else(|| malformed("bad line length"))?
    ];
    input.read_exact(&mut line)?;
    line.pop_if(|last| *last == b'\n');
    String::from_utf8(line).map(Some).map_err(|_| malformed("a line is not UTF-8"))
}

pub(super) fn malformed(what: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, what)
}
