//! Sends the credential chain's requests with our own HTTP client. The chain's default one knows
//! neither `AWS_CA_BUNDLE` nor the proxy settings of macOS and Windows.

use aws_smithy_runtime_api::{
    box_error::BoxError,
    client::{
        http::{
            HttpConnector, HttpConnectorFuture, HttpConnectorSettings, SharedHttpClient,
            SharedHttpConnector, http_client_fn,
        },
        orchestrator::{HttpRequest, HttpResponse},
        result::ConnectorError,
    },
};

use super::network;

pub fn client() -> SharedHttpClient {
    http_client_fn(|settings, _| SharedHttpConnector::new(Connector(settings.clone())))
}

#[derive(Debug)]
struct Connector(HttpConnectorSettings);

impl HttpConnector for Connector {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let settings = self.0.clone();
        HttpConnectorFuture::new(async move {
            send(request, &settings).await.map_err(ConnectorError::io)
        })
    }
}

async fn send(
    request: HttpRequest,
    settings: &HttpConnectorSettings,
) -> Result<HttpResponse, BoxError> {
    // Only a container's or an instance's own service uses plain HTTP. A proxy cannot reach that,
    // and must not see its secrets.
    let is_local = request.uri().starts_with("http://");
    let client = network::client(|mut builder| {
        if let Some(timeout) = settings.connect_timeout() {
            builder = builder.connect_timeout(timeout);
        }
        if let Some(timeout) = settings.read_timeout() {
            builder = builder.read_timeout(timeout);
        }
        if is_local { builder.no_proxy() } else { builder }
    });
    let request = request.try_into_http1x()?.map(|body| body.bytes().unwrap_or_default().to_vec());
    let mut reply = client.await?.execute(request.try_into()?).await?;
    let (status, headers) = (reply.status(), std::mem::take(reply.headers_mut()));
    let mut response = HttpResponse::new(status.into(), reply.bytes().await?.into());
    *response.headers_mut() = headers.try_into()?;
    Ok(response)
}
