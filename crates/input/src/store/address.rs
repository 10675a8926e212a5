//! Takes a URL apart into what may be shown and what is secret.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Service {
    S3,
    Google,
    Azure,
    Web,
}

const SCHEMES: [(&str, Service); 5] = [
    ("s3", Service::S3),
    ("gs", Service::Google),
    ("az", Service::Azure),
    ("https", Service::Web),
    ("http", Service::Web),
];

/// It has no `Debug`, so that its secrets cannot be logged.
pub(super) struct Address {
    pub service: Service,
    pub scheme: &'static str,
    /// The bucket, or the server and its port.
    pub host: String,
    /// With no slash at either end. A web server's is decoded, and a bucket's is as it was typed.
    pub key: String,
    pub ends_in_slash: bool,
    /// `user:password`.
    pub login: Option<String>,
    pub query: Option<String>,
}

impl Address {
    /// `None` for a path on a disk.
    pub fn of(given: &Path) -> Option<Address> {
        let (scheme, rest) = given.to_str()?.split_once("://")?;
        let (scheme, service) = *SCHEMES.iter().find(|it| it.0.eq_ignore_ascii_case(scheme))?;
        let (login, rest) = split_login(rest);
        let rest = if service == Service::Web { rest.split('#').next()? } else { rest };
        let (rest, query) = rest.split_once('?').map_or((rest, None), |it| (it.0, Some(it.1)));
        let (host, key) = rest.split_once('/').unwrap_or((rest, ""));
        let (ends_in_slash, key) = (key.is_empty() || key.ends_with('/'), key.trim_matches('/'));
        let key = match service {
            Service::Web => percent_decode_str(key).decode_utf8_lossy().into_owned(),
            _ => key.to_owned(),
        };
        let [login, query] = [login, query].map(|it| it.map(str::to_owned));
        Some(Address { service, scheme, host: host.to_owned(), key, ends_in_slash, login, query })
    }

    /// The likes of `s3://bucket`.
    pub fn origin(&self) -> String {
        format!("{}://{}", self.scheme, self.host)
    }

    /// Whether one client can serve both.
    pub fn is_served_like(&self, other: &Address) -> bool {
        (self.origin(), &self.login, &self.query) == (other.origin(), &other.login, &other.query)
            && (self.service != Service::Web || self.ends_in_slash == other.ends_in_slash)
    }

    pub fn path(&self) -> PathBuf {
        format!("{}/{}", self.origin(), self.key).trim_end_matches('/').into()
    }
}

/// Splits off `user:password@`, even if the password has a slash that should have been escaped.
fn split_login(rest: &str) -> (Option<&str>, &str) {
    let authority = &rest[..rest.find(['/', '?', '#']).unwrap_or(rest.len())];
    let host = authority.rsplit(['@', ']']).next().unwrap_or_default();
    let is_cut_short = host.split_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_err());
    let end = if is_cut_short { rest } else { authority }.rfind('@');
    end.map_or((None, rest), |end| (Some(&rest[..end]), &rest[end + 1..]))
}

/// Whether a path stands for something in an object store or on a web server.
pub fn is_url(path: &Path) -> bool {
    Address::of(path).is_some()
}

/// Whether a path stands for something in an object store.
pub fn is_in_a_bucket(path: &Path) -> bool {
    Address::of(path).is_some_and(|it| it.service != Service::Web)
}

/// Whether a path is a URL with a password or a query, which may be a signature.
pub fn has_secret(path: &Path) -> bool {
    Address::of(path).is_some_and(|it| it.login.is_some() || it.query.is_some())
}

/// A path as messages may show it.
pub fn without_secrets(path: &Path) -> PathBuf {
    Address::of(path).map_or_else(|| path.to_owned(), |it| it.path())
}

#[test]
fn a_name_holds_no_password_or_query() {
    for (given, shown) in [
        ("sales/a?b@c.csv", "sales/a?b@c.csv"),
        ("S3://bucket/a%20b/#1.csv", "s3://bucket/a%20b/#1.csv"),
        ("s3://bucket/", "s3://bucket"),
        ("s3://bucket/to=ann@shop/", "s3://bucket/to=ann@shop"),
        ("s3://id:se/cr+et@bucket/a.csv", "s3://bucket/a.csv"),
        ("az://box/a.csv?sig=secret", "az://box/a.csv"),
        ("https://ann:p@ss@host:8443/a%20b.csv?sig=se/cr@et#top", "https://host:8443/a b.csv"),
        ("https://ann:se?cret@[::1]:8443/a.csv", "https://[::1]:8443/a.csv"),
        ("https://host?secret", "https://host"),
    ] {
        assert_eq!(without_secrets(Path::new(given)).to_str(), Some(shown));
    }
}
