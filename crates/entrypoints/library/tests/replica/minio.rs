//! One MinIO server on loopback, which ends with the test binary.

use std::{
    env, fs,
    io::{self, Read, Write},
    net::{SocketAddr, TcpListener, TcpStream},
    process::{Child, Command, Stdio},
    sync::{Arc, LazyLock},
    thread,
    time::{Duration, Instant},
};

use session_hoarder::object_store::{ClientOptions, ObjectStore, aws::AmazonS3Builder};

pub const BUCKET: &str = "tests";
pub const KEY: &str = "dummy-key";
pub const SECRET: &str = "dummy-secret";

const PATIENCE: Duration = Duration::from_secs(60);

/// The shell's input closes however this process ends.
const SCRIPT: &str = r#"minio server --quiet --address "$1" --console-address "$2" "$0/data" \
    >"$0/log" 2>&1 & read -r _; kill -9 $!; wait; rm -rf "$0""#;

pub struct Minio {
    pub address: SocketAddr,
    pub store: Arc<dyn ObjectStore>,
    _shell: Child,
}

pub static MINIO: LazyLock<Option<Minio>> = LazyLock::new(|| {
    let path = env::var_os("PATH").unwrap_or_default();
    if !env::split_paths(&path).any(|folder| folder.join("minio").is_file()) {
        assert!(env::var("CI").as_deref() != Ok("true"), "CI needs `minio` on the PATH");
        // Not `eprintln`, which the test harness hides.
        let notice = "No `minio` on the PATH: buckets are in memory, and HTTP is not tested.\n";
        io::stderr().write_all(notice.as_bytes()).unwrap();
        return None;
    }
    let folder = tempfile::tempdir().unwrap().keep();
    fs::create_dir_all(folder.join("data").join(BUCKET)).unwrap();
    let ports = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [address, console] = ports.map(|it| it.local_addr().unwrap());
    let shell = Command::new("sh")
        .args(["-c", SCRIPT])
        .arg(&folder)
        .args([address.to_string(), console.to_string()])
        .env_clear()
        .env("PATH", path)
        .env("HOME", &folder)
        .envs([("MINIO_ROOT_USER", KEY), ("MINIO_ROOT_PASSWORD", SECRET)])
        .envs([("MINIO_UPDATE", "off"), ("MINIO_BROWSER", "off")])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let start = Instant::now();
    while !is_ready(address).unwrap_or(false) {
        assert!(start.elapsed() < PATIENCE, "{:?}", fs::read_to_string(folder.join("log")));
        thread::sleep(Duration::from_millis(50));
    }
    Some(Minio { address, store: client(address), _shell: shell })
});

fn is_ready(address: SocketAddr) -> io::Result<bool> {
    let (mut stream, mut reply) = (TcpStream::connect(address)?, String::new());
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.write_all(b"GET /minio/health/cluster HTTP/1.0\r\nHost: localhost\r\n\r\n")?;
    stream.read_to_string(&mut reply)?;
    Ok(reply.split(' ').nth(1) == Some("200"))
}

/// It keeps no connection, as each test has a runtime of its own.
fn client(address: SocketAddr) -> Arc<dyn ObjectStore> {
    let builder = AmazonS3Builder::new()
        .with_endpoint(format!("http://{address}"))
        .with_bucket_name(BUCKET)
        .with_region("us-east-1")
        .with_access_key_id(KEY)
        .with_secret_access_key(SECRET)
        .with_client_options(
            ClientOptions::new().with_allow_http(true).with_pool_max_idle_per_host(0),
        );
    Arc::new(builder.build().unwrap())
}
