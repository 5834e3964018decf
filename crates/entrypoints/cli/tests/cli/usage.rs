//! Help, mistakes on the command line, and completions.

use insta::assert_snapshot;

use crate::world::World;

#[test]
fn help_lists_the_commands() {
    assert_snapshot!(World::new().hoarder(&["--help"]), @r"
    Archive, search and restore the sessions of your coding agents

    Usage: hoarder [OPTIONS] <COMMAND>

    Commands:
      setup        Import, connect your agents to the archive, and install the watcher
      import       Archive new and changed sessions, or the export of a chat account
      watch        Archive, index and upload continuously, until stopped
      status       Show what the archive holds and what needs attention
      sessions     List the archived sessions, most recently active first
      search       Search all sessions, even those whose files were deleted
      serve        Browse, search and read sessions in your web browser
      grep         Find the lines that match a glob or a regular expression
      blame        Find the sessions that wrote a file, a line or a commit, and why
      secrets      List the secrets in the archive, with their values masked
      show         Show a session, with tool calls and results shortened
      get          Print whole entries, with their full output
      export       Print a session as Markdown or JSON, with secrets masked
      compact      Print a summary of a session, made without a model
      handoff      Print a brief from which another agent can carry on, or start that agent on it
      mcp          Give a coding agent this project's history, as an MCP server on stdin and stdout
      stats        Count sessions, messages, tokens and cost
      memory       Learn, recall and forget decisions, preferences and facts
      index        Rebuild the search index, turn on semantic search, or write a project's database
      log          List a session's revisions
      cat          Print a session's exact bytes
      restore      Write sessions back to their agents' folders, never overwriting a file
      resume       Continue a session in its agent, restoring it first if needed
      verify       Check the whole archive for damage
      storage      Choose whether sessions are also uploaded to S3
      sync         Import, upload to S3, and pull what your other machines have added
      pull         Download all sessions from S3 into this archive
      prune        Free disk space by removing local data that is safely in S3
      purge        Erase a session from the archive permanently, and stop archiving it
      git          Write a catalog of each session into this Git worktree, for you to commit
      config       Read and change the settings, and choose which agents to archive
      completions  Print a completion script for a shell
      help         Print this message or the help of the given subcommand(s)

    Options:
          --json     Print the report as one JSON document
      -h, --help     Print help
      -V, --version  Print version

    SESSION is an id, SOURCE:ID, a unique start or end of an id, or a session file's path.
    It can also be the path of a Git catalog, which selects a revision too.
    PI_CODING_AGENT_DIR selects Pi's folder, and with it the settings, sessions and archive.
    Other agents' own variables, such as CODEX_HOME, select their folders.
    Exit status: 0 done, 1 nothing found or damage found, 2 error.
    [exit status: 0]
    ");
}

#[test]
fn a_mistake_on_the_command_line_exits_with_2() {
    let world = World::new();
    for args in [&[][..], &["nope"], &["restore"], &["restore", "one", "--all"]] {
        assert_eq!(world.hoarder(args).exits(2).output.stdout, b"");
    }
}

#[test]
fn a_time_that_cannot_be_read_shows_the_forms_that_can() {
    assert_snapshot!(World::new().hoarder(&["import", "--since", "01/02/2026"]), @r"
    [stderr]
    error: invalid value '01/02/2026' for '--since <TIME>': expected a date such as 2026-03-01 or 2026-03, an age such as 30d or 12h, today, yesterday, this or last week, month or year, or all

    For more information, try '--help'.
    [exit status: 2]
    ");
}

#[test]
fn completions_know_the_commands_and_need_no_valid_settings() {
    let world = World::new();
    world.write("agent/session-hoarder.json", "{");
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = world.hoarder(&["completions", shell]).exits(0).to_string();
        assert!(script.contains("restore") && script.contains("explain-skips"), "{shell}");
    }
}

#[test]
fn bash_completes_a_command() {
    let world = World::new();
    world.write("hoarder.bash", world.hoarder(&["completions", "bash"]).output.stdout);
    let complete = "source ./hoarder.bash; COMP_WORDS=(hoarder res); COMP_CWORD=1
                    _hoarder hoarder res hoarder; echo $COMPREPLY";
    assert_eq!(
        world.run(&mut world.command("bash", &["-c", complete])).output.stdout,
        b"restore\n"
    );
}
