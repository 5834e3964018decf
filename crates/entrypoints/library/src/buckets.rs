//! The buckets that a build can reach, with and without the feature `s3`.

use std::path::Path;

use hoarder_adapters::filesystem::FsSettings;
use hoarder_application::{Result, workflows::ports::SettingsFile};
use hoarder_domain::{
    replica::Target,
    settings::{Edit, Settings},
};
#[cfg(feature = "s3")]
pub use with_s3::*;
#[cfg(not(feature = "s3"))]
pub use without_s3::*;

/// The user's settings, with the program's own replica selected in place of their bucket.
pub struct FixedTarget {
    pub settings_file: FsSettings,
    pub target: Target,
}

impl SettingsFile for FixedTarget {
    fn read(&self) -> Result<Settings> {
        let target = Some(self.target.clone());
        Ok(Settings { target, s3_selected: true, ..self.settings_file.read()? })
    }

    fn path(&self) -> &Path {
        self.settings_file.path()
    }

    fn edit(&self, edit: &Edit) -> Result<()> {
        self.settings_file.edit(edit)
    }
}

#[cfg(feature = "s3")]
mod with_s3 {
    use std::sync::Arc;

    use hoarder_adapters::s3::{AgeKeyFiles, PATIENCE, S3Buckets, object_store::ObjectStore};
    use hoarder_application::replica::{Buckets, KeyFiles};
    use hoarder_domain::{archive::SessionId, replica::Target};

    use crate::Environment;

    pub fn key_files(environment: &Environment) -> Arc<dyn KeyFiles> {
        let (folder, home) = (environment.agent_dir.clone(), environment.home.clone());
        Arc::new(AgeKeyFiles { folder, home })
    }

    pub fn usual() -> Arc<dyn Buckets> {
        Arc::new(S3Buckets::new(PATIENCE))
    }

    pub fn target_for(name: &str, store: &dyn ObjectStore) -> Target {
        // The name becomes a folder's, so it is made safe as a session's id is.
        let name = SessionId::pi(name).safe_name();
        Target {
            id: name.clone(),
            bucket: name,
            region: String::new(),
            prefix: String::new(),
            endpoint: Some(store.to_string()),
            profile: None,
            force_path_style: false,
            key_file: None,
        }
    }
}

#[cfg(not(feature = "s3"))]
mod without_s3 {
    use std::{
        path::{Path, PathBuf},
        sync::Arc,
    };

    use hoarder_application::{
        Error, Result,
        replica::{Bucket, Buckets, KeyFiles, RecoveryKey},
    };
    use hoarder_domain::replica::Target;

    use crate::Environment;

    pub fn usual() -> Arc<dyn Buckets> {
        Arc::new(Absent)
    }

    pub fn key_files(_: &Environment) -> Arc<dyn KeyFiles> {
        Arc::new(Absent)
    }

    struct Absent;

    fn refuse<T>() -> Result<T> {
        Err(Error::Store(std::io::Error::other("this program was built without the feature `s3`")))
    }

    #[async_trait::async_trait]
    impl Buckets for Absent {
        async fn open(&self, _: &Target) -> Result<Arc<dyn Bucket>> {
            refuse()
        }
    }

    impl KeyFiles for Absent {
        fn locate(&self, written: &str) -> Result<PathBuf> {
            Ok(written.into())
        }

        fn read(&self, _: &Path) -> Result<Arc<dyn RecoveryKey>> {
            refuse()
        }

        fn create(&self, _: &Path) -> Result<()> {
            refuse()
        }
    }
}
