//! Finds passwords in the arguments of known programs and functions.

use std::{iter::from_fn, ops::Range};

use super::{
    Secret, cookies,
    literals::{Syntax, is_secret, password_of_pair},
    names::Strength,
    text::{
        after, after_any, after_quote, byte, ends_line, escaped, line_end, next_line, position,
        skip, skip_blanks, starts_word, within,
    },
    values::{self, Value},
};

/// A program or a function that takes a password.
pub struct Program {
    /// The start of the program's name.
    pub name: &'static str,
    places: &'static [Place],
}

/// Where in the arguments a password is.
enum Place {
    /// After this flag, with or without a space.
    After(&'static str),
    /// In the argument after this flag. The flag must match exactly, as longer flags start with it.
    Apart(&'static str),
    /// Joined to this flag, as in `-pSECRET`. An argument after a space is not the password.
    Joined(&'static str),
    /// After this flag, a user name and this separator, as in `-u name:SECRET`.
    AfterUser(&'static str, u8),
    /// Among the cookies after this flag.
    Cookies(&'static str),
    /// In the last argument that is not a flag, if some flag has these letters.
    Last(&'static str),
    /// In the argument with this index, not counting flags.
    Argument(usize),
    /// In the last of the first three arguments that is long and random.
    Token,
    /// In the first argument, as `user:password`.
    Pair,
    /// In the function argument with this index, if it is a string.
    Parameter(usize),
    /// In the first argument, as `user/password@host`.
    Oracle,
}

use Place::{
    After, AfterUser, Apart, Argument, Cookies, Joined, Last, Oracle, Pair, Parameter, Token,
};

const fn program(name: &'static str, places: &'static [Place]) -> Program {
    Program { name, places }
}

const USER: &[Place] = &[
    AfterUser("-u", b':'),
    AfterUser("-su", b':'),
    AfterUser("-U", b':'),
    AfterUser("--user", b':'),
    AfterUser("--proxy-user", b':'),
    Cookies("-b"),
];

pub const PROGRAMS: &[Program] = &[
    program("curl", USER),
    program("http ", &[AfterUser("-a", b':'), AfterUser("--auth", b':')]),
    program("lftp", &[AfterUser("-u", b',')]),
    program("smbclient", &[AfterUser("-U", b'%')]),
    program("mysql", &[Joined("-p")]),
    program("mariadb", &[Joined("-p")]),
    program("7z ", &[Joined("-p")]),
    program("unrar", &[Joined("-p")]),
    program("sshpass", &[After("-p")]),
    // The `login` subcommand of docker, podman, helm, az, oc, cf and others.
    program("login", &[After("-p"), Token]),
    program("mongo", &[After("-p")]),
    program("cqlsh", &[After("-p")]),
    program("cypher-shell", &[After("-p")]),
    program("rabbitmqadmin", &[After("-p")]),
    program("twine", &[After("-p")]),
    program("useradd", &[After("-p")]),
    program("redis-cli", &[After("-a"), After("AUTH")]),
    program("valkey-cli", &[After("-a"), After("AUTH")]),
    program("sqlcmd", &[After("-P")]),
    program("bcp ", &[After("-P")]),
    program("mosquitto_", &[After("-P")]),
    program("ipmitool", &[After("-P")]),
    program("zip ", &[After("-P")]),
    program("unzip", &[After("-P")]),
    program("ldap", &[After("-w")]),
    program("security", &[After("-w"), After("-p"), After("-P")]),
    program("openssl", &[Apart("-k"), Apart("-K")]),
    program("ssh-keygen", &[After("-N"), After("-P")]),
    program("snmp", &[After("-c"), After("-A"), After("-X")]),
    program("nuget", &[After("-k"), After("-p")]),
    program("htpasswd", &[Last("b")]),
    program("net use", &[Last("")]),
    program("> AUTH", &[Last("")]),
    program("user = ", &[Pair]),
    program("btoa(", &[Pair]),
    program("b64encode(", &[Pair]),
    program("Buffer.from(", &[Pair]),
    program("Client(", &[Token]),
    program("Fernet(", &[Token]),
    program("Stripe(", &[Token]),
    program("Resend(", &[Token]),
    program("AES.new(", &[Token]),
    program(".init(", &[Token]),
    program("cookieParser(", &[Parameter(0)]),
    program("WiFi.begin(", &[Parameter(1)]),
    program("add_user", &[Argument(1)]),
    program("change_password", &[Argument(1)]),
    program("wpa_passphrase", &[Argument(1)]),
    program("ConvertTo-SecureString", &[Argument(0)]),
    program("sqlplus", &[Oracle]),
    program("expdp", &[Oracle]),
    program("impdp", &[Oracle]),
    program("jdbc:oracle:thin:", &[Oracle]),
    program("bcrypt.hash(", &[Parameter(0)]),
    program("hashSync(", &[Parameter(0)]),
    program("hashpw(", &[Parameter(0)]),
    program("password_hash(", &[Parameter(0)]),
    program("Hash::make(", &[Parameter(0)]),
    program("jwt.sign(", &[Parameter(1)]),
    program("jwt.verify(", &[Parameter(1)]),
    program("jwt.encode(", &[Parameter(1)]),
    program("jwt.decode(", &[Parameter(1)]),
    program("createHmac(", &[Parameter(1)]),
    program("getConnection(", &[Parameter(2)]),
    program("mysqli_connect(", &[Parameter(2)]),
    program("mysqli(", &[Parameter(2)]),
    program("PDO(", &[Parameter(2)]),
    program("Sequelize(", &[Parameter(2)]),
    program("PlainAuth(", &[Parameter(2)]),
];

/// How many bytes of a command are read.
const REACH: usize = 1024;
const MOST_ARGUMENTS: usize = 24;

/// Adds the passwords of the command that starts at `start`.
pub fn read(text: &[u8], start: usize, program: &Program, found: &mut Vec<Secret>) {
    if text[start].is_ascii_lowercase() && !starts_word(text, start) {
        return;
    }
    let text = within(text, start, REACH);
    let name = start + program.name.trim_end().len();
    let end = skip(text, name, |next| next.is_ascii_alphanumeric() || b"-_".contains(&next));
    let is_called =
        byte(text, end) == b' ' || after_quote(text, end).is_some_and(|at| byte(text, at) == b',');
    let arguments: Vec<_> = match text[name - 1] {
        b'(' => parameters(text, name).take(3).collect(),
        b':' => vec![values::head(text, name, b"")],
        _ if is_called => arguments(text, end).take(MOST_ARGUMENTS).collect(),
        _ => return,
    };
    for place in program.places {
        let Some(range) = place.find(text, &arguments) else { continue };
        match place {
            Cookies(_) => _ = cookies::read(text, range.start, "cookie", found),
            Token => found.push(Secret { range, kind: "token" }),
            Argument(_) | Last(_) => found.extend(password(text, range, Syntax::Near)),
            Parameter(_) => found.extend(password(text, range, Syntax::Quoted)),
            _ => found.extend(password(text, range, Syntax::Data)),
        }
    }
}

/// The password in `echo PASSWORD | program`, if the program reads one. `echo` ends at `at`.
pub fn piped_password(text: &[u8], at: usize) -> Option<Secret> {
    let text = within(text, at, values::JUDGED_BYTES * 2);
    let last = arguments(text, at).take(3).last()?;
    let pipe = after(text, skip_blanks(text, last.end), "|")?;
    let reader = &text[pipe..line_end(text, pipe)];
    let has = |sign: &&str| position(reader, sign).is_some();
    let range = if has(&"base64") && !has(&" -d") && !has(&"--decode") {
        password_of_pair(text, last.range)?
    } else if has(&"chpasswd") {
        after_byte(text, last.range, b':')?
    } else {
        let signs = [
            "-stdin",
            "sudo -S",
            "--with-token",
            "--passphrase-fd",
            "kinit",
            "secret create",
            "secret put",
        ];
        signs.iter().any(has).then_some(last.range)?
    };
    password(text, range, Syntax::Data)
}

impl Place {
    fn find(&self, text: &[u8], arguments: &[Value]) -> Option<Range<usize>> {
        let mut ranges = arguments.iter().map(|argument| argument.range.clone());
        let is_flag = |range: &Range<usize>| byte(text, range.start) == b'-';
        let is_key =
            |range: &Range<usize>| is_secret(&text[range.clone()], Strength::Weak, Syntax::Data);
        match *self {
            After(flag) | Cookies(flag) => after_flag(text, arguments, flag, true),
            Apart(flag) => {
                ranges.skip_while(|range| text[range.clone()] != *flag.as_bytes()).nth(1)
            }
            Joined(flag) => after_flag(text, arguments, flag, false),
            AfterUser(flag, mark) => {
                let pair = after_flag(text, arguments, flag, true)?;
                let password = after_byte(text, pair.clone(), mark)?;
                let user = pair.start..password.start - 1;
                // Some APIs take their key as the user's name.
                let is_user_key = password.len() < 4 && is_key(&user);
                Some(if is_user_key { user } else { unquoted(text, password) })
            }
            Last(flag) => {
                let has_letters = |range: Range<usize>| {
                    flag.bytes().all(|letter| text[range.clone()].contains(&letter))
                };
                let has_flag = flag.is_empty() || ranges.clone().filter(is_flag).any(has_letters);
                let last = ranges.rfind(|range| !is_flag(range) && byte(text, range.start) != b'/');
                last.filter(|_| has_flag)
            }
            Argument(index) => ranges.filter(|range| !is_flag(range)).nth(index),
            Token => ranges.take(3).filter(|range| !is_flag(range)).rfind(is_key),
            Pair => password_of_pair(text, ranges.next()?),
            Parameter(index) => arguments.get(index)?.quote.and(ranges.nth(index)),
            Oracle => {
                let rest = after_byte(text, ranges.find(|range| !is_flag(range))?, b'/')?;
                let host = text[rest.clone()].iter().rposition(|&byte| byte == b'@');
                Some(rest.start..host.map_or(rest.end, |at| rest.start + at))
            }
        }
    }
}

/// The arguments from `at` to the end of the command, written for a shell or as a list of strings.
///
/// [`crate::shell`] cannot do this. Masking needs byte ranges, the command may be inside JSON that
/// was escaped several times, and a bare `;` or `|` may be part of a password.
fn arguments(text: &[u8], mut at: usize) -> impl Iterator<Item = Value> {
    let is_list = after_quote(text, at).inspect(|&end| at = end).is_some();
    from_fn(move || {
        at = skip_blanks(text, at + usize::from(is_list && byte(text, at) == b','));
        // A backslash continues the line. JSON-escaped once or twice, it and the line break make a
        // run of 3 or 6 backslashes.
        let (next, end) = escaped(text, at);
        if end > at + 1 && (next < b' ' || (end - 1 - at).is_multiple_of(3)) {
            at = next_line(text, at + 1).unwrap_or(at);
        }
        let is_operator =
            after_any(text, at, &["| ", "||", "; ", "& ", "&&", "< ", "> "]).is_some();
        // The string that holds the command may end here.
        let closes = |end| text[at - 1] != b' ' && b"}]".contains(&byte(text, end));
        if ends_line(text, at) || is_operator || after_quote(text, at).is_some_and(closes) {
            return None;
        }
        let argument = values::read(text, at, b"");
        (argument.end > at).then(|| {
            at = argument.end;
            argument
        })
    })
}

/// The arguments of the call whose `(` ends at `at`.
fn parameters(text: &[u8], at: usize) -> impl Iterator<Item = Value> {
    let mut next = Some(at);
    from_fn(move || {
        let at = next_line(text, next?).unwrap_or(skip_blanks(text, next?));
        let mut value = values::read(text, at, b",)");
        if byte(text, at) == b'{' {
            value.end = skip(text, at, |next| next != b'}') + 1;
        }
        next = after(text, value.end, ",");
        Some(value)
    })
}

fn after_flag(
    text: &[u8],
    arguments: &[Value],
    flag: &str,
    may_be_apart: bool,
) -> Option<Range<usize>> {
    arguments.iter().enumerate().find_map(|(index, argument)| {
        let rest = text[argument.range.clone()].strip_prefix(flag.as_bytes())?;
        let start = argument.range.end - rest.len();
        if rest.is_empty() {
            let next = arguments.get(index + 1)?;
            let is_joined = after_quote(text, start).is_some() && argument.quote.is_none();
            let is_flag = next.quote.is_none() && byte(text, next.range.start) == b'-';
            ((may_be_apart || is_joined) && !is_flag).then(|| next.range.clone())
        } else {
            let start = after(text, start, "=").or((flag.len() == 2).then_some(start))?;
            Some(unquoted(text, start..argument.range.end))
        }
    })
}

/// The string that opens inside an argument, as in `-p'two words'`.
fn unquoted(text: &[u8], range: Range<usize>) -> Range<usize> {
    let value = values::head(text, range.start, b"");
    if value.quote.is_some() { value.range } else { range }
}

fn after_byte(text: &[u8], range: Range<usize>, mark: u8) -> Option<Range<usize>> {
    Some(range.start + text[range.clone()].iter().position(|&byte| byte == mark)? + 1..range.end)
}

fn password(text: &[u8], range: Range<usize>, syntax: Syntax) -> Option<Secret> {
    let value = &text[range.clone()];
    // `docker run --name mysql -p3306:3306` publishes a port.
    let is_port = value.contains(&b':')
        && value.iter().all(|byte| byte.is_ascii_digit() || b":.".contains(byte));
    (!is_port && is_secret(value, Strength::Password, syntax))
        .then_some(Secret { range, kind: "password" })
}
