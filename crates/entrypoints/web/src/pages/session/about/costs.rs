//! What a session used and cost, and what each cost is based on.

use maud::{Markup, html};
use session_hoarder::{
    Cost, Listed, Model, Standing, Usage, UsageKind,
    words::{cost, count, dollars},
};

use super::MAX_ROWS;
use crate::{
    pages::session::{text::one_line, view::View},
    words::abbreviate,
};

pub fn totals(view: &View, family: Option<&Listed>) -> Markup {
    let (kinds, spent) = (view.conversation().usage(), view.conversation().cost(None));
    let (opening, together) =
        (&view.conversation().opening, family.map(Listed::cost_with_subagents));
    let mut total = Usage::default();
    kinds.values().for_each(|usage| total += *usage);
    let rows = [
        ("Input", total.input),
        ("Output", total.output),
        ("of which reasoning", total.reasoning.filter(|tokens| *tokens > 0)),
        ("Cache read", total.cache_read),
        ("Cache write", total.cache_write),
        ("For summaries", kinds.get(&UsageKind::Summary).and_then(Usage::tokens)),
    ];
    html! {
        section {
            h2 title="On all branches" { "Tokens and cost" }
            dl {
                @for (name, tokens) in rows {
                    @if let Some(tokens) = tokens { dt { (name) } dd title=(count(tokens, "token")) { (abbreviate(tokens)) } }
                }
                dt { "Estimated cost" }
                dd { @match cost(&spent) { Some(cost) => b { (cost) }, None => span.faint { "not recorded" } } }
                dd.basis { (basis(&spent)) }
                @if let Some((cost, all)) = together.and_then(|all| Some((cost(&all)?, all))) {
                    dt { "With subagents" } dd { (cost) }
                    dd.basis { (basis(&all)) }
                }
            }
            @if opening.parent.is_some() {
                p.faint { "This includes anything that it copied from its parent, which the list leaves out." }
            }
        }
    }
}

/// The figures at the end of a row, and below them what the cost is based on.
pub fn beside(tokens: Option<u64>, spent: &Cost) -> Markup {
    let figures: Vec<_> = tokens.map(abbreviate).into_iter().chain(cost(spent)).collect();
    html! { span.figure.soft { (figures.join(" · ")) } span.basis { (basis(spent)) } }
}

/// `$1.00 recorded, $0.50 at list price, 1.2k tokens without a price`. A lone amount is not repeated.
fn basis(spent: &Cost) -> String {
    let priced = match (spent.recorded, spent.list) {
        (Some(recorded), Some(list)) if recorded != 0.0 => {
            Some(format!("{} recorded, {} at list price", dollars(recorded), dollars(list)))
        }
        (_, Some(_)) => Some("at list price".into()),
        (Some(_), None) => Some("recorded by the agent".into()),
        (None, None) => None,
    };
    let unpriced = Some(spent.unpriced_tokens).filter(|tokens| *tokens > 0);
    let unpriced = unpriced.map(|tokens| format!("{} tokens without a price", abbreviate(tokens)));
    priced.into_iter().chain(unpriced).collect::<Vec<_>>().join(", ")
}

/// Every model that was used on any branch, with its tokens and cost.
pub fn models(view: &View) -> Vec<Markup> {
    let mut models = Vec::<(_, Usage, Cost)>::new();
    for step in view.conversation().steps.iter().filter(|step| step.standing != Standing::Replaced)
    {
        let Some(model) = step.entry.model() else { continue };
        let usage = step.entry.usage.unwrap_or_default();
        match models.iter().position(|(known, ..)| *known == model) {
            Some(index) => {
                models[index].1 += usage;
                models[index].2 += step.cost;
            }
            None if models.len() < MAX_ROWS => models.push((model, usage, step.cost)),
            None => {}
        }
    }
    let row = |(model, usage, spent): (&Model, Usage, Cost)| {
        html! {
            bdi title=(one_line(&model.full_name())) { (one_line(&model.id)) }
            (beside(usage.tokens(), &spent))
        }
    };
    models.into_iter().map(row).collect()
}
