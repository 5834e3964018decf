//! The plans and questions that the agent put to the user in a dialog, and what came of them.

use std::collections::HashSet;

use super::{
    Item, Part, Story,
    from_requests::{MAIN_TOKENS, MAJOR_TOKENS, MINOR_TOKENS, ends},
    quote::quote,
    turns::{APPROVED_PLAN, asker},
};
use crate::{
    conversation::{ModelView, Planning, Seen},
    tool_runs::Planned,
};

pub fn items(story: &Story<'_>) -> Vec<Item> {
    let is_proposal = |planned: &&Planned| matches!(planned.planning, Planning::Proposal { .. });
    let last_proposal = story.planned.iter().rfind(is_proposal).map(|planned| planned.position);
    let last_plan_as_request =
        story.branch.entries.iter().rposition(|seen| asker(seen) == APPROVED_PLAN);
    let last_plan = last_proposal.max(last_plan_as_request);
    let item = |planned: &Planned| {
        let is_present = planned.position >= story.present();
        let (part, label, text, tokens) = match &planned.planning {
            Planning::Proposal { text, approved: true } => (
                if is_present { Part::PresentPlan } else { Part::Plans },
                APPROVED_PLAN,
                text.clone(),
                MAIN_TOKENS,
            ),
            Planning::Proposal { .. } if Some(planned.position) < last_plan => return None,
            Planning::Proposal { text, .. } if is_waiting(story, planned) => (
                Part::PresentPlan,
                "Plan that waits for the user's approval",
                text.clone(),
                MAIN_TOKENS,
            ),
            Planning::Proposal { text, .. } => {
                let (part, tokens) = if is_present {
                    (Part::PresentPlan, MAIN_TOKENS)
                } else {
                    (Part::Plans, MINOR_TOKENS)
                };
                (part, "Plan that the user did not approve at this point", text.clone(), tokens)
            }
            Planning::Questions { answers: Some(answers), .. } => {
                (Part::Orders, "User answered", answers.clone(), MAIN_TOKENS)
            }
            Planning::Questions { asked, .. } if is_present && !asked.is_empty() => (
                Part::Steps,
                "Agent asked in a dialog, and has no answer",
                asked.join("\n"),
                MAJOR_TOKENS,
            ),
            _ => return None,
        };
        let text = match quote(&ends(ModelView::masked(&text)), tokens) {
            quoted if quoted.is_empty() => label.into(),
            quoted => format!("{label}: {quoted}"),
        };
        Some(Item::new(part, planned.position, text).ranked(1).clipped_at(tokens))
    };
    story.told_planned().iter().filter_map(item).collect()
}

/// Whether the branch ends with this dialog still open.
pub fn is_waiting(story: &Story<'_>, planned: &Planned) -> bool {
    let is_message = |seen: &Seen<'_>| seen.is_reply() || seen.is_request();
    !planned.has_result && !story.branch.entries[planned.position + 1..].iter().any(is_message)
}

/// The positions of the prompts that only repeat what the user typed into the dialog before them.
pub fn typed_answers(entries: &[Seen<'_>], planned: &[Planned]) -> HashSet<usize> {
    let repeat = |planned: &Planned| {
        let Planning::Questions { answers: Some(answers), .. } = &planned.planning else {
            return None;
        };
        let next = entries.get(planned.position + 1).filter(|next| next.is_prompt())?;
        let typed = next.entry().text();
        answers.contains(typed.trim().lines().next()?).then_some(planned.position + 1)
    };
    planned.iter().filter_map(repeat).collect()
}
