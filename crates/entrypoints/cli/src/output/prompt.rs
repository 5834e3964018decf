//! Questions on the terminal. They go to stderr, so that stdout holds only the answer.

use std::io::{self, IsTerminal, Write};

use async_trait::async_trait;
use session_hoarder::Dialog;

use super::safe;

/// Whether there is someone to ask.
pub fn is_possible() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

pub async fn confirm(question: &str) -> bool {
    let answer = line(&format!("{question} [y/N] ")).await.unwrap_or_default().to_lowercase();
    matches!(answer.as_str(), "y" | "yes")
}

/// The next line typed, or none at the end of the input.
async fn line(prompt: &str) -> Option<String> {
    drop(write!(io::stderr(), "{}", safe(prompt)));
    let typed = tokio::task::spawn_blocking(|| io::stdin().lines().next()).await;
    Some(typed.ok()??.ok()?.trim().to_owned())
}

pub struct Terminal;

#[async_trait]
impl Dialog for Terminal {
    async fn choose(&self, question: &str, options: &[&str]) -> Option<usize> {
        let numbered = (1..).zip(options).map(|(number, option)| format!("\n  {number}. {option}"));
        self.tell(&format!("\n{question}{}", numbered.collect::<String>())).await;
        loop {
            let typed = line(&format!("Choose 1-{}: ", options.len())).await?;
            if let Some(number) =
                typed.parse::<usize>().ok().filter(|number| (1..=options.len()).contains(number))
            {
                return Some(number - 1);
            }
        }
    }

    async fn ask(&self, question: &str, default: Option<&str>) -> Option<String> {
        let usual = default.map(|usual| format!(" [{usual}]")).unwrap_or_default();
        line(&format!("{question}{usual}: ")).await
    }

    async fn tell(&self, text: &str) {
        text.lines().for_each(|line| drop(writeln!(io::stderr(), "{}", safe(line))));
    }
}
