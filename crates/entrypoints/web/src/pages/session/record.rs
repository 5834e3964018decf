//! What the archive knows of a call beyond its arguments and its result.

use session_hoarder::{Block, CallRecord, Hunk, Result};

use super::view::{Part, View};
use crate::site::Link;

#[derive(Default)]
pub struct Record {
    /// Where its edits landed in their files.
    pub hunks: Vec<Hunk>,
    /// The page of the subagent that it started.
    pub subagent: Option<Link>,
}

impl Record {
    /// Empty unless `part` is a call with a result. The call is shown even if this cannot be read.
    pub async fn of(view: &View, part: Part) -> Self {
        let read = Self::read(view, part).await;
        read.inspect_err(|error| error.log("read the record of a call")).unwrap_or_default()
    }

    async fn read(view: &View, part: Part) -> Result<Self> {
        let call = || match view.step(part.at).entry.content().get(part.block?)? {
            Block::ToolCall(call) => {
                view.conversation().call(call.id.as_ref()?, part.at, part.result?)
            }
            _ => None,
        };
        let Some(call) = call() else { return Ok(Self::default()) };
        let (hoarder, catalog) = (&view.site.hoarder, &view.session.catalog);
        let CallRecord { hunks, subagent } = hoarder.call_record(catalog, call).await?;
        let Some(id) = subagent else { return Ok(Self { hunks, subagent: None }) };
        let family = hoarder.subagents(catalog.key().clone()).await?;
        let mut subagents =
            family.iter().flat_map(|family| &family.subagents).map(|it| &it.session);
        let started = subagents.find(|subagent| subagent.session.id.ends_with(&id));
        Ok(Self {
            hunks,
            subagent: started.map(|it| view.site.session(&it.key, &it.session, None)),
        })
    }
}
