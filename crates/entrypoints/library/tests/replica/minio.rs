//! One S3 server on loopback, which ends with the test binary. It is MinIO, or SeaweedFS with
//! `HOARDER_TEST_SERVER=seaweedfs`.

use std::{
    env, fs,
    io::{self, Write},
    net::{SocketAddr, TcpListener},
    process::{Child, Command, Stdio},
    sync::{Arc, LazyLock},
    thread,
    time::{Duration, Instant},
};

use serde_json::json;
use session_hoarder::object_store::{ClientOptions, ObjectStore, aws::AmazonS3Builder};

pub const BUCKET: &str = "tests";
pub const KEY: &str = "dummy-key";
pub const SECRET: &str = "dummy-secret";
/// The variable that chooses the server.
pub const CHOICE: &str = "HOARDER_TEST_SERVER";

const PATIENCE: Duration = Duration::from_secs(60);

/// Each script gets a folder and eight free ports, of which the first is for S3. The shell's input
/// closes however this process ends.
const MINIO_SCRIPT: &str = r#"minio server --quiet --address "127.0.0.1:$1" \
    --console-address "127.0.0.1:$2" "$0/data" \
    >"$0/log" 2>&1 & read -r _; kill -9 $!; wait; rm -rf "$0""#;

/// The place of its gRPC sockets cannot be chosen.
const SEAWEEDFS_SCRIPT: &str = r#"weed server -dir="$0/data" -ip=127.0.0.1 -ip.bind=127.0.0.1 \
    -master.telemetry=false -master.peers=none -master.volumeSizeLimitMB=1024 \
    -volume.max=100 -volume.minFreeSpace=0 \
    -s3 -s3.config="$0/s3.json" -s3.port=$1 -s3.port.grpc=$2 -s3.port.iceberg=0 \
    -master.port=$3 -master.port.grpc=$4 -volume.port=$5 -volume.port.grpc=$6 \
    -filer -filer.port=$7 -filer.port.grpc=$8 \
    -s3.localSocket="$0/s3.sock" -filer.localSocket="$0/filer.sock" \
    >"$0/log" 2>&1 & read -r _; kill -9 $!; wait
    rm -rf "$0"; for port; do rm -f /tmp/seaweedfs-*-grpc-$port.sock; done"#;

pub struct Minio {
    pub address: SocketAddr,
    pub store: Arc<dyn ObjectStore>,
    _shell: Child,
}

pub static MINIO: LazyLock<Option<Minio>> = LazyLock::new(|| {
    let path = env::var_os("PATH").unwrap_or_default();
    let (program, script) = match env::var(CHOICE).as_deref() {
        Err(_) | Ok("minio") => ("minio", MINIO_SCRIPT),
        Ok("seaweedfs") => ("weed", SEAWEEDFS_SCRIPT),
        Ok(other) => panic!("{CHOICE} is {other}, not minio or seaweedfs"),
    };
    if !env::split_paths(&path).any(|folder| folder.join(program).is_file()) {
        assert!(program == "minio", "there is no `{program}` on the PATH");
        assert!(env::var("CI").as_deref() != Ok("true"), "CI needs `minio` on the PATH");
        // Not `eprintln`, which the test harness hides.
        let notice = "No `minio` on the PATH: buckets are in memory, and HTTP is not tested.\n";
        io::stderr().write_all(notice.as_bytes()).unwrap();
        return None;
    }
    let folder = tempfile::tempdir().unwrap().keep();
    fs::create_dir(folder.join("data")).unwrap();
    let identities = json!({ "identities": [{
        "name": "tests",
        "credentials": [{ "accessKey": KEY, "secretKey": SECRET }],
        "actions": ["Admin"],
    }] });
    fs::write(folder.join("s3.json"), identities.to_string()).unwrap();
    let listeners = [(); 8].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let addresses = listeners.map(|listener| listener.local_addr().unwrap());
    let address = addresses[0];
    let shell = Command::new("sh")
        .args(["-c", script])
        .arg(&folder)
        .args(addresses.map(|address| address.port().to_string()))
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
    while !is_ready(address) {
        assert!(start.elapsed() < PATIENCE, "{:?}", fs::read_to_string(folder.join("log")));
        thread::sleep(Duration::from_millis(50));
    }
    Some(Minio { address, store: client(address), _shell: shell })
});

/// Creates the bucket, and says whether it takes an upload yet. SeaweedFS needs 15 s for that.
fn is_ready(address: SocketAddr) -> bool {
    put(address, BUCKET, "");
    put(address, &format!("{BUCKET}/ready"), "ready")
}

/// Sends a signed PUT, and says whether it succeeded.
pub fn put(server: SocketAddr, path: &str, body: &str) -> bool {
    let curl = Command::new("curl")
        .args(["--disable", "--fail", "--noproxy", "*", "--max-time", "30", "--request", "PUT"])
        .args(["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", &format!("{KEY}:{SECRET}")])
        .args(["--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD"])
        .args(["--header", "content-type: application/xml", "--data", body])
        .arg(format!("http://{server}/{path}"))
        .output();
    curl.expect("the tests need `curl`").status.success()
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
