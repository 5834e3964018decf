//! Wraps the HTTP client to read the headers that `object_store` drops, and to filter listings.

use std::sync::Arc;

use async_trait::async_trait;
use hoarder_application::replica::BucketFault;
use jiff::Timestamp;
use object_store::{
    ClientOptions,
    client::{
        HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpService,
    },
};
use reqwest::StatusCode;

use super::{
    credentials::Credentials, lifecycle, listing::without_odd_keys, refusals::Refusal, versions,
};

#[derive(Clone, Debug)]
pub struct Connector {
    pub http: reqwest::Client,
    pub region: String,
    pub credentials: Arc<Credentials>,
}

impl HttpConnector for Connector {
    fn connect(&self, _: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(self.clone()))
    }
}

#[async_trait]
impl HttpService for Connector {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let query = request.uri().query().unwrap_or_default();
        let is_listing = query.split('&').any(|pair| pair == "list-type=2");
        let mut response = self.http.call(request).await?;
        versions::note(&response);
        if response.status().is_redirection() || response.status().is_client_error() {
            return self.refused(response).await;
        }
        // `object_store` drops the headers, but passes the extensions on.
        if let Some(risk) = lifecycle::risk(&response) {
            response.extensions_mut().insert(risk);
        }
        if !is_listing || !response.status().is_success() {
            return Ok(response);
        }
        let (head, body) = response.into_parts();
        let page = without_odd_keys(&String::from_utf8_lossy(&body.bytes().await?));
        Ok(HttpResponse::from_parts(head, page.into()))
    }
}

impl Connector {
    /// Fails with the refusal's cause, or passes the reply on if `object_store` can report it.
    async fn refused(&self, response: HttpResponse) -> Result<HttpResponse, HttpError> {
        let (head, body) = response.into_parts();
        let body = match body.bytes().await {
            Ok(body) => String::from_utf8_lossy(&body).into_owned(),
            // A server may reset the connection once it has refused a key that is taken.
            Err(_) if head.status == StatusCode::PRECONDITION_FAILED => String::new(),
            Err(error) => return Err(error),
        };
        let refusal = Refusal { status: head.status, headers: &head.headers, body: &body };
        let Some(cause) = refusal.cause(&self.region, Timestamp::now()) else {
            return Ok(HttpResponse::from_parts(head, body.into()));
        };
        if cause.fault == BucketFault::Expired {
            self.credentials.forget().await;
        }
        // `object_store` retries the first kind, and not the second.
        let is_conflict = cause.fault == BucketFault::Conflict;
        let kind = if is_conflict { HttpErrorKind::Request } else { HttpErrorKind::Unknown };
        Err(HttpError::new(kind, cause))
    }
}
