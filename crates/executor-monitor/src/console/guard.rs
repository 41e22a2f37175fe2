//! Who may read, and who may change.

use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, Uri};
use std::net::IpAddr;
use subtle::ConstantTimeEq;

/// The rules that the program has chosen.
#[derive(Clone, Default)]
pub(super) struct Rules {
    pub(super) token: Option<String>,
    pub(super) hosts: Vec<String>,
    pub(super) reads_need_token: bool,
}

/// Decides whether a request is answered.
pub(super) struct Guard {
    listening_on: IpAddr,
    rules: Rules,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    /// The page holds no data, and is where a person enters the token.
    Page,
    Read,
    Change,
}

/// A status, and its cause in words.
#[derive(Debug)]
pub(super) struct Refusal(pub(super) StatusCode, pub(super) String);

pub(super) fn is_loopback(address: IpAddr) -> bool {
    address.to_canonical().is_loopback()
}

fn as_address(host: &str) -> Option<IpAddr> {
    host.trim_matches(['[', ']']).parse().ok()
}

fn is_local(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost") || as_address(host).is_some_and(is_loopback)
}

/// Whether a proxy says that it has passed the request on. It connects from loopback for anybody.
fn is_forwarded(headers: &HeaderMap) -> bool {
    // The names are in lower case.
    let mut names = headers.keys().map(|name| name.as_str());
    names.any(|name| name.starts_with("x-forwarded-") || matches!(name, "forwarded" | "x-real-ip"))
}

impl Guard {
    pub(super) fn new(listening_on: IpAddr, mut rules: Rules) -> Self {
        let without_port = |host: String| {
            host.parse::<Authority>()
                .map_or(host, |it| it.host().to_owned())
        };
        rules.hosts = rules.hosts.into_iter().map(without_port).collect();
        Self {
            listening_on,
            rules,
        }
    }

    pub(super) fn admit(
        &self,
        access: Access,
        uri: &Uri,
        headers: &HeaderMap,
    ) -> Result<(), Refusal> {
        let forbidden = |cause: &str| Refusal(StatusCode::FORBIDDEN, cause.to_owned());
        // HTTP/2 has the host in the URI.
        let host = match headers.get(HOST) {
            Some(host) => Authority::try_from(host.as_bytes()).ok(),
            None => uri.authority().cloned(),
        };
        let host = host.filter(|host| self.answers_to(host)).ok_or_else(|| {
            forbidden("the Host is not this console's; the program can add it with allow_host")
        })?;
        if !headers
            .get_all(ORIGIN)
            .iter()
            .all(|it| self.is_own_origin(it.as_bytes(), &host))
        {
            return Err(forbidden("the Origin is another site"));
        }
        let is_private = is_loopback(self.listening_on)
            && is_local(host.host())
            && !is_forwarded(headers)
            && !self.rules.reads_need_token;
        match (access, &self.rules.token) {
            (Access::Page, _) => Ok(()),
            (Access::Read, _) if is_private => Ok(()),
            (Access::Read, None) => Err(forbidden("this read needs a token, and none is set")),
            (Access::Change, None) => Err(forbidden("changes are off: no token is set")),
            (_, Some(token)) if shows_token(headers, token) => Ok(()),
            (_, Some(_)) => Err(Refusal(
                StatusCode::UNAUTHORIZED,
                "the token is missing or wrong; send it as Authorization: Bearer TOKEN".to_owned(),
            )),
        }
    }

    /// Any port will do, since tunnels and containers change it.
    fn answers_to(&self, authority: &Authority) -> bool {
        let host = authority.host();
        let is_ours = |address| self.listening_on.is_unspecified() || address == self.listening_on;
        !authority.as_str().contains('@')
            && (is_local(host) || as_address(host).is_some_and(is_ours) || self.is_allowed(host))
    }

    fn is_allowed(&self, host: &str) -> bool {
        self.rules
            .hosts
            .iter()
            .any(|allowed| allowed.eq_ignore_ascii_case(host))
    }

    /// A proxy may have put its own Host in place of the one that the browser knows.
    fn is_own_origin(&self, origin: &[u8], host: &Authority) -> bool {
        let origin = Uri::try_from(origin)
            .ok()
            .filter(|uri| uri.scheme().is_some());
        let authority = origin.as_ref().and_then(Uri::authority);
        authority.is_some_and(|origin| origin == host || self.is_allowed(origin.host()))
    }
}

fn shows_token(headers: &HeaderMap, token: &str) -> bool {
    let value = headers.get(AUTHORIZATION).map(|value| value.as_bytes());
    let parts = value.and_then(|value| value.split_at_checked("Bearer ".len()));
    parts.is_some_and(|(scheme, shown)| {
        scheme.eq_ignore_ascii_case(b"Bearer ") && shown.trim_ascii().ct_eq(token.as_bytes()).into()
    })
}
