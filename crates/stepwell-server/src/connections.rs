//! Accepting connections, and not letting any of them stay for ever.

use std::{net::SocketAddr, pin::pin, time::Duration};

use axum::{Router, extract::ConnectInfo, http::Request, serve::Listener};
use hyper::{
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use socket2::SockRef;
use tokio::net::{TcpListener, TcpStream};

use crate::{routes, server::App};

const HEADER_BYTES: usize = 64 << 10;
const BUFFER_BYTES: usize = 128 << 10;
/// The system lowers it to its own ceiling.
const BACKLOG: i32 = 16_384;
/// So many connections past the limit are told why they are refused. Further ones are only closed.
const TOLD_AT_ONCE: usize = 64;
const TIME_TO_BE_TOLD: Duration = Duration::from_secs(1);

/// On a request: its connection is one too many.
#[derive(Clone, Copy)]
pub(crate) struct Surplus;

/// Returns when the server has stopped, and its connections have ended.
pub(crate) async fn accept(mut listener: TcpListener, app: App) {
    _ = SockRef::from(&listener).listen(BACKLOG);
    let (router, mut stopped) = (routes::router(&app), pin!(app.stopped()));
    loop {
        let (stream, peer) = tokio::select! {
            accepted = Listener::accept(&mut listener) => accepted,
            () = &mut stopped => break,
        };
        let too_many = app.connections.receiver_count().checked_sub(app.most_connections());
        if too_many.is_none_or(|too_many| too_many < TOLD_AT_ONCE) {
            attend(stream, peer, router.clone(), &app, too_many.is_some());
        }
    }
    drop(listener);
    app.connections.closed().await;
}

fn attend(stream: TcpStream, peer: SocketAddr, router: Router, app: &App, is_surplus: bool) {
    let patience = if is_surplus { TIME_TO_BE_TOLD } else { app.options.client_timeout };
    _ = stream.set_nodelay(true);
    // This ends a connection whose client takes nothing of its answer.
    #[cfg(target_os = "linux")]
    let _ = SockRef::from(&stream).set_tcp_user_timeout(Some(patience));
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: Request<_>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        if is_surplus {
            request.extensions_mut().insert(Surplus);
        }
        router.call(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(patience).keep_alive(!is_surplus);
    http.max_header_size(HEADER_BYTES).max_buf_size(BUFFER_BYTES);
    let mut connection = Box::pin(http.serve_connection(TokioIo::new(stream), service));
    let (open, stopped) = (app.connections.subscribe(), app.stopped());
    tokio::spawn(async move {
        tokio::select! {
            biased;
            _ = connection.as_mut() => {}
            () = stopped => {
                connection.as_mut().graceful_shutdown();
                _ = connection.await;
            }
        }
        drop(open);
    });
}
