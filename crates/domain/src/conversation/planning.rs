//! What a call says about the work ahead: the agent's to-do list, its plans and its questions.

/// A call that plans the work, with what its result adds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum Planning {
    /// It gives the whole to-do list.
    Todos(Vec<Todo>),
    /// It adds an item to the list.
    AddTodo(Todo),
    /// It changes the text or the status of the item with this id.
    ChangeTodo { id: String, text: Option<String>, status: Option<TodoStatus> },
    /// It asks the user to approve a plan.
    Proposal { text: String, approved: bool },
    /// It asks the user questions. If the user answered, `answers` has each question with its answer.
    Questions { asked: Vec<String>, answers: Option<String> },
}

/// An item of an agent's to-do list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Todo {
    /// The id by which later calls change it, if they can.
    pub id: Option<String>,
    /// What is to be done.
    pub text: String,
    /// How far it has come.
    pub status: TodoStatus,
}

/// How far an item of a to-do list has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TodoStatus {
    /// It has not been started.
    Pending,
    /// The agent is working on it.
    InProgress,
    /// It is finished.
    Done,
    /// It was cancelled or deleted.
    Dropped,
}
