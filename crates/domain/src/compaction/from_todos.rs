//! The agent's to-do list.
//!
//! Agents often leave a list unfinished and go on to other work. So an older list says how old it
//! is, and is left out once it is too old to say anything of the present.

use std::ops::Range;

use super::{
    Item, Part, Story,
    size::{UNIT, clip},
    turns::is_finished,
};
use crate::{
    conversation::{ModelView, Planning, Todo, TodoStatus},
    language::one_line,
};

/// Only this many items are followed, which bounds the search for an id.
const MAX_TODOS: usize = 200;
/// How many are shown of each status: the last that were done, and the first of the others.
const MAX_SHOWN: usize = 12;
const TODO_TOKENS: usize = 40;

pub fn items(story: &Story<'_>) -> Vec<Item> {
    let Some((position, todos)) = latest_list(story) else { return Vec::new() };
    let turns = &story.told_turns;
    let later_turns = &turns[turns.partition_point(|turn| turn.start <= position)..];
    let has_moved_on =
        || !todos.iter().any(is_open) || later_turns.iter().any(|turn| did_other_work(story, turn));
    if position < story.present() && has_moved_on() {
        return Vec::new();
    }
    let groups = [
        (TodoStatus::InProgress, "In progress"),
        (TodoStatus::Pending, "Not started"),
        (TodoStatus::Done, "Done"),
    ];
    let mut texts: Vec<_> =
        groups.iter().filter_map(|(status, label)| group(&todos, *status, label)).collect();
    if !later_turns.is_empty() && !texts.is_empty() {
        let count = later_turns.len();
        texts[0] = format!("(Not updated since. Later requests: {count}.) {}", texts[0]);
    }
    let item = |(rank, text)| {
        Item::new(Part::Todos, position, text).ranked(rank).clipped_at(MAX_SHOWN * TODO_TOKENS)
    };
    texts.into_iter().rev().enumerate().map(item).collect()
}

/// The list as the summarised entries leave it, and the position of its last change.
fn latest_list(story: &Story<'_>) -> Option<(usize, Vec<Todo>)> {
    let (mut todos, mut position) = (Vec::<Todo>::new(), None);
    for planned in story.told_planned() {
        match &planned.planning {
            Planning::Todos(all) => todos = all.iter().take(MAX_TODOS).cloned().collect(),
            Planning::AddTodo(todo) => {
                // A list that is finished, or whose ids are given out again, is replaced by a new one.
                if !todos.iter().any(is_open) || todos.iter().any(|known| known.id == todo.id) {
                    todos.clear();
                }
                todos.extend((todos.len() < MAX_TODOS).then(|| todo.clone()));
            }
            Planning::ChangeTodo { id, text, status } => {
                let Some(todo) = todos.iter_mut().find(|todo| todo.id.as_ref() == Some(id)) else {
                    continue;
                };
                text.as_ref().inspect(|text| todo.text.clone_from(text));
                todo.status = status.unwrap_or(todo.status);
            }
            Planning::Proposal { .. } | Planning::Questions { .. } => continue,
        }
        position = Some(planned.position);
    }
    Some((position?, todos))
}

fn is_open(todo: &Todo) -> bool {
    matches!(todo.status, TodoStatus::Pending | TodoStatus::InProgress)
}

/// Whether the agent changed files in `turn`, and finished it.
fn did_other_work(story: &Story<'_>, turn: &Range<usize>) -> bool {
    let runs = &story.runs[story.runs.partition_point(|run| run.position < turn.start)..];
    runs.iter().take_while(|run| run.position < turn.end).any(|run| run.changed_a_file())
        && is_finished(story.told(), turn.clone())
}

fn group(todos: &[Todo], status: TodoStatus, label: &str) -> Option<String> {
    let all: Vec<_> = todos.iter().filter(|todo| todo.status == status).collect();
    let hidden = all.len().saturating_sub(MAX_SHOWN);
    let shown =
        if status == TodoStatus::Done { &all[hidden..] } else { &all[..all.len() - hidden] };
    let mut text = format!("{label}:");
    for todo in shown {
        let id = todo.id.as_ref().map(|id| format!("#{id} ")).unwrap_or_default();
        let line = one_line(&ModelView::masked(&format!("{id}{}", todo.text)));
        text += &format!("\n  - {}", clip(&line, TODO_TOKENS * UNIT));
    }
    if hidden > 0 {
        text += &format!("\n  - and {hidden} more");
    }
    (!all.is_empty()).then_some(text)
}
