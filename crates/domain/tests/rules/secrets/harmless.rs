//! Code, references, placeholders and ids, which must stay readable.

use super::{layouts, masked};

pub const HARMLESS: &[&str] = &[
    "interface Login { password: string; accessToken: string }",
    "password: string",
    "    password: SecretStr",
    "    pub password: Option<String>,",
    "fn log_in(password: &[u8], token: &str) {",
    "token = getToken()",
    "const apiKey = process.env.OPENAI_API_KEY;",
    "let password = read_password(&mut stdin)?;",
    r#"password = os.environ["DB_PASSWORD"]"#,
    "password = self.password",
    "connect(user=user, password=password)",
    "  Password: cfg.DBPassword,",
    "secret = base64.b64decode(raw)",
    "if password == confirmation {",
    r#"print("Password: " + password + "!")"#,
    r#"const PASSWORD_VARIABLE = "DB_PASSWORD";"#,
    r#"fields = ["username", "password", "address"]"#,
    "use auth::token::Store2;",
    "DB_PASSWORD=${DB_PASSWORD}",
    "password: ${DB_PASSWORD}",
    r#"password: "{{ vault_db_password }}""#,
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "export GITHUB_TOKEN=$(gh auth token)",
    "set PASSWORD=%DB_PASSWORD%",
    "API_KEY=${API_KEY} TOKEN=<your-token>",
    "API_KEY=your-api-key-here",
    "DB_PASSWORD=\nDB_USER=application",
    "password: ********",
    "The password is encrypted. Your password was different.",
    "password: {{ .Values.password | b64enc | quote }}",
    "'password' => 'required|min:8',",
    "auth := &transporthttp.BasicAuth{Username: name}",
    "if s.CondensedTranscriptLines > 0 {",
    r#"{"total_tokens":126549,"cost_per_token":0.000003}"#,
    "openssl req -newkey rsa:4096 -keyout ca.key",
    "OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
    "headers: { Authorization: `Bearer ${token}` }",
    r#"{"password": "", "secret": "Enter the secret"}"#,
    r#"{"password": "Password must have 8 characters"}"#,
    "Use --password to give it, or --token string",
    "the password is required, and the token is optional",
    "PASSWORD_FILE=/run/secrets/db_password",
    "PWD=/home/me/project2",
    "token_url: https://example.com/oauth2/token",
    "secretName: tls-2024-certificate",
    "MAX_TOKENS=4096 SORT_KEY=created_at é 鍵",
    "--- PASS: TestLogin2 (0.00s)",
    "auth/token.go:45:func Parse(raw string) {",
    "http://localhost:3000/users/@me and git@example.com:acme/widget.git",
    "ssh://git@example.com:22/acme/widget",
    "postgres://user:password@localhost/db and postgres://app:${PASSWORD}@db/app",
    "curl -u admin:$PASSWORD example.com && docker run -u node:node app",
    "mysql -uroot -p shop --port=3306 && find . -print",
    "docker run --name mysql -p3306:3306 mysql",
    "task-runner-with-a-rather-long-name and sk-learn-compatible-estimator-wrapper",
    "commit 66ba6305c1f04d7e9a3b2c1d0e9f8a7b6c5d4e3f",
    r#"{"key": "66ba6305c1f04d7e9a3b2c1d0e9f8a7b6c5d4e3f"}"#,
    r#"{"sessionId": "019d7739-95cb-79e3-9de4-3cbe15400b87"}"#,
    r#"{"publicKey": "Q7ZXQ7ZXQ7ZXQ7ZXQ7ZX", "nextPageToken": "Q7ZXQ7ZXQ7ZXQ7ZXQ7ZX"}"#,
    "-----BEGIN PUBLIC KEY-----\nQ7ZXQ7ZXQ7ZXQ7ZXQ7ZXQ7ZXQ7ZXQ7ZXQ7ZX\n-----END PUBLIC KEY-----",
];

#[test]
fn what_is_no_secret_stays() {
    let texts = HARMLESS.iter().flat_map(|text| layouts(text));
    let changed: Vec<_> =
        texts.filter(|text| masked(text) != *text).map(|text| masked(&text)).collect();
    assert!(changed.is_empty(), "{changed:#?}");
}
