//! A scratch home whose storage is the bucket behind the proxy.

use std::{
    fs,
    net::SocketAddr,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use serde_json::{Value, json};

use crate::{
    minio::{BUCKET, KEY, SECRET},
    world::{HOARDER, World},
};

/// Without the trap, a write past the limit would end the process and not just fail.
const LIMITED: &str = r#"trap '' XFSZ; ulimit -f "$0"; exec "$@""#;

pub struct Machine {
    pub name: &'static str,
    pub world: World,
}

impl Machine {
    /// With a `key_file`, the bucket is encrypted.
    pub fn new(name: &'static str, proxy: SocketAddr, key_file: Option<&Path>) -> Self {
        let (machine, endpoint) = (Self { name, world: World::new() }, format!("http://{proxy}"));
        let mut args = vec!["storage", "s3", "--yes", "--bucket", BUCKET, "--region", "us-east-1"];
        args.extend(["--endpoint", &endpoint]);
        if let Some(file) = key_file {
            args.extend([
                "--prefix",
                "encrypted",
                "--encrypt",
                "--key-file",
                file.to_str().unwrap(),
            ]);
        }
        machine.json(&args);
        machine.json(&["config", "set", "machineName", name]);
        machine
    }

    pub fn archive(&self) -> PathBuf {
        self.world.path("agent/session-hoarder")
    }

    /// `hoarder ARGS --json`.
    pub fn command(&self, args: &[&str], file_size_limit: Option<u64>) -> Command {
        let mut command = match file_size_limit.map(|bytes| (bytes / 512).to_string()) {
            Some(blocks) => self.world.command("sh", &["-c", LIMITED, &blocks, HOARDER]),
            None => self.world.command(HOARDER, &[]),
        };
        command.args(args).arg("--json").stdin(Stdio::null());
        command.env("AWS_ACCESS_KEY_ID", KEY).env("AWS_SECRET_ACCESS_KEY", SECRET);
        command.env("AWS_EC2_METADATA_DISABLED", "true");
        command
    }

    /// The report of a command that must succeed.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        let ran = self.world.run(&mut self.command(args, None));
        assert!(ran.output.status.success(), "{args:?} on the {} machine: {ran}", self.name);
        ran.json()
    }

    #[track_caller]
    pub fn list(&self, args: &[&str]) -> Vec<Value> {
        serde_json::from_value(self.json(args)).unwrap()
    }

    #[track_caller]
    pub fn verify(&self, flags: &[&str]) {
        let report = self.json(&[&["verify"], flags].concat());
        assert_eq!((&report["ok"], &report["damage"]), (&json!(true), &json!([])), "{report}");
        assert!(report["bucket"].is_null() || report["bucket"]["waiting"] == 0, "{report}");
    }

    /// Keeps what a failed run has left, as far as it can.
    pub fn copy_to(&self, folder: &Path) {
        let copy = folder.join(self.name);
        drop((fs::remove_dir_all(&copy), fs::create_dir_all(folder)));
        drop(Command::new("cp").arg("-a").args([self.world.path(""), copy]).status());
    }
}
