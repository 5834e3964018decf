//! What setup does, and what is connected.

use super::*;
use crate::{ConnectionState, Provider, SetupAction};

reports! {
    struct SetupRun(steps: &[crate::SetupStep], applied: bool, import: Option<Import>) {
        /// False if the steps are only a plan.
        applied: bool = applied,
        steps: Vec<SetupStep> = each(steps, SetupStep::of),
        import: Option<Import> = import,
    }

    struct SetupStep(step: &crate::SetupStep) {
        source: Option<Provider> = step.source.clone(),
        title: String = step.title.clone(),
        action: SetupAction = step.action,
        file: Option<String> = step.file.as_ref().map(path_text),
        command: Option<String> = step.command.clone(),
        instructions: Option<String> = step.instructions.clone(),
        error: Option<Fault> = step.error.as_ref().map(Fault::of),
    }

    struct Connection(connection: &crate::Connection) {
        source: Option<Provider> = connection.source.clone(),
        state: ConnectionState = connection.state,
        file: Option<String> = connection.file.as_ref().map(path_text),
    }
}
