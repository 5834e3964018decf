//! Reads the batch file that npm installs on Windows in place of a program.
//!
//! A batch file's arguments cannot have line breaks or more than 8,191 characters, and a brief has
//! both. So the program behind it is started directly.

/// What a shim starts.
#[derive(Debug, PartialEq, Eq)]
pub struct Shim<'a> {
    /// The program or the script, from the shim's folder.
    pub target: &'a str,
    /// The options for Node, if the target is a script.
    pub node_options: Option<Vec<&'a str>>,
}

impl<'a> Shim<'a> {
    /// `None` for any other batch file, and for one that sets variables or has another interpreter.
    pub fn parse(text: &'a str) -> Option<Self> {
        let call = text.trim_end().lines().last()?.strip_suffix("%*")?.trim_end();
        let (before, target) = call.strip_suffix('"')?.rsplit_once(r#""%dp0%\"#)?;
        let node_options = match before.split_once(r#""%_prog%""#) {
            Some((_, options)) if text.contains(r#"SET "_prog=node""#) => {
                Some(options.split_whitespace().collect())
            }
            None if before.is_empty() => None,
            _ => return None,
        };
        (!text.contains("@SET ")).then_some(Self { target, node_options })
    }
}

#[cfg(test)]
mod tests {
    use super::Shim;

    const START: &str = "@ECHO off\r\nGOTO start\r\n:find_dp0\r\nSET dp0=%~dp0\r\nEXIT /b\r\n:start\r\nSETLOCAL\r\nCALL :find_dp0\r\n";
    const SCRIPT: &str = r#"
IF EXIST "%dp0%\node.exe" (
  SET "_prog=%dp0%\node.exe"
) ELSE (
  SET "_prog=node"
  SET PATHEXT=%PATHEXT:;.JS;=;%
)

endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%" --no-warnings "%dp0%\node_modules\a\a.js" %*
"#;

    #[test]
    fn a_shim_names_a_script_or_a_program() {
        let script = format!("{START}{}", SCRIPT.replace('\n', "\r\n"));
        let (target, node_options) = (r"node_modules\a\a.js", Some(vec!["--no-warnings"]));
        assert_eq!(Shim::parse(&script), Some(Shim { target, node_options }));

        let program = format!("{START}\"%dp0%\\a b\\a.exe\"   %*\r\n");
        assert_eq!(Shim::parse(&program), Some(Shim { target: r"a b\a.exe", node_options: None }));
    }

    #[test]
    fn other_batch_files_are_left_to_windows() {
        let others = [
            SCRIPT.replace("=node", "=bun"),
            format!("@SET MODE=fast{SCRIPT}"),
            r#"powershell.exe -File "%dp0%\agent.ps1" %*"#.into(),
            String::new(),
        ];
        for other in others {
            assert_eq!(Shim::parse(&other), None, "{other}");
        }
    }
}
