//! Finds the calls that plan the work, and ties each to its result.

use std::collections::HashMap;

use crate::conversation::{Body, Planning, Seen, ToolCall};

/// A call that plans the work. Its texts have yet to be masked.
pub struct Planned {
    /// The position of the result in the branch, or of the call if it has none.
    pub position: usize,
    pub has_result: bool,
    pub planning: Planning,
}

/// The calls that plan the work, in the order of their positions.
pub fn planned(branch: &[Seen<'_>]) -> Vec<Planned> {
    let mut all = Vec::new();
    let mut add = |position, has_result, planning: Option<Planning>| {
        all.extend(planning.map(|planning| Planned { position, has_result, planning }));
    };
    let mut waiting = HashMap::<&str, (usize, &ToolCall)>::new();
    for (position, entry) in branch.iter().map(Seen::entry).enumerate() {
        waiting
            .extend(entry.calls().filter_map(|call| Some((call.id.as_deref()?, (position, call)))));
        if let Body::ToolResult { call_id: Some(id), is_error, .. } = &entry.body
            && let Some((_, call)) = waiting.remove(id.as_str())
        {
            let output = (*is_error != Some(true)).then(|| entry.text());
            add(position, true, call.planning(output.as_deref()));
        }
    }
    let mut unanswered: Vec<_> = waiting.into_iter().collect();
    unanswered.sort_unstable_by_key(|(id, _)| *id);
    for (_, (position, call)) in unanswered {
        add(position, false, call.planning(None));
    }
    all.sort_by_key(|planned| planned.position);
    all
}
