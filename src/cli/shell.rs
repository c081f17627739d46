//! The system's shell: how it is asked to run a line, and how a line is written for it.

use std::borrow::Cow;
use std::process::Command;

use crate::text::is_unsafe;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shell {
    Posix,
    Cmd,
}

pub const SHELL: Shell = if cfg!(windows) { Shell::Cmd } else { Shell::Posix };

/// What `cmd` acts on outside quotes. It expands `%` inside them too.
const CMD_SPECIALS: [char; 8] = ['&', '|', '<', '>', '^', '(', ')', '%'];

#[cfg(unix)]
pub fn command(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]);
    command
}

#[cfg(windows)]
pub fn command(line: &str) -> Command {
    use std::os::windows::process::CommandExt;

    let mut command = Command::new("cmd");
    // /D leaves out the user's start-up commands, and /S takes off just the outer quotes.
    command.raw_arg(format!("/D /S /C \"{line}\""));
    command
}

/// The program of a simple line by itself, since starting a shell can cost more than it does. If
/// that cannot be started, the line may still mean something to the shell.
pub fn bypass(line: &str) -> Option<Command> {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next()?);
    command.args(words);
    (SHELL == Shell::Posix && SHELL.is_simple(line)).then_some(command)
}

impl Shell {
    /// A word as it must be typed to be passed on unchanged. It is safe to show on a terminal.
    pub fn word(self, word: &str) -> Cow<'_, str> {
        if !word.is_empty() && word.chars().all(|it| self.is_plain(it)) {
            return word.into();
        }
        match self {
            Shell::Posix => posix_word(word).into(),
            Shell::Cmd => cmd_word(&crate::text::safe(word)).into(),
        }
    }

    fn is_plain(self, character: char) -> bool {
        let marks = if self == Shell::Posix { "_-+=./:,@%" } else { "_-+=./:\\" };
        character.is_alphanumeric() || marks.contains(character)
    }

    /// Whether a line is only a program and its arguments, with nothing for the shell to work out.
    fn is_simple(self, line: &str) -> bool {
        line.chars().all(|it| it == ' ' || self.is_plain(it))
    }

    /// A line that does what `command(line)` does, and can be the end of a pipe.
    pub fn as_one_command(self, line: &str) -> String {
        match self {
            _ if self.is_simple(line) => line.into(),
            Shell::Posix => format!("sh -c {}", self.word(line)),
            Shell::Cmd if line.contains(['&', '|']) => format!("({})", crate::text::safe(line)),
            Shell::Cmd => crate::text::safe(line).into(),
        }
    }

    /// A line that gives `command` this text, and a line end, on its standard input.
    pub fn pipe(self, text: &str, command: &str) -> String {
        let lines = text.split('\n');
        match self {
            Shell::Posix => {
                let words: Vec<_> = lines.map(|line| self.word(line)).collect();
                format!("printf '%s\\n' {} | {command}", words.join(" "))
            }
            // `echo` would print a space before the bar.
            Shell::Cmd => match &lines.map(cmd_echo).collect::<Vec<_>>()[..] {
                [only] => format!("{only}| {command}"),
                several => format!("({})| {command}", several.join("& ")),
            },
        }
    }

    /// Whether this exit code and standard error are the shell's, for a line that it cannot run.
    pub fn could_not_run(self, line: &str, code: i32, errors: &str) -> bool {
        match self {
            Shell::Posix => matches!(code, 126 | 127),
            // `cmd /C` gives 1, as a crash does. Its message quotes the name, in any language.
            Shell::Cmd => {
                let line = line.trim_start();
                let name = match line.strip_prefix('"') {
                    Some(quoted) => quoted.split('"').next(),
                    None => line.split([' ', '/']).next(),
                };
                let (name, said) = (name.unwrap_or(line), errors.lines().next().unwrap_or(""));
                let is_named = ['\'', '"'].iter().any(|q| said.contains(&format!("{q}{name}{q}")));
                let is_missing = is_named || said == "The system cannot find the path specified.";
                code == 9009 || (code == 1 && is_missing)
            }
        }
    }
}

fn posix_word(word: &str) -> String {
    let mut typed = String::from("'");
    for character in word.chars() {
        if character == '\'' {
            typed += r"'\''";
        } else if is_unsafe(character) && character != '\n' {
            // Not every shell has $'…'. A line end stays, since $(…) would drop it.
            let text = character.to_string();
            let octal: String = text.bytes().map(|byte| format!("\\{byte:03o}")).collect();
            typed += &format!("'\"$(printf '{octal}')\"'");
        } else {
            typed.push(character);
        }
    }
    typed + "'"
}

/// A quote is doubled: `\"` would suit the program, but leave `cmd` outside the quotes.
fn cmd_word(word: &str) -> String {
    let double_last_backslashes =
        |part: &str| format!("{part}{}", &part[part.trim_end_matches('\\').len()..]);
    let quoted = |part: &str| match part {
        "" if !word.is_empty() => String::new(),
        _ => {
            let pieces: Vec<_> = part.split('"').map(double_last_backslashes).collect();
            format!("\"{}\"", pieces.join("\"\""))
        }
    };
    word.split('%').map(quoted).collect::<Vec<_>>().join("^%")
}

/// Each side of a pipe is parsed twice, so an escape is itself escaped.
fn cmd_echo(line: &str) -> String {
    let line = crate::text::safe(line);
    let needs_escapes = line.contains(CMD_SPECIALS) || line.matches('"').count() % 2 == 1;
    // With a space after it, `echo` takes an empty line, `on` and `off` for something else.
    let mut echo = String::from("echo(");
    for character in line.chars() {
        if needs_escapes && (character == '"' || CMD_SPECIALS.contains(&character)) {
            echo += "^^^";
        }
        echo.push(character);
    }
    echo
}

#[cfg(test)]
mod tests {
    use super::Shell::Cmd;

    #[test]
    #[cfg(unix)]
    fn sh_passes_on_what_was_quoted() {
        use super::{Shell::Posix, command, is_unsafe};

        let printed = |line: &str| {
            assert!(!line.replace('\n', "").contains(is_unsafe), "{line}");
            String::from_utf8(command(line).output().unwrap().stdout).unwrap()
        };
        for text in ["", "a b", "it's $HOME `id` \\n %s *", "a\n\nb\n", "\t\x1b[2J\u{202e}체"] {
            assert_eq!(printed(&format!("printf %s {}", Posix.word(text))), text);
            let several = Posix.as_one_command("cd . && cat # all of it");
            assert_eq!(printed(&Posix.pipe(text, &several)), format!("{text}\n"));
        }
    }

    #[test]
    fn words_for_cmd() {
        for (word, typed) in [
            (r"rules\dart.rules", r"rules\dart.rules"),
            ("", r#""""#),
            (r#"a={"b":"x & y"}"#, r#""a={""b"":""x & y""}""#),
            (r#"a\"b c\"#, r#""a\\""b c\\""#),
            ("%PATH% 5", r#"^%"PATH"^%" 5""#),
        ] {
            assert_eq!(Cmd.word(word), typed);
        }
    }

    #[test]
    fn pipes_for_cmd() {
        assert_eq!(Cmd.pipe(r#"{"n":1}"#, "py a.py"), r#"echo({"n":1}| py a.py"#);
        assert_eq!(Cmd.pipe(r#""a&b""#, "a"), r#"echo(^^^"a^^^&b^^^"| a"#);
        assert_eq!(Cmd.pipe("1\n\n2 3", "a"), "(echo(1& echo(& echo(2 3)| a");
        assert_eq!(Cmd.as_one_command("cd x && a"), "(cd x && a)");
    }

    #[test]
    fn cmd_not_finding_a_command_is_told_from_a_crash() {
        for (line, code, errors, is_missing) in [
            ("pyhton a.py", 1, "'pyhton' is not recognized as an internal or external", true),
            ("pyhton a.py", 1, "Der Befehl \"pyhton\" ist entweder falsch geschrieben", true),
            ("./a.out", 1, "'.' is not recognized as an internal or external", true),
            (r#""C:\a b\c" d"#, 1, r#"'"C:\a b\c"' is not recognized as an internal"#, true),
            (r"build\a.exe", 1, "The system cannot find the path specified.", true),
            ("python3 a.py", 9009, "Python was not found", true),
            ("python a.py", 1, "Traceback (most recent call last):\nKeyError: 'python'", false),
            ("a.exe", 127, "", false),
        ] {
            assert_eq!(Cmd.could_not_run(line, code, errors), is_missing, "{line}: {errors}");
        }
    }
}
