//! Builds the S3 client from the settings alone.
//!
//! `AmazonS3Builder::from_env` is never used: it would let the environment add encryption headers
//! and send the data to another endpoint.

use std::{sync::Arc, time::Duration};

use hoarder_application::Result;
use hoarder_domain::replica::Target;
use object_store::{
    ClientOptions, ObjectStore, RetryConfig,
    aws::{AmazonS3Builder, Checksum},
};
use url::Url;

use super::{connector::Connector, credentials::Credentials, errors, network};

pub async fn connect(target: &Target) -> Result<Arc<dyn ObjectStore>> {
    let (endpoint, virtual_hosted) = address(target);
    let http = network::client(|builder| builder).await;
    let http = http.map_err(|cause| cause.into_error("reach", &target.to_string()))?;
    let credentials = Arc::new(Credentials::new(target));
    let options = ClientOptions::new()
        .with_allow_http(endpoint.starts_with("http://"))
        .with_content_type_for_suffix("gz", "application/gzip")
        .with_content_type_for_suffix("json", "application/json");
    // Retry only briefly. The caller retries a longer outage, and tells the user about it.
    let retry = RetryConfig {
        max_retries: 3,
        retry_timeout: Duration::from_secs(15),
        ..RetryConfig::default()
    };
    let built = AmazonS3Builder::new()
        .with_bucket_name(&target.bucket)
        .with_region(&target.region)
        .with_endpoint(endpoint)
        .with_virtual_hosted_style_request(virtual_hosted)
        .with_checksum_algorithm(Checksum::SHA256)
        .with_credentials(credentials.clone())
        .with_disable_bulk_delete(true)
        .with_client_options(options)
        .with_http_connector(Connector { http, region: target.region.clone(), credentials })
        .with_retry(retry)
        .build();
    Ok(Arc::new(built.map_err(|error| errors::explain("reach", &target.to_string(), &error))?))
}

/// The endpoint, and whether it has the bucket in its host name.
///
/// As in AWS's own clients, the bucket goes in the path if its name cannot be part of a host name
/// that matches the certificate.
fn address(target: &Target) -> (String, bool) {
    let Target { bucket, region, .. } = target;
    let domain = if region.starts_with("cn-") { "amazonaws.com.cn" } else { "amazonaws.com" };
    let service =
        target.location().endpoint.unwrap_or_else(|| format!("https://s3.{region}.{domain}"));
    let label = bucket.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
    let with_bucket = |mut url: Url| {
        url.set_host(Some(&format!("{bucket}.{}", url.domain()?))).ok()?;
        Some(url.as_str().trim_end_matches('/').to_owned())
    };
    let url = Url::parse(&service).ok().filter(|_| label && !target.force_path_style);
    url.and_then(with_bucket).map_or((service, false), |hosted| (hosted, true))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bucket_is_in_the_host_name_unless_asked_otherwise_or_it_cannot_be() {
        for (bucket, region, endpoint, force_path_style, expected, hosted) in [
            ("b", "eu-west-1", None, false, "https://b.s3.eu-west-1.amazonaws.com", true),
            ("b", "cn-north-1", None, true, "https://s3.cn-north-1.amazonaws.com.cn", false),
            ("b.c", "eu-west-1", None, false, "https://s3.eu-west-1.amazonaws.com", false),
            (
                "b",
                "r",
                Some("https://example.com:9000/"),
                false,
                "https://b.example.com:9000",
                true,
            ),
            ("b", "r", Some("https://example.com/"), true, "https://example.com", false),
            ("b", "r", Some("http://127.0.0.1:9000"), false, "http://127.0.0.1:9000", false),
        ] {
            let target = Target {
                id: "t".into(),
                bucket: bucket.into(),
                region: region.into(),
                prefix: String::new(),
                endpoint: endpoint.map(Into::into),
                profile: None,
                force_path_style,
                key_file: None,
            };
            assert_eq!(address(&target), (expected.to_owned(), hosted));
        }
    }
}
