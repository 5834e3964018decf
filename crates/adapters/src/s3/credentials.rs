//! The standard AWS credential chain, since `object_store` supports neither profiles nor SSO.

use std::{
    fmt,
    sync::Arc,
    time::{Duration, SystemTime},
};

use async_trait::async_trait;
use aws_config::{
    Region, default_provider::credentials::DefaultCredentialsChain,
    profile::ProfileFileCredentialsProvider, provider_config::ProviderConfig,
};
use aws_credential_types::provider::{ProvideCredentials, error::CredentialsError};
use hoarder_application::replica::BucketFault;
use hoarder_domain::replica::Target;
use object_store::{CredentialProvider, aws::AwsCredential};
use tokio::sync::Mutex;

use super::{
    credential_requests,
    errors::{self, Cause},
};

/// Credentials are renewed this long before they expire. Those with no expiry are reloaded at this
/// interval, so that a rotated key is picked up.
const RENEW_MARGIN: Duration = Duration::from_secs(300);
/// Credentials that are about to expire are cached this long, or every request would renew them.
const MIN_CACHE_TIME: Duration = Duration::from_secs(10);

pub struct Credentials {
    region: Region,
    profile: Option<String>,
    /// The client asks on every request, and the chain has no cache.
    cached: Mutex<Option<(SystemTime, Arc<AwsCredential>)>>,
}

impl Credentials {
    pub fn new(target: &Target) -> Self {
        let (region, profile) = (Region::new(target.region.clone()), target.profile.clone());
        Self { region, profile, cached: Mutex::default() }
    }

    /// Makes the next request load them again.
    pub async fn forget(&self) {
        *self.cached.lock().await = None;
    }

    async fn load(&self) -> Result<aws_credential_types::Credentials, CredentialsError> {
        let config = ProviderConfig::without_region()
            .with_region(Some(self.region.clone()))
            .with_http_client(credential_requests::client());
        let Some(profile) = &self.profile else {
            let chain = DefaultCredentialsChain::builder().configure(config);
            return chain.region(self.region.clone()).build().await.provide_credentials().await;
        };
        // Skip the chain, where keys in the environment would override the chosen profile.
        let provider =
            ProfileFileCredentialsProvider::builder().configure(&config).profile_name(profile);
        provider.build().provide_credentials().await
    }

    /// Omits the chain's message, which can quote a program's output.
    fn explain(&self, error: &CredentialsError) -> Cause {
        if let Some(cause) = errors::untrusted("the credential service", error) {
            return cause;
        }
        let fault = match error {
            CredentialsError::CredentialsNotLoaded(_) => "has no credentials",
            CredentialsError::InvalidConfiguration(_) => "is missing or not valid",
            CredentialsError::ProviderTimedOut(_) => "timed out before giving credentials",
            _ => "failed to give credentials; a login may have expired",
        };
        let detail = match &self.profile {
            Some(profile) => format!("AWS profile {profile} {fault}"),
            None => format!("the AWS credential chain {fault}"),
        };
        Cause::new(BucketFault::Credentials, detail)
    }
}

#[async_trait]
impl CredentialProvider for Credentials {
    type Credential = AwsCredential;

    async fn get_credential(&self) -> object_store::Result<Arc<AwsCredential>> {
        let mut cached = self.cached.lock().await;
        let now = SystemTime::now();
        if let Some((_, credential)) = cached.as_ref().filter(|(until, _)| now < *until) {
            return Ok(credential.clone());
        }
        let loaded = self.load().await.map_err(|error| Box::new(self.explain(&error)));
        let loaded =
            loaded.map_err(|source| object_store::Error::Generic { store: "S3", source })?;
        let until = loaded
            .expiry()
            .map_or(now + RENEW_MARGIN, |expiry| (expiry - RENEW_MARGIN).max(now + MIN_CACHE_TIME));
        let credential = AwsCredential {
            key_id: loaded.access_key_id().into(),
            secret_key: loaded.secret_access_key().into(),
            token: loaded.session_token().map(Into::into),
        };
        Ok(cached.insert((until, Arc::new(credential))).1.clone())
    }
}

impl fmt::Debug for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Credentials").field("profile", &self.profile).finish_non_exhaustive()
    }
}
