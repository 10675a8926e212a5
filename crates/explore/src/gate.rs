//! Lets in only the explorer's own page.
//!
//! The token keeps out other users of the machine. The host and the origin keep out other sites that
//! the user has open, even one whose name has been pointed at loopback.

use cobasket_core::Error;
use hyper::Request;
use hyper::header::{HOST, ORIGIN};
use subtle::ConstantTimeEq;

const HOSTS: [&str; 2] = ["127.0.0.1", "localhost"];

pub struct Gate {
    port: u16,
    token: String,
}

impl Gate {
    pub fn new(port: u16) -> Result<Gate, Error> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes)
            .map_err(|error| Error::resources(format!("cannot make a token: {error}")))?;
        Ok(Gate { port, token: format!("{:032x}", u128::from_le_bytes(bytes)) })
    }

    pub fn url(&self) -> String {
        format!("http://{}:{}/{}/", HOSTS[0], self.port, self.token)
    }

    /// The path after the token, if the request may come in.
    pub fn admit<'r, B>(&self, request: &'r Request<B>) -> Option<&'r str> {
        let headers = request.headers();
        let host = headers.get(HOST)?.to_str().ok()?;
        // A browser leaves out the usual port.
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        let is_own_host = HOSTS.contains(&name) && port == self.port.to_string();
        let is_own_origin =
            headers.get_all(ORIGIN).iter().all(|it| *it == format!("http://{host}"));
        let (token, path) = request.uri().path().strip_prefix('/')?.split_once('/')?;
        let has_token = bool::from(token.as_bytes().ct_eq(self.token.as_bytes()));
        (is_own_host && is_own_origin && has_token).then_some(path)
    }
}
