//! Reads the tools with which agents keep a to-do list, propose a plan and ask the user.

use hoarder_domain::{
    conversation::{Planning, Todo, TodoStatus, ToolCall},
    secrets::MASK,
};
use serde_json::Value;

use super::tree;

/// What `call` plans. `result` is its output, unless it failed or has none yet.
pub fn of(call: &ToolCall, result: Option<&str>) -> Option<Planning> {
    let text = |key| call.arguments[key].as_str().map(str::to_owned);
    Some(match call.name.to_lowercase().replace('_', "").as_str() {
        "todowrite" | "writetodos" | "todos" => {
            Planning::Todos(result.and(list(&call.arguments["todos"]))?)
        }
        "updateplan" => Planning::Todos(result.and(list(&call.arguments["plan"]))?),
        "taskcreate" => {
            let (id, _) = result?.strip_prefix("Task #")?.split_once(' ')?;
            let (id, status) = (Some(id.into()), TodoStatus::Pending);
            Planning::AddTodo(Todo { id, text: text("subject")?, status })
        }
        "taskupdate" if result?.starts_with("Updated") => Planning::ChangeTodo {
            id: text("taskId")?,
            text: text("subject"),
            status: call.arguments["status"].as_str().and_then(status),
        },
        "tasklist" => Planning::Todos(listed_tasks(result?)?),
        "exitplanmode" => proposal(text("plan"), result.unwrap_or_default()),
        "askuserquestion"
        | "askuser"
        | "askfollowupquestion"
        | "requestuserinput"
        | "question"
        | "questionnaire" => questions(&call.arguments, result),
        _ => return None,
    })
}

fn list(items: &Value) -> Option<Vec<Todo>> {
    let todo = |item: &Value| {
        let text = ["content", "step", "description"].iter().find_map(|key| item[key].as_str())?;
        Some(Todo { id: None, text: text.into(), status: status(item["status"].as_str()?)? })
    };
    items.as_array()?.iter().map(todo).collect()
}

/// The lines of Claude Code's `TaskList`, such as `#2 [pending] Add a test`.
fn listed_tasks(output: &str) -> Option<Vec<Todo>> {
    let task = |line: &str| {
        let (id, rest) = line.strip_prefix('#')?.split_once(" [")?;
        let (state, text) = rest.split_once("] ")?;
        Some(Todo { id: Some(id.into()), text: text.into(), status: status(state)? })
    };
    let tasks: Vec<_> = output.lines().filter_map(task).collect();
    (!tasks.is_empty() || output.starts_with("No tasks")).then_some(tasks)
}

fn status(word: &str) -> Option<TodoStatus> {
    Some(match word {
        "pending" | "blocked" => TodoStatus::Pending,
        "in_progress" => TodoStatus::InProgress,
        "completed" => TodoStatus::Done,
        "cancelled" | "deleted" => TodoStatus::Dropped,
        _ => return None,
    })
}

/// The result of an approval repeats the plan, with any edits that the user made to it.
fn proposal(proposed: Option<String>, result: &str) -> Planning {
    let repeated =
        result.split_once("## Approved Plan").and_then(|(_, rest)| rest.split_once('\n'));
    Planning::Proposal {
        approved: repeated.is_some() || result.starts_with("User has approved"),
        text: repeated.map(|(_, plan)| plan.into()).or(proposed).unwrap_or_default(),
    }
}

fn questions(arguments: &Value, result: Option<&str>) -> Planning {
    let all = arguments["questions"].as_array().map_or(std::slice::from_ref(arguments), |all| all);
    let answers = result.filter(|result| !result.starts_with("No response after")).map(|result| {
        // Claude Code puts a sentence of its own on each side of `"question"="answer"`.
        match result.rsplit_once(". You can now continue") {
            Some((start, _)) => {
                start.split_once(": ").map_or(start, |(_, pairs)| pairs).replace("\"=\"", "\" → \"")
            }
            None => answers_by_id(all, result).unwrap_or_else(|| result.into()),
        }
    });
    let asked = all.iter().filter_map(|question| question["question"].as_str().map(str::to_owned));
    Planning::Questions { asked: asked.collect(), answers: answers.filter(|text| !text.is_empty()) }
}

/// Codex gives the answers as JSON, under the ids of the questions.
fn answers_by_id(questions: &[Value], result: &str) -> Option<String> {
    let result = tree(result);
    let by_id = result["answers"].as_object()?;
    let pair = |question: &Value| {
        let given = by_id.get(question["id"].as_str()?)?["answers"].as_array()?;
        let given: Vec<_> = given.iter().filter_map(Value::as_str).collect();
        let asked = question["question"].as_str().filter(|_| !given.is_empty())?;
        let answer = if question["isSecret"] == true { MASK.into() } else { given.join(", ") };
        Some(format!("\"{asked}\" → \"{answer}\""))
    };
    Some(questions.iter().filter_map(pair).collect::<Vec<_>>().join(", "))
}
