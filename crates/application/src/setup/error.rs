use std::path::PathBuf;

crate::error::subject_errors! {
    /// Why Hoarder could not be registered with another program.
    enum SetupError, variants {
        /// A command of an agent or a service manager failed, or took too long.
        CommandFailed { command: String, reason: String }
            => message("`{command}` {reason}"),
               hint("Make that command work, then run the same `hoarder setup` command again");

        /// Another program's settings cannot be parsed, or have a shape that is not safe to edit.
        ForeignSettings { path: PathBuf, reason: String }
            => message("{} was not changed: {reason}", path.display()),
               hint("Correct that file, then run the same `hoarder setup` command again");

        SetupRecordDamaged(path: PathBuf)
            => message("the record of what setup added, {}, is damaged", path.display()),
               hint("Delete that file. The entry that it describes then counts as your own");

        /// A path that would have to go into another program's settings.
        UnusablePath(path: PathBuf)
            => message("the path {path:?} has a control character or is not Unicode"),
               hint("Agents' settings and services cannot name it. Use another folder");
    }
}
