//! Help, mistakes on the command line, and completions.

use insta::assert_snapshot;

use crate::world::World;

#[test]
fn help_lists_the_commands() {
    assert_snapshot!(World::new().hoarder(&["--help"]), @r"
    Keeps every coding-agent session, provably intact, and brings it back byte for byte

    Usage: hoarder [OPTIONS] <COMMAND>

    Commands:
      import       Archive what is new in the sessions of the enabled sources
      watch        Keep the archive, the index and the bucket current until stopped
      status       Show what the archive holds and what needs attention
      sessions     List the archived sessions, last written first
      search       Search every session, even those whose files are gone
      serve        Browse, search and read sessions in a local page
      grep         Find the lines that match a glob or a regular expression
      secrets      List where secrets sit in the archive, without printing them
      show         Show a session, with tool calls and results shortened
      get          Print whole entries, with their full output
      export       Print a session as Markdown or JSON, with secrets masked
      compact      Summarise a session without a model, leaving it as it is
      stats        Sum up sessions, messages, tokens and cost
      memory       Learn, recall and forget what is worth keeping across sessions
      index        Look after the search index
      log          List a session's revisions
      cat          Print a session's exact bytes
      restore      Put sessions back where their agents find them, never replacing a file
      resume       Restore what a session needs, and start its agent in its folder
      verify       Re-hash the whole archive and name what is damaged
      storage      Choose whether sessions are also uploaded to S3
      sync         Archive what is new, and upload the sources that you have agreed to
      pull         Bring every session from S3 into this archive
      prune        Free the local objects that S3 is shown to hold
      purge        Erase a session from the archive for good, and keep it out
      git          Keep a catalog of each session in this Git worktree, to commit with its code
      config       Read and change the settings, and choose the agents to collect from
      completions  Print a completion script for a shell
      help         Print this message or the help of the given subcommand(s)

    Options:
          --json     Print the report as one JSON document
      -h, --help     Print help
      -V, --version  Print version

    SESSION is an id, provider:id, a unique start or end of an id, or a session file's path.
    The path of a Git catalog names a session and one of its revisions.
    PI_CODING_AGENT_DIR selects Pi's folder, and with it the settings, sessions and archive.
    CLAUDE_CONFIG_DIR and CODEX_HOME select the folders of those agents.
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
    error: invalid value '01/02/2026' for '--since <TIME>': expected all, an age such as 30d or 12h, or a date such as 2026-03-01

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
