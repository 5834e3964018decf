//! What an agent recorded about a call beside its result. A conversation leaves that in the archive
//! until it is asked for.

use hoarder_domain::{archive::Catalog, conversation::CallRecord};

use super::{Conversation, Span};
use crate::{Result, archive::Archive};

/// If a call and its result span more than this, only the result's line is read.
const MAX_BYTES: u64 = 4_000_000;

/// The lines that may have the record of a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallRef {
    span: Span,
    id: String,
}

impl Conversation {
    /// The call with this `id`, whose own step and whose result's are at these positions.
    pub fn call(&self, id: &str, position: usize, result: usize) -> Option<CallRef> {
        let (first, last) = (self.steps.get(position)?.span, self.steps.get(result)?.span);
        let length = last.offset.checked_sub(first.offset).map(|gap| gap + last.length);
        let length =
            length.filter(|length| first.revision == last.revision && *length <= MAX_BYTES);
        Some(CallRef {
            span: length.map_or(last, |length| Span { length, ..first }),
            id: id.into(),
        })
    }
}

/// Reads the record of a call, with no download.
pub fn read_call_record(
    archive: &Archive,
    catalog: &Catalog,
    call: &CallRef,
) -> Result<CallRecord> {
    let lines = call.span.read(archive, catalog)?;
    let reader = archive.source_of(catalog)?.format().reader(None);
    let mut lines = lines.split(|byte| *byte == b'\n');
    Ok(lines.find_map(|line| reader.call_record(line, &call.id)).unwrap_or_default())
}
