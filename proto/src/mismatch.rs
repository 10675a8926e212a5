//! The ways in which two sides can be set up differently, and what to do about each.

use std::io;

use rustls::{AlertDescription as Alert, CertificateError, Error, InvalidMessage};

use crate::credentials::Role;

/// Why this side and its peer cannot talk.
#[derive(Clone, Debug)]
pub enum Mismatch {
    /// This side has credentials, and the peer does not speak TLS.
    PeerWithoutTls,
    /// The peer speaks TLS, and this side has no credentials.
    PeerWithTls,
    /// The peer presented no certificate.
    NoCertificate,
    /// This side refused the peer's certificate.
    TheirCertificate(Flaw),
    /// The peer refused this side's certificate.
    OurCertificate(Flaw),
    /// The peer is some other program.
    Protocol(String),
}

/// What is wrong with a certificate.
#[derive(Clone, Debug)]
pub enum Flaw {
    OtherKeygen,
    Expired,
    NotYetValid,
    WrongRole,
    Other(String),
}

impl Mismatch {
    /// Reads a failed handshake. `None` if it was the network that failed.
    pub fn of(error: &io::Error) -> Option<Mismatch> {
        let error: &Error = error.get_ref()?.downcast_ref()?;
        Some(match error {
            Error::InvalidMessage(InvalidMessage::InvalidContentType) => Mismatch::PeerWithoutTls,
            Error::NoCertificatesPresented => Mismatch::NoCertificate,
            Error::InvalidCertificate(_) => Mismatch::TheirCertificate(Flaw::of(error)),
            Error::AlertReceived(Alert::UnknownCA | Alert::DecryptError) => {
                Mismatch::OurCertificate(Flaw::OtherKeygen)
            }
            Error::AlertReceived(Alert::CertificateExpired) => {
                Mismatch::OurCertificate(Flaw::Expired)
            }
            Error::AlertReceived(Alert::UnsupportedCertificate) => {
                Mismatch::OurCertificate(Flaw::WrongRole)
            }
            Error::AlertReceived(Alert::BadCertificate | Alert::CertificateUnknown) => {
                Mismatch::OurCertificate(Flaw::Other(error.to_string()))
            }
            _ => Mismatch::Protocol(error.to_string()),
        })
    }

    /// One of a few fixed words, for logs and metrics.
    pub fn reason(&self) -> &'static str {
        match self {
            Mismatch::PeerWithoutTls => "no_tls",
            Mismatch::PeerWithTls => "unexpected_tls",
            Mismatch::NoCertificate => "no_certificate",
            Mismatch::TheirCertificate(flaw) | Mismatch::OurCertificate(flaw) => match flaw {
                Flaw::OtherKeygen => "other_keygen",
                Flaw::Expired | Flaw::NotYetValid => "expired",
                Flaw::WrongRole => "wrong_role",
                Flaw::Other(_) => "bad_certificate",
            },
            Mismatch::Protocol(_) => "protocol",
        }
    }

    /// The cause and the way out, to follow the peer's name in a sentence.
    pub fn explain(&self, peer: Role) -> String {
        let (theirs, ours) = (peer.name(), peer.other().name());
        let on_peer = format!("try: --credentials DIR/{theirs} on the {theirs}");
        match self {
            Mismatch::PeerWithoutTls => format!(
                "does not use TLS, and this {ours} does\n  {on_peer}, from the same cobasket keygen"
            ),
            Mismatch::PeerWithTls => format!(
                "uses TLS, and this {ours} has no credentials\n  try: --credentials DIR/{ours} on this {ours}, from the same cobasket keygen"
            ),
            Mismatch::NoCertificate => {
                format!("presented no certificate\n  {on_peer}, from the same cobasket keygen")
            }
            Mismatch::TheirCertificate(flaw) => {
                format!("has a certificate that {}", flaw.explain(peer))
            }
            Mismatch::OurCertificate(flaw) => {
                format!("says that this {ours}'s certificate {}", flaw.explain(peer.other()))
            }
            Mismatch::Protocol(detail) => format!(
                "does not speak cobasket's protocol: {detail}\n  try: checking the address and the port"
            ),
        }
    }
}

impl Flaw {
    pub(crate) fn of(error: &Error) -> Flaw {
        use CertificateError::*;
        match error {
            Error::InvalidCertificate(UnknownIssuer | BadSignature) => Flaw::OtherKeygen,
            Error::InvalidCertificate(Expired | ExpiredContext { .. }) => Flaw::Expired,
            Error::InvalidCertificate(NotValidYet | NotValidYetContext { .. }) => Flaw::NotYetValid,
            Error::InvalidCertificate(
                InvalidPurpose
                | InvalidPurposeContext { .. }
                | NotValidForName
                | NotValidForNameContext { .. },
            ) => Flaw::WrongRole,
            other => Flaw::Other(other.to_string()),
        }
    }

    /// What is wrong with a certificate that should be `owner`'s, to follow it in a sentence.
    pub(crate) fn explain(&self, owner: Role) -> String {
        let renew = "try: cobasket keygen, and its new folders on every machine";
        let clocks = "try: checking the clocks of both machines";
        let owner = owner.name();
        match self {
            Flaw::OtherKeygen => "comes from another keygen\n  try: DIR/coordinator and DIR/worker, each whole, from one run of cobasket keygen".to_owned(),
            Flaw::Expired => format!("has expired\n  {renew}\n  {clocks}"),
            Flaw::NotYetValid => format!("is not valid yet\n  {clocks}"),
            Flaw::WrongRole => format!("is not a {owner}'s\n  try: --credentials DIR/{owner} on the {owner}"),
            Flaw::Other(detail) => format!("is not accepted: {detail}\n  {renew}"),
        }
    }
}
