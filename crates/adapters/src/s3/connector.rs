//! Wraps the default HTTP client to read lifecycle headers and to filter listings.

use async_trait::async_trait;
use object_store::{
    ClientOptions,
    client::{
        HttpClient, HttpConnector, HttpError, HttpRequest, HttpResponse, HttpService,
        ReqwestConnector,
    },
};

use super::{lifecycle, listing::without_odd_keys};

#[derive(Debug)]
pub struct Connector;

impl HttpConnector for Connector {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(Service(ReqwestConnector::default().connect(options)?)))
    }
}

#[derive(Debug)]
struct Service(HttpClient);

#[async_trait]
impl HttpService for Service {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let query = request.uri().query().unwrap_or_default();
        let is_listing = query.split('&').any(|pair| pair == "list-type=2");
        let mut response = self.0.execute(request).await?;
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
