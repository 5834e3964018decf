//! Recovery keys and encryption in the `age` format.
//!
//! The keys are X25519 ones, which every version of `age` reads, and which add 0.2 kB to a file
//! where a post-quantum key would add 1.6 kB. The public key is never uploaded, and an attack on
//! X25519 needs it.
#![expect(deprecated, reason = "the crate prefers post-quantum keys")]

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use age::{
    secrecy::ExposeSecret,
    x25519::{Identity, Recipient},
};
use hoarder_application::{
    Error, Result,
    replica::{KeyFiles, RecoveryKey},
};
use hoarder_domain::{format::without_bom, replica::NameKey};
use itertools::Itertools;

use crate::filesystem::{create_secret_file, expand_home, read_small};

const HEADING: &str = "# The recovery key of a Session Hoarder bucket. Keep a copy elsewhere.";

/// Identity files as `age-keygen` writes them.
pub struct AgeKeyFiles {
    /// The folder of the settings, where a relative path starts.
    pub folder: PathBuf,
    /// The user's home.
    pub home: Option<PathBuf>,
}

impl KeyFiles for AgeKeyFiles {
    fn locate(&self, written: &str) -> Result<PathBuf> {
        Ok(self.folder.join(expand_home(written, self.home.as_deref()).ok_or(Error::NoHome)?))
    }

    fn read(&self, file: &Path) -> Result<Arc<dyn RecoveryKey>> {
        let bytes = read_small(file).map_err(Error::io("read", file))?;
        let bytes = bytes.ok_or_else(|| Error::KeyMissing(file.into()))?;
        let text = String::from_utf8_lossy(without_bom(&bytes));
        let lines = text.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with('#'));
        let identity = lines.exactly_one().ok().and_then(|line| line.parse::<Identity>().ok());
        let identity = identity.ok_or_else(|| Error::KeyInvalid(file.into()))?;
        Ok(Arc::new(AgeKey { recipient: identity.to_public(), identity }))
    }

    fn create(&self, file: &Path) -> Result<()> {
        let secret = Identity::generate().to_string();
        create_secret_file(file, format!("{HEADING}\n{}\n", secret.expose_secret()).as_bytes())
    }
}

struct AgeKey {
    identity: Identity,
    recipient: Recipient,
}

impl RecoveryKey for AgeKey {
    fn name_key(&self) -> NameKey {
        NameKey::new(self.identity.to_string().expose_secret())
    }

    fn encrypt(&self, plain: &[u8]) -> Result<Vec<u8>> {
        Ok(age::encrypt(&self.recipient, plain).map_err(io::Error::other)?)
    }

    fn decrypt(&self, stored: &[u8]) -> Option<Vec<u8>> {
        age::decrypt(&self.identity, stored).ok()
    }
}
