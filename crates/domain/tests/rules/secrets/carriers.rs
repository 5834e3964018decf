//! Secrets that are known by what carries them. `§` marks the place of each.

use super::{filler, kinds, layouts, masked};

/// Places that make even a plain word a password.
pub const PASSWORDS: &[&str] = &[
    "DB_PASS=§",
    "export DB_PASSWORD=§\nexport DB_USER=app",
    r#"DB_PASSWORD="§" # production"#,
    "PGPASSWORD=§ psql -h db",
    "MYSQL_PWD='§' mysql shop",
    "ADMIN_PW=§",
    "SMTP_PASSWORD_2=§",
    "JWT_SECRET=§",
    "docker run -e POSTGRES_PASSWORD=§ -d postgres",
    "ENV DB_PASSWORD §",
    r#"set "DB_PASSWORD=§""#,
    r#"$env:DB_PASSWORD = "§""#,
    "DB_PASSWORD ?= §",
    "db:\n  user: app\n  password: §\n  port: 5432",
    "  POSTGRES_PASSWORD: §",
    "  - MYSQL_ROOT_PASSWORD=§",
    "password: '§'",
    "password: |\n  §\nuser: app",
    "- name: DB_PASSWORD\n  value: \"§\"",
    "- name: DB_PASSWORD\n  value: §",
    r#"{"user":"app","password":"§"}"#,
    r#"{"name": "DB_PASSWORD", "value": "§"}"#,
    "{'passwd': '§'}",
    "auth: { user: 'me', pass: '§' }",
    "[client]\npassword = §",
    "spring.datasource.password=§",
    "config/app.yml:12:  password: §",
    "<password>§</password>",
    r#"<add key="SmtpPassword" value="§" />"#,
    r#"<user name="admin" password="§"/>"#,
    "<key>Password</key>\n<string>§</string>",
    r#"<property name="hibernate.connection.password">§</property>"#,
    "Server=db;User Id=sa;Password=§;Encrypt=true",
    "Driver={ODBC};Uid=sa;Pwd=§;",
    "host=db user=app password=§ dbname=shop",
    "postgres://app:§@db.example/main",
    "redis://:§@localhost:6379",
    "smtp://me@example.com:§@mail.example.com:587",
    "app:§@tcp(db:3306)/shop",
    "jdbc:oracle:thin:scott/§@db:1521:orcl",
    "db.example:5432:shop:app:§",
    "machine example.com login me password §",
    "machine example.com\n  login me\n  password §",
    "requirepass §",
    r#"<wsse:Password Type="PasswordText">§</wsse:Password>"#,
    "storePassword '§'",
    "SetEnv DB_PASSWORD §",
    "args:\n  - --password\n  - §",
    r#"["deploy", "--password", "§"]"#,
    "SET PASSWORD FOR 'app'@'%' = '§';",
    "alter user scott identified by §;",
    "CREATE USER app WITH PASSWORD '§';",
    "ALTER USER 'app'@'%' IDENTIFIED WITH caching_sha2_password BY '§';",
    "CREATE LOGIN app WITH PASSWORD = N'§';",
    "helm repo add --password=§",
    "helm repo add --password '§' charts",
    "helm install --set auth.rootPassword=§ db",
    "keytool -list -storepass § -keystore app.jks",
    "java -Ddb.password=§ -jar app.jar",
    "openssl pkcs12 -export -passout pass:§",
    "curl -u admin:§ https://example.com && make deploy",
    "curl -X POST \\\n  --user 'me@example.com:§' example.com",
    "mysqldump -uroot -p§ shop",
    "mysql -u root -p'§' shop",
    r#"["mysql", "-uroot", "-p§"]"#,
    "sshpass -p '§' ssh host",
    "docker login -u me -p § example.com",
    "redis-cli -h cache -a § ping",
    "sqlcmd -S db -U sa -P '§'",
    "smbclient //host/share -U me%§",
    "echo '§' | docker login -u me --password-stdin",
    r#"echo "root:§" | chpasswd"#,
    r#"const password = "§";"#,
    r#"const DB_PASSWORD: &str = "§";"#,
    r#"var dbPassword string = "§""#,
    r#"password := "§""#,
    "'password' => '§',",
    r#"connect(user="app", password="§")"#,
    r#"os.environ["DB_PASSWORD"] = "§""#,
    r#"password = "§" if local else None"#,
    r#"the password is "§""#,
    "**Password:** `§`",
    "variable \"db_password\" {\n  type = string\n  default = \"§\"\n}",
];

/// Places where a password must look like one.
pub const NEAR_PASSWORDS: &[&str] = &[
    "The password for the staging database is §",
    "I changed the password to § yesterday",
    "log in with password § and look",
    "| password | § |",
    "define('DB_PASSWORD', '§');",
    r#"os.getenv("DB_PASSWORD", "§")"#,
    "process.env.DB_PASSWORD || '§'",
    r#"source.setPassword("§");"#,
    r#"password: Some("§".into()),"#,
    r#"requests.get(url, auth=("me", "§"))"#,
    "htpasswd -bc users me §",
    "rabbitmqctl add_user app §",
    "net user bob § /add",
    "the creds are admin / §",
    "A temporary password is generated for root@localhost: §",
    "Use this password to go on:\n  §",
    "it rejects my password (§) every time",
    "| Env | Password | Note |\n|---|---|---|\n| qa | § | old |\n| live | § | new |",
    "user,password\nme,§\nyou,§",
    "INSERT INTO users (name, password) VALUES ('me', '§'), ('you', '§');",
    "await bcrypt.hash('§', 10)",
    "jwt.sign({ id: 1, role }, '§')",
    r#"DriverManager.getConnection(url, "app", "§")"#,
    r#"var jwtKey = []byte("§")"#,
];

/// Places of generated secrets.
pub const TOKENS: &[&str] = &[
    "API_KEY_PROD=§",
    "STRIPE_KEY=§",
    "TOKEN_FOR_DEPLOYS=§",
    "SECRET_KEY_BASE=§",
    r#"SERVICE_TOKEN="§""#,
    "API_TOKEN=${API_TOKEN:-§}",
    "aws_secret_access_key = §",
    "aws configure set aws_secret_access_key §",
    "//example.com/:_authToken=§",
    "token: §",
    "    client-key-data: §",
    r#"{"token": "§", "apiKey": "§"}"#,
    r#"{"auths": {"example.com": {"auth": "§"}}}"#,
    r#"api_keys = ["§", "§"]"#,
    "AccountName=shop;AccountKey=§;EndpointSuffix=example.com",
    "X-API-Key: §",
    "Ocp-Apim-Subscription-Key: §",
    "Authorization: Basic §",
    "Authorization: §",
    "curl -H 'X-Auth: Bearer §'",
    r#"curl -H "PRIVATE-TOKEN: §" example.com"#,
    r#"headers.set("Authorization", "Bearer §")"#,
    "Cookie: theme=dark; remember=§; lang=en",
    "Set-Cookie: id=§; Path=/; HttpOnly",
    "curl -b 'theme=dark; who=§' example.com",
    "JSESSIONID=§",
    "https://example.com/v1?api_key=§&page=2",
    "https://example.com/map?q=home&key=§",
    "https://example.com/file?sv=2024-01-01&sig=§",
    "https://§@example.com/acme/widget.git",
    "curl -u §: example.com",
    "deploy --token § --prod",
    "vault login §",
    "$ cat config/master.key\n  §",
    "The password has been reset.\n  New value: §",
    r#"OTEL_EXPORTER_OTLP_HEADERS="x-dataset=shop,x-team=§""#,
    r#"cipher = Fernet(b"§")"#,
    "https://mainnet.infura.io/v3/§",
    "{\n  \"data\": {\n    \"first\": \"§\"\n  },\n  \"kind\": \"Secret\"\n}",
    r#"gh secret set DEPLOY_TOKEN --body "§""#,
    "Here is my API key: §",
    "kind: Secret\ndata:\n  first: §\n  second: §\ntype: Opaque",
    "data:\n  first: §\nkind: Secret\nmetadata:\n  name: app-2024-settings",
];

fn assert_masked(places: &[&str], secrets: &[&str]) {
    let mut missed = Vec::new();
    for place in places.iter().flat_map(|place| layouts(place)) {
        for secret in secrets {
            let masked = masked(&place.replace('§', secret));
            if masked != place.replace('§', "[secret]") {
                missed.push(format!("{secret:.20} in {:?}", masked.replace(secret, "§")));
                break;
            }
        }
    }
    assert!(missed.is_empty(), "{}", missed.join("\n"));
}

#[test]
fn a_password_is_masked_in_every_carrier() {
    let passwords = [&filler(12), "Winter2031", "t7#Kp!2x@Lq$9", "p@ssw0rd!", "grün-Wald77"];
    assert_masked(PASSWORDS, &passwords);
    assert_masked(NEAR_PASSWORDS, &passwords);
}

#[test]
fn a_token_is_masked_in_every_carrier() {
    assert_masked(TOKENS, &[&filler(40), &"3fa9".repeat(8), &format!("a-{}_b", filler(900))]);
}

#[test]
fn a_plain_word_is_masked_where_only_data_can_stand() {
    let places = [
        "DB_PASS=§",
        "  password: §",
        r#"{"password": "§"}"#,
        "postgres://app:§@db/main",
        "mysql -p§",
        "openssl pkcs12 -passout pass:§",
        "<keyMaterial>§</keyMaterial>",
        "my password is §, thanks",
        "curl -F password=§ example.com",
        "<password>§</password>",
        "machine example.com login me password §",
    ];
    assert_masked(&places, &["swordfish", "otter-plank-moon", "493817"]);
}

#[test]
fn the_user_before_a_password_stays() {
    assert_masked(
        &[
            "NEO4J_AUTH: admin/§",
            "stats auth admin:§",
            "the creds for it are me:§",
            "btoa('me:§')",
            "echo -n me:§ | base64",
            "BUNDLE_GEMS__EXAMPLE__COM: me:§",
        ],
        &["Winter2031"],
    );
}

#[test]
fn a_passphrase_is_masked_to_its_end() {
    let places = ["passphrase: §\nuser: me", "MNEMONIC=\"§\" run", "sshpass -p '§' ssh host"];
    assert_masked(&places, &["otter plank moon velvet"]);
    assert_masked(&["<gpg.passphrase>§</gpg.passphrase>"], &["otter plank moon velvet"]);
}

#[test]
fn an_escaped_quote_does_not_end_a_password() {
    let text = format!(r#"{{"password": "{0}\"{0}", "user": "me"}}"#, filler(6));
    let expected = layouts(r#"{"password": "[secret]", "user": "me"}"#);
    assert_eq!(layouts(&text).map(|text| masked(&text)), expected);
}

#[test]
fn the_kind_says_what_to_rotate() {
    let places = [
        ("DB_PASS=§", "password"),
        ("X-API-Key: §", "api-key"),
        ("client_secret: §", "secret"),
        ("Cookie: id=§", "cookie"),
        ("aws_secret_access_key = §", "aws-secret-key"),
        ("PASSWORD=ghp_§", "github-token"),
    ];
    for (place, kind) in places {
        assert_eq!(kinds(&place.replace('§', &filler(40))), [kind], "{place}");
    }
}
