//! Fetches a file from an address that a provider gave. It must be public, at every redirect,
//! unless it is the provider's own configured address. No key is sent.

use std::net::SocketAddr;
use std::ops::ControlFlow;
use std::time::Duration;

use axum::body::Bytes;
use reqwest::{Client, Url, header, redirect};

use super::super::trouble::{self, Trouble};
use super::{Setback, from_base64};

const MAX_REDIRECTS: usize = 5;

pub async fn fetch(address: &str, provider: &Url) -> Result<Bytes, Setback> {
    if let Some((_, encoded)) = address.strip_prefix("data:").and_then(|data| data.split_once(";base64,")) {
        return from_base64(encoded);
    }
    let refused = |why: &str| Setback::charged(format!("The provider's result was not downloaded: {why}."));
    let interrupted = |trouble: Trouble| Setback {
        resumable: !matches!(trouble.code(), Some(400..=407 | 410)) && !matches!(trouble, Trouble::TooLong),
        ..refused(&trouble.code().map_or("the connection failed, or the file is too large".to_owned(), |code| {
            format!("its address answered {code}")
        }))
    };
    let mut url = Url::parse(address).map_err(|_| refused("its address is not valid"))?;
    for _ in 0..=MAX_REDIRECTS {
        let mut client = Client::builder()
            .redirect(redirect::Policy::none())
            .connect_timeout(Duration::from_secs(10))
            .read_timeout(Duration::from_secs(60));
        if url.origin() != provider.origin() {
            let target = url.clone();
            let found = tokio::task::spawn_blocking(move || target.socket_addrs(|| None).ok()).await.ok().flatten();
            let found = found.ok_or_else(|| interrupted(Trouble::Cut))?;
            if !matches!(url.scheme(), "http" | "https") || !found.iter().all(is_public) {
                return Err(refused("its address is private"));
            }
            // Pinned, so that the name cannot point elsewhere by the time it is used.
            client = client.resolve_to_addrs(url.host_str().unwrap_or_default(), &found);
        }
        let client = client.build().map_err(|error| interrupted(Trouble::unreachable(&error)))?;
        let attempt = || async {
            let response = client.get(url.clone()).send().await.map_err(|error| Trouble::unreachable(&error))?;
            match response.headers().get(header::LOCATION).filter(|_| response.status().is_redirection()) {
                Some(next) => next
                    .to_str()
                    .ok()
                    .and_then(|next| url.join(next).ok())
                    .map(ControlFlow::Continue)
                    .ok_or(Trouble::Garbled),
                None => trouble::body(trouble::accepted(response).await?).await.map(ControlFlow::Break),
            }
        };
        match trouble::persist(|_| true, attempt).await.map_err(interrupted)? {
            ControlFlow::Continue(next) => url = next,
            ControlFlow::Break(bytes) => return Ok(bytes),
        }
    }
    Err(refused("it redirects too often"))
}

fn is_public(address: &SocketAddr) -> bool {
    let ip = address.ip().to_canonical();
    let is_global_unicast = match ip {
        std::net::IpAddr::V6(ip) => (0x2000..0x4000).contains(&ip.segments()[0]) && ip.segments()[0] != 0x2002,
        std::net::IpAddr::V4(ip) => !ip.is_multicast(),
    };
    is_global_unicast && ip_rfc::global(&ip)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_public_addresses_pass() {
        let is_public = |ip: &str| super::is_public(&(ip.parse::<std::net::IpAddr>().unwrap(), 80).into());
        let private = [
            "127.0.0.1",
            "0.0.0.0",
            "10.1.2.3",
            "172.16.0.1",
            "192.168.1.1",
            "169.254.1.1",
            "100.64.0.1",
            "224.0.0.1",
            "::1",
            "::",
            "fd00::1",
            "fe80::1",
            "::ffff:10.0.0.1",
            "64:ff9b::a00:1",
            "2002:a00:1::",
        ];
        assert_eq!(private.into_iter().find(|ip| is_public(ip)), None);
        assert!(is_public("93.184.215.14") && is_public("2606:2800::1"));
    }
}
