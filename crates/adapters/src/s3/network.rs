//! The HTTP clients for the bucket and for credentials, which use the system's proxy and trust the
//! certificates in `AWS_CA_BUNDLE` as well as the system's.

use std::{env, fs, path::PathBuf, time::Duration};

use hoarder_application::replica::BucketFault;
use reqwest::{Certificate, Client, ClientBuilder, redirect::Policy};

use super::errors::Cause;

const CA_BUNDLE: &str = "AWS_CA_BUNDLE";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A client with the options that `configure` adds. It has no limit on a whole request, which would
/// be too short for a slow uplink.
pub async fn client(
    configure: impl FnOnce(ClientBuilder) -> ClientBuilder,
) -> Result<Client, Cause> {
    let builder = Client::builder()
        .user_agent(concat!("session-hoarder/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        // Only the settings decide where a request goes.
        .redirect(Policy::none())
        .http1_only()
        // An embedding program may turn these features on, and they hide an object's length.
        .no_gzip()
        .no_brotli()
        .no_zstd()
        .no_deflate();
    let builder = configure(builder);
    let built = tokio::task::spawn_blocking(|| with_certificates(builder)).await;
    built.map_err(|error| Cause::new(BucketFault::Unavailable, error.to_string()))?
}

fn with_certificates(builder: ClientBuilder) -> Result<Client, Cause> {
    let failed = |detail| Cause::new(BucketFault::Certificate, detail);
    let Some(path) = env::var_os(CA_BUNDLE).filter(|path| !path.is_empty()).map(PathBuf::from)
    else {
        return builder.build().map_err(|_| failed("the system has no certificates".into()));
    };
    let unusable = |why: &str| failed(format!("{CA_BUNDLE} names {}, which {why}", path.display()));
    let invalid = |_| unusable("has a certificate that is not valid");
    let pem = fs::read(&path).map_err(|error| unusable(&format!("cannot be read: {error}")))?;
    let certificates = Certificate::from_pem_bundle(&pem).map_err(invalid)?;
    if certificates.is_empty() {
        return Err(unusable("has no PEM certificate"));
    }
    builder.tls_certs_merge(certificates).build().map_err(invalid)
}
