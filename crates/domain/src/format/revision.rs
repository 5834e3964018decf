//! One revision, as catalogs and history logs both store it.

use serde::{Deserialize, Serialize};

use super::{FormatError, line};
use crate::{
    Digest, Time,
    archive::{Change, Content, FileInfo, FileName, Revision, Segment, Sidecar, SidecarField},
};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct RevisionJson {
    revision: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    first_revision: Option<u32>,
    change: ChangeJson,
    #[serde(skip_serializing_if = "Option::is_none")]
    parent: Option<Digest>,
    digest: Digest,
    logical_bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    lines: Option<u64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    headerless: bool,
    segments: Vec<SegmentJson>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    artifacts: Vec<ArtifactJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<SourceJson>,
    modified_at: Time,
    captured_at: Time,
    /// Detects damage that still parses, such as one changed digit.
    #[serde(skip_serializing_if = "Option::is_none")]
    checksum: Option<String>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum ChangeJson {
    Created,
    Appended,
    Rewritten,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct SegmentJson {
    digest: Digest,
    logical_bytes: u64,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct ContentJson {
    digest: Digest,
    logical_bytes: u64,
    segments: Vec<SegmentJson>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct ArtifactJson {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<FileName>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_entry_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_line: Option<u64>,
    source_field: SidecarField,
    object: ContentJson,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct SourceJson {
    file: FileName,
    project: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    root: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cwd_digest: Option<Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    started_at: Option<Time>,
}

impl RevisionJson {
    /// The checksum of the record. Call it while the `checksum` field is `None`.
    fn checksum(&self) -> String {
        format!("{:.16}", Digest::of(line(self)))
    }
}

impl From<&Revision> for RevisionJson {
    fn from(revision: &Revision) -> Self {
        let json = Self {
            revision: revision.number,
            first_revision: revision.first_number,
            change: match revision.change {
                Change::Created => ChangeJson::Created,
                Change::Appended(_) => ChangeJson::Appended,
                Change::Rewritten(_) => ChangeJson::Rewritten,
            },
            parent: revision.change.parent(),
            digest: revision.digest,
            logical_bytes: revision.bytes,
            lines: revision.lines,
            headerless: revision.headerless,
            segments: revision.segments.iter().map(Into::into).collect(),
            artifacts: revision.sidecars.iter().map(Into::into).collect(),
            source: revision.source.clone().map(|source| SourceJson {
                file: source.file,
                project: source.project,
                root: source.root,
                cwd_digest: source.cwd_digest,
                started_at: source.started_at,
            }),
            modified_at: revision.modified_at,
            captured_at: revision.captured_at,
            checksum: None,
        };
        Self { checksum: Some(json.checksum()), ..json }
    }
}

impl TryFrom<RevisionJson> for Revision {
    type Error = FormatError;

    fn try_from(mut json: RevisionJson) -> Result<Self, FormatError> {
        let invalid = |what| FormatError::invalid(format!("revision {} {what}", json.revision));
        if json.checksum.take() != Some(json.checksum()) {
            return Err(invalid("does not match its checksum"));
        }
        let change = match (json.change, json.parent) {
            (ChangeJson::Created, None) => Change::Created,
            (ChangeJson::Appended, Some(parent)) => Change::Appended(parent),
            (ChangeJson::Rewritten, Some(parent)) => Change::Rewritten(parent),
            _ => return Err(invalid("has a parent that contradicts its change")),
        };
        let sidecars = json.artifacts.into_iter().map(TryInto::try_into);
        Ok(Self {
            number: json.revision,
            first_number: json.first_revision,
            change,
            digest: json.digest,
            bytes: json.logical_bytes,
            lines: json.lines,
            headerless: json.headerless,
            segments: json.segments.into_iter().map(Into::into).collect(),
            sidecars: sidecars.collect::<Result<_, _>>()?,
            source: json.source.map(|source| FileInfo {
                file: source.file,
                project: source.project,
                root: source.root,
                cwd_digest: source.cwd_digest,
                started_at: source.started_at,
            }),
            modified_at: json.modified_at,
            captured_at: json.captured_at,
        })
    }
}

impl From<&Segment> for SegmentJson {
    fn from(segment: &Segment) -> Self {
        Self { digest: segment.digest, logical_bytes: segment.bytes }
    }
}

impl From<SegmentJson> for Segment {
    fn from(json: SegmentJson) -> Self {
        Self { digest: json.digest, bytes: json.logical_bytes }
    }
}

impl From<&Content> for ContentJson {
    fn from(content: &Content) -> Self {
        let segments = content.segments.iter().map(Into::into).collect();
        Self { digest: content.digest, logical_bytes: content.bytes(), segments }
    }
}

impl TryFrom<ContentJson> for Content {
    type Error = FormatError;

    fn try_from(json: ContentJson) -> Result<Self, FormatError> {
        let segments = json.segments.into_iter().map(Into::into).collect();
        let content = Self { digest: json.digest, segments };
        let adds_up = content.bytes() == json.logical_bytes && json.logical_bytes < u64::MAX;
        FormatError::unless(adds_up, "an object's length does not match its segments")?;
        Ok(content)
    }
}

impl From<&Sidecar> for ArtifactJson {
    fn from(sidecar: &Sidecar) -> Self {
        Self {
            name: sidecar.name.clone(),
            source_entry_id: sidecar.entry_id.clone(),
            source_line: sidecar.line,
            source_field: sidecar.field,
            object: (&sidecar.content).into(),
        }
    }
}

impl TryFrom<ArtifactJson> for Sidecar {
    type Error = FormatError;

    fn try_from(json: ArtifactJson) -> Result<Self, FormatError> {
        Ok(Self {
            name: json.name,
            entry_id: json.source_entry_id,
            line: json.source_line,
            field: json.source_field,
            content: json.object.try_into()?,
        })
    }
}
