//! One module for each page.

mod history;
mod imports;
mod overview;
mod secrets;
mod session;
mod sessions;

use axum::{Router, routing::get};

use crate::site::Site;

pub fn routes() -> Router<Site> {
    Router::new()
        .route("/history", get(history::page))
        .merge(sessions::routes())
        .merge(session::routes())
        .route("/secrets", get(secrets::page))
        .merge(overview::routes())
        .merge(imports::routes())
}
