//! The watcher as a launchd agent.

use std::path::{Path, PathBuf};

use hoarder_application::{Cancel, Result, sources::Launch};
use itertools::Itertools;

use super::{LocalMachine, service::Manager};

const LABEL: &str = "session-hoarder";

pub struct Launchd(pub LocalMachine);

impl Manager for Launchd {
    const PROGRAM: &str = "launchctl";

    fn usual_file(&self) -> PathBuf {
        self.0.home.join(format!("Library/LaunchAgents/{LABEL}.plist"))
    }

    fn answers(&self, cancel: &Cancel) -> bool {
        self.0.run(Self::PROGRAM, &["print", &domain()], cancel).is_ok()
    }

    fn definition(launch: &Launch) -> String {
        let variables = launch.variables.iter().map(|(name, value)| {
            format!("    <key>{name}</key><string>{}</string>\n", escaped(value))
        });
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>{LABEL}</string>
  <key>ProgramArguments</key>
  <array><string>{}</string><string>watch</string></array>
  <key>EnvironmentVariables</key>
  <dict>
{}  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>30</integer>
  <key>Nice</key><integer>10</integer>
</dict>
</plist>
"#,
            escaped(&launch.program),
            variables.format(""),
        )
    }

    /// launchd reads the file only when it loads the service.
    fn start(&self, file: &Path, cancel: &Cancel) -> Result<()> {
        self.stop(cancel)?;
        self.0.run(Self::PROGRAM, &["bootstrap", &domain(), &file.to_string_lossy()], cancel)
    }

    fn stop(&self, cancel: &Cancel) -> Result<()> {
        let service = format!("{}/{LABEL}", domain());
        match self.0.run(Self::PROGRAM, &["print", &service], cancel) {
            Ok(()) => self.0.run(Self::PROGRAM, &["bootout", &service], cancel),
            Err(_not_loaded) => cancel.check(),
        }
    }
}

/// The services of the user's login session.
fn domain() -> String {
    #[cfg(unix)]
    let user = rustix::process::getuid().as_raw();
    #[cfg(not(unix))]
    let user = 0;
    format!("gui/{user}")
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
