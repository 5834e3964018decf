//! The catalog in a project's worktree: ours (version 3), and pi-session-hoarder's (version 2).

use serde::{Deserialize, Serialize};

use super::{
    FormatError,
    revision::{ArtifactJson, ContentJson},
    version_of, without_bom,
};
use crate::{
    Digest, Time,
    archive::{Provider, SessionId},
    predecessors::pi_session_hoarder,
    worktree::{GitCatalog, GitState, S3Location},
};

const VERSION: u64 = 3;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct CatalogJson {
    schema_version: u64,
    provider: Provider,
    repository_id: Digest,
    session_id: String,
    revision: u32,
    captured_at: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    git: Option<GitJson>,
    session_object: ContentJson,
    artifacts: Vec<ArtifactJson>,
    locations: Vec<LocationJson>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct GitJson {
    #[serde(skip_serializing_if = "Option::is_none")]
    head: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    branch: Option<String>,
    detached: bool,
    dirty: bool,
}

impl From<GitJson> for GitState {
    fn from(git: GitJson) -> Self {
        Self { head: git.head, branch: git.branch, dirty: git.dirty }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
enum LocationJson {
    LocalCas,
    S3 { target_id: String, bucket: String, region: String, key_prefix: String },
}

/// The file's text, indented so that its changes read well in a diff.
pub fn encode(catalog: &GitCatalog) -> Vec<u8> {
    let s3 = catalog.s3.clone().map(|S3Location { target_id, bucket, region, key_prefix }| {
        LocationJson::S3 { target_id, bucket, region, key_prefix }
    });
    let json = CatalogJson {
        schema_version: VERSION,
        provider: catalog.session.provider.clone(),
        repository_id: catalog.repository,
        session_id: catalog.session.id.clone(),
        revision: catalog.revision,
        captured_at: catalog.captured_at,
        git: catalog.git.clone().map(|GitState { head, branch, dirty }| GitJson {
            head,
            detached: branch.is_none(),
            branch,
            dirty,
        }),
        session_object: (&catalog.content).into(),
        artifacts: catalog.sidecars.iter().map(Into::into).collect(),
        locations: [LocationJson::LocalCas].into_iter().chain(s3).collect(),
    };
    let mut text = serde_json::to_vec_pretty(&json).expect("records have only string keys");
    text.push(b'\n');
    text
}

/// Reads the file's text.
pub fn decode(json: &[u8]) -> Result<GitCatalog, FormatError> {
    let json = without_bom(json);
    if version_of(json, VERSION)? < VERSION {
        return pi_session_hoarder::decode_git_catalog(json);
    }
    let stored: CatalogJson = serde_json::from_slice(json)?;
    Ok(GitCatalog {
        repository: stored.repository_id,
        session: SessionId { provider: stored.provider, id: stored.session_id },
        revision: stored.revision,
        captured_at: stored.captured_at,
        content: stored.session_object.try_into()?,
        sidecars: stored.artifacts.into_iter().map(TryInto::try_into).collect::<Result<_, _>>()?,
        git: stored.git.map(Into::into),
        s3: stored.locations.into_iter().find_map(|location| match location {
            LocationJson::LocalCas => None,
            LocationJson::S3 { target_id, bucket, region, key_prefix } => {
                Some(S3Location { target_id, bucket, region, key_prefix })
            }
        }),
    })
}
