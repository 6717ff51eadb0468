//! Who is at the other end, behind your own proxies.

use std::{
    convert::Infallible,
    net::{IpAddr, Ipv6Addr, SocketAddr},
};

use axum::{
    extract::{ConnectInfo, FromRequestParts},
    http::request::Parts,
};

/// Where a request came from. Callers whose address is not known share one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Address(Option<IpAddr>);

impl Address {
    /// The nearest public hop. A caller can make up only what stands before it in `X-Forwarded-For`.
    pub fn of(parts: &Parts) -> Self {
        let lines = parts.headers.get_all("x-forwarded-for").iter().filter_map(|line| line.to_str().ok());
        let forwarded = lines.flat_map(|line| line.split(',')).map(str::trim).filter_map(|hop| {
            hop.parse().ok().or_else(|| hop.parse().ok().map(|with_port: SocketAddr| with_port.ip()))
        });
        let peer = parts.extensions.get::<ConnectInfo<SocketAddr>>().map(|peer| peer.0.ip());
        let hops: Vec<IpAddr> = forwarded.chain(peer).map(|hop| hop.to_canonical()).collect();
        Self(hops.iter().rfind(|hop| !is_private(hop)).or(hops.first()).map(household))
    }
}

fn is_private(address: &IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_private() || address.is_loopback() || address.is_link_local(),
        IpAddr::V6(address) => address.is_unique_local() || address.is_loopback() || address.is_unicast_link_local(),
    }
}

/// One IPv6 customer has a whole /64.
fn household(address: &IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => *address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Address {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self::of(parts))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_proxy_of_ones_own_is_believed() {
        let cases = [
            ("198.51.100.1", "203.0.113.9:1", "203.0.113.9"),
            ("198.51.100.1, 203.0.113.9:4711, 10.0.0.2", "127.0.0.1:1", "203.0.113.9"),
            ("192.168.1.5", "[::ffff:10.0.0.2]:1", "192.168.1.5"),
            ("2001:db8::1:2:3:4", "[::1]:1", "2001:db8::"),
            ("unknown", "127.0.0.1:1", "127.0.0.1"),
        ];
        for (forwarded, peer, visitor) in cases {
            let request = axum::http::Request::builder().header("x-forwarded-for", forwarded);
            let request = peer.parse::<SocketAddr>().map(|peer| request.extension(ConnectInfo(peer)).body(()));
            let address = request.ok().and_then(|request| Some(Address::of(&request.ok()?.into_parts().0)));
            assert_eq!(address, Some(Address(visitor.parse().ok())), "{forwarded}");
        }
    }
}
