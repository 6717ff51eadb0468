//! Projects on disk, and the binary run against them.

mod server;
mod shop;

use std::{
    fs,
    io::Write,
    path::PathBuf,
    process::{Command, Stdio},
    time::Duration,
};

use serde_json::Value;
use tempfile::TempDir;

pub use server::{Answer, KEY, Server};
pub use shop::Shop;

const PATIENCE: Duration = Duration::from_secs(60);

pub const TOOLS: &str = r#"
lookup_order:
  description: Find an order.
  parameters: {order_id: {type: string}}
  http: {method: GET, url: "${SHOP_URL}/orders"}
issue_refund:
  description: Refund an order.
  parameters: {order_id: {type: string}, amount: {type: number}}
  http: {method: POST, url: "${SHOP_URL}/refunds"}
  idempotent: true
  with: {order_id: "{{ results.lookup_order.id }}", amount: "{{ results.lookup_order.total }}"}
  limit: {amount: {max: 400, above: approval}}
"#;

/// It needs no model. An order's total is its number.
pub const REFUND: &str = r#"
    - {call: lookup_order, with: {order_id: "{{ customer.order }}"}}
    - checkpoint: customer
    - call: issue_refund
    - say: "Refunded, reference {{ results.issue_refund.reference }}."
"#;

pub struct Project {
    folder: TempDir,
    pub shop: Shop,
    database: Option<String>,
}

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Project {
    pub fn empty() -> Self {
        let folder = TempDir::new().unwrap();
        Self { database: postgres_schema(&folder), folder, shop: Shop::start() }
    }

    /// With the shop's tools, and one procedure of these steps that starts on the first message.
    pub fn with_steps(steps: &str) -> Self {
        let project = Self::empty();
        project.write("tools.yaml", TOOLS);
        project.set_steps(steps);
        project
    }

    pub fn set_steps(&self, steps: &str) {
        let head = "name: Help\ndescription: Help the customer.\nstarts: first_message\nprocedure:\n  main:";
        self.write("procedures/help.yaml", format!("{head}{steps}"));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// The binary in the project's folder. Its model hub is the test's shop, which has no models.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_stepwell"));
        command
            .args(args)
            .current_dir(&self.folder)
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("SHOP_URL", &self.shop.url).env("HF_ENDPOINT", &self.shop.url);
        command.env("STEPWELL_CACHE", self.path(".cache")).envs(self.database.iter().map(|url| ("STEPWELL_DB", url)));
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.pipe(args, "")
    }

    pub fn pipe(&self, args: &[&str], input: &str) -> Ran {
        finish(&mut self.command(args), input)
    }

    pub fn serve(&self) -> Server {
        Server::start(self.serve_command().env("STEPWELL_API_KEY", KEY))
    }

    pub fn serve_command(&self) -> Command {
        self.command(&["serve", "--listen", "127.0.0.1:0"])
    }
}

/// `STEPWELL_TEST_ON_POSTGRES=1 scripts/postgres cargo test` gives each project a schema in place of its SQLite file.
fn postgres_schema(folder: &TempDir) -> Option<String> {
    std::env::var_os("STEPWELL_TEST_ON_POSTGRES")?;
    let [server, programs] = ["STEPWELL_TEST_POSTGRES", "POSTGRES_BIN"].map(|name| std::env::var(name).expect(name));
    let schema = folder.path().file_name()?.to_str()?.to_lowercase().replace('.', "");
    finish(Command::new(format!("{programs}/psql")).args([&server, "-c", &format!("CREATE SCHEMA {schema}")]), "")
        .exits(0);
    Some(format!("{server}?options=-csearch_path%3D{schema}"))
}

pub fn finish(command: &mut Command, input: &str) -> Ran {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let (out, err) = (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    assert!(!err.contains("panicked"), "{err}");
    Ran { code: output.status.code().unwrap(), out, err }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }
}

#[track_caller]
pub fn has_in_order(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        let Some((_, after)) = rest.split_once(part) else { panic!("`{part}` is missing or out of order in:\n{text}") };
        rest = after;
    }
}

pub async fn until(what: &str, holds: impl AsyncFn() -> bool) {
    let poll = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(PATIENCE, poll).await.unwrap_or_else(|_| panic!("waited in vain for {what}"));
}
