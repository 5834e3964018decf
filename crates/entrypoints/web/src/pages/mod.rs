//! One module for each page.

mod history;
mod imports;
mod overview;
mod session;
mod sessions;

use axum::{Router, routing::get};

use crate::site::Site;

pub fn routes() -> Router<Site> {
    Router::new()
        .route("/history", get(history::page))
        .merge(sessions::routes())
        .merge(session::routes())
        .merge(overview::routes())
        .merge(imports::routes())
}
