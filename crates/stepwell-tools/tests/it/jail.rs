use std::io::ErrorKind;
use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::python::{patient, run};

async fn assert_denied(sources: &[String]) {
    for landlock in [true, false] {
        let python = patient(landlock);
        for source in sources {
            let message = run(&python, &format!("import os\n{source}")).await.unwrap_err().to_string();
            assert!(message.contains("Code cannot use files"), "{source} (landlock: {landlock}): {message}");
        }
    }
}

#[tokio::test]
async fn files_are_out_of_reach() {
    let folder = tempfile::tempdir().unwrap();
    let (file, new) = (folder.path().join("ledger.txt"), folder.path().join("new.txt"));
    std::fs::write(&file, "private").unwrap();
    assert_denied(&[
        format!("open({file:?}).read()"),
        format!("open({file:?}, 'a').write('x')"),
        format!("open({new:?}, 'w')"),
        format!("os.open({file:?}, os.O_RDONLY | os.O_TRUNC)"),
        format!("os.truncate({file:?}, 0)"),
        format!("os.chmod({file:?}, 0o777)"),
        format!("os.rename({file:?}, {new:?})"),
        format!("os.remove({file:?})"),
        format!("os.listdir({:?})", folder.path()),
    ])
    .await;
    assert_eq!(std::fs::read_to_string(file).unwrap(), "private");
    assert!(!new.exists());
}

#[tokio::test]
async fn the_network_is_out_of_reach() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    assert_denied(&[format!("import socket; socket.create_connection(('127.0.0.1', {port}))")]).await;
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[tokio::test]
async fn other_processes_are_out_of_reach() {
    let mut bystander = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    assert_denied(&[
        "os.fork()".to_owned(),
        "import sys; os.execv(sys.executable, ['python', '-V'])".to_owned(),
        "os.posix_spawn('/bin/true', ['true'], {})".to_owned(),
        format!("os.kill({}, 9)", bystander.id()),
        format!("open('/proc/{}/cmdline').read()", bystander.id()),
    ])
    .await;
    assert!(bystander.wait().unwrap().success());
}

#[tokio::test]
async fn the_environment_is_empty_and_memory_is_limited() {
    let python = patient(true);
    assert_eq!(run(&python, "import os; list(os.environ)").await, Ok(json!(["TZ"])));
    assert_eq!(run(&python, "len(bytearray(1 << 30))").await.unwrap_err().to_string(), "line 1: MemoryError");
}

/// The state and the parent of a process.
fn status(process: i32) -> Option<(String, i32)> {
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    Some((fields.next()?.to_owned(), fields.next()?.parse().ok()?))
}

async fn ends(process: i32) {
    let poll = async {
        while status(process).is_some_and(|(state, _)| state != "Z") {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), poll).await.expect("the process should end");
}

#[tokio::test]
async fn a_worker_is_replaced_when_it_dies_and_ends_with_its_owner() {
    let python = patient(true);
    let worker = async || run(&python, "import os; os.getppid()").await.unwrap().as_i64().unwrap() as i32;
    let first = worker().await;
    assert_eq!(status(first).unwrap().1, std::process::id() as i32);
    kill_process(Pid::from_raw(first).unwrap(), Signal::KILL).unwrap();
    ends(first).await;
    let second = worker().await;
    assert_ne!(first, second);
    drop(python);
    ends(second).await;
}
