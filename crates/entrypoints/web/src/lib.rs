//! The viewer: a local page to browse, search and read sessions.
//!
//! The server makes every page, from templates that escape all text. Scripts only fetch and place
//! parts of pages. They are in the binary, as are the styles.

mod assets;
mod days;
mod failure;
mod guard;
mod layout;
mod pages;
mod query;
mod site;
mod words;

use std::{io, net::Ipv4Addr, sync::Arc};

use axum::{middleware, routing::get};
use guard::Guard;
use session_hoarder::Hoarder;
use site::Site;
use tokio::net::TcpListener;

/// A viewer that listens on loopback.
pub struct Viewer {
    listener: TcpListener,
    hoarder: Hoarder,
    guard: Arc<Guard>,
}

impl Viewer {
    /// Listens on `port`, or on any free one if that is 0.
    pub async fn bind(hoarder: Hoarder, port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        let guard = Arc::new(Guard::new(listener.local_addr()?.port())?);
        Ok(Self { listener, hoarder, guard })
    }

    /// Its address, with the token that every request needs.
    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.guard.port, self.guard.token)
    }

    /// An address that works only once, for a browser's command line, which other users can read.
    pub fn invitation(&self) -> String {
        format!("http://127.0.0.1:{}/?ticket={}", self.guard.port, self.guard.ticket)
    }

    /// Answers requests until the future is dropped.
    pub async fn serve(self) -> io::Result<()> {
        let site = Site::new(self.hoarder, &self.guard.token);
        let routes = pages::routes()
            .route("/assets/{name}", get(assets::file))
            .fallback(failure::no_such_page)
            .layer(middleware::map_request(query::last_values))
            .layer(middleware::from_fn_with_state(site.clone(), failure::explain))
            .layer(middleware::from_fn_with_state(self.guard, guard::admit));
        axum::serve(self.listener, routes.with_state(site)).await
    }
}
