//! One module for each page.

mod imports;
mod overview;
mod secrets;
mod session;
mod sessions;

use axum::{Router, routing::get};

use crate::site::Site;

pub fn routes() -> Router<Site> {
    Router::new()
        .route("/", get(sessions::page))
        .route("/sessions/form", get(sessions::form))
        .route("/sessions/list", get(sessions::list))
        .merge(session::routes())
        .route("/secrets", get(secrets::page))
        .merge(overview::routes())
        .merge(imports::routes())
}
