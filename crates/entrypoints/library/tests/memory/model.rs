//! Every way in which history reaches a model.

use session_hoarder::{Ask, Caller, CompactOptions, Cut, SessionChoice};

use crate::support::World;

impl World {
    /// A tool's answer in [`World::project`], or its error.
    pub async fn ask(&self, ask: Ask) -> String {
        let caller = Caller { cwd: self.project(), ..Caller::default() };
        let answer = self.hoarder().answer(caller, ask, 1).await;
        answer.map_or_else(|error| error.explained(), |answer| answer.text)
    }

    /// What each tool that looks across sessions gives for "otter", and the question for re-ranking.
    pub async fn across_sessions(&self) -> Vec<String> {
        let query = || "otter".to_owned();
        vec![
            self.ask(Ask::SearchArchive { query: query(), all_projects: true }).await,
            self.ask(Ask::SearchSessions { query: query() }).await,
            self.ask(Ask::ListSessions).await,
            self.ask(Ask::Recall { query: String::new(), kind: None, all_projects: true }).await,
            self.hoarder().reranking(query()).await.unwrap().prompt,
        ]
    }

    /// The same for the tools that look in all branches of one session.
    pub async fn within_session(&self, session: &str) -> Vec<String> {
        let choice =
            || SessionChoice { session: Some(session.into()), all_branches: true, provider: None };
        let ids = (1..10).map(|number| format!("e{number}")).collect();
        vec![
            self.ask(Ask::Search { choice: choice(), query: "otter".into() }).await,
            self.ask(Ask::Grep { choice: choice(), pattern: "otter".into() }).await,
            self.ask(Ask::Get { choice: choice(), ids }).await,
        ]
    }

    /// All of those for one session, with its summary and its export.
    pub async fn handed_on(&self, session: &str) -> String {
        let options = CompactOptions { cut: Cut::KeepTurns(0), ..CompactOptions::default() };
        let summary = self.hoarder().compact(session, options).await.unwrap();
        let export = self.hoarder().export(session, true).await.unwrap();
        let export = format!("{:?} {:?}", export.conversation.title(), export.conversation.steps);
        let (across, within) = (self.across_sessions().await, self.within_session(session).await);
        format!("{}\n{}\n{summary:?}\n{export}", across.join("\n"), within.join("\n"))
    }
}
