//! Health, metrics, logs and signals.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::Value;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tonic_reflection::pb::v1::ServerReflectionRequest;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;

use crate::security::{coordinator, secure_worker, with_credentials};
use crate::support::workers::Worker;
use crate::support::{Folder, Run};

const SERVICE: &str = "cobasket.v1.Worker";

pub fn scrape(url: &str) -> HashMap<String, f64> {
    let address = url.trim_start_matches("http://").trim_end_matches("/metrics");
    let mut socket = TcpStream::connect(address).unwrap();
    socket.write_all(b"GET /metrics HTTP/1.1\r\nhost: worker\r\n\r\n").unwrap();
    let mut answer = String::new();
    socket.read_to_string(&mut answer).unwrap();
    let (_, body) = answer.split_once("\r\n\r\n").unwrap();
    let samples = body.lines().filter(|line| !line.starts_with('#'));
    let samples = samples.map(|line| line.rsplit_once(' ').unwrap());
    samples.map(|(name, value)| (name.to_owned(), value.parse().unwrap())).collect()
}

fn json(line: &str) -> Value {
    serde_json::from_str(line).unwrap_or_else(|_| panic!("this is not JSON: {line}"))
}

#[tokio::test]
async fn a_coordinator_can_use_grpc_health_and_reflection() {
    let folder = with_credentials();
    let worker = secure_worker(&folder, &[]);
    let security = coordinator(&folder, "ours");
    let channel = security.connect(worker.address.parse().unwrap()).await.unwrap();

    for service in ["", SERVICE] {
        let request = HealthCheckRequest { service: service.to_owned() };
        let reply = HealthClient::new(channel.clone()).check(request).await.unwrap();
        assert_eq!(reply.get_ref().status(), ServingStatus::Serving);
    }

    let message_request = Some(MessageRequest::ListServices(String::new()));
    let list = tokio_stream::once(ServerReflectionRequest { host: String::new(), message_request });
    let replies = ServerReflectionClient::new(channel).server_reflection_info(list).await;
    let reply = replies.unwrap().into_inner().message().await.unwrap().unwrap();
    let Some(MessageResponse::ListServicesResponse(listed)) = reply.message_response else {
        panic!("it listed nothing");
    };
    assert!(listed.service.iter().any(|service| service.name == SERVICE), "{listed:?}");
}

#[test]
fn the_probe_needs_no_credentials_and_fails_once_the_worker_has_gone() {
    let folder = with_credentials();
    for worker in [Worker::start(), secure_worker(&folder, &[])] {
        let mut probe = folder.command("health");
        probe.env("COBASKET_LISTEN", worker.address.replace("127.0.0.1", "localhost"));
        assert_eq!(Run::from(probe.output().unwrap()).ok(), "");
        drop(worker);
        Run::from(probe.output().unwrap()).fails(1, &["is not serving"]);
    }
}

#[test]
fn metrics_count_runs_and_refusals() {
    let folder = with_credentials();
    let mut worker = secure_worker(&folder, &["--metrics", "0", "-v"]);
    let url = worker.wait_for("metrics at").rsplit(' ').next().unwrap().to_owned();
    assert!(url.starts_with("http://127.0.0.1:"), "{url}");
    assert_eq!(scrape(&url)["cobasket_runs_total"], 0.0);

    let mine = format!("itemsets in.txt --count-only --workers {}", worker.address);
    assert_eq!(folder.run(&format!("{mine} --credentials ours/coordinator")).ok(), "5\n");
    worker.wait_for("its data is freed");
    folder.run(&format!("{mine} --expect-workers 1 --wait 0")).fails(1, &["TLS"]);
    worker.wait_for("refused");

    let metrics = scrape(&url);
    assert_eq!(metrics["cobasket_runs_total"], 1.0);
    assert_eq!(metrics["cobasket_open_runs"], 0.0);
    assert_eq!(metrics[r#"cobasket_refused_connections_total{reason="no_tls"}"#], 1.0);
    assert!(!metrics.keys().any(|name| name.starts_with("cobasket_errors")), "{metrics:?}");
    for name in [
        r#"cobasket_requests_total{method="Search"}"#,
        "cobasket_received_bytes_total",
        "cobasket_sent_bytes_total",
        "cobasket_compute_seconds_total",
        "cobasket_memory_limit_bytes",
        #[cfg(target_os = "linux")]
        "process_resident_memory_bytes",
    ] {
        assert!(metrics[name] > 0.0, "{name}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_call_that_fails_is_logged_and_counted() {
    let mut worker = Worker::with(&["--metrics", "0"]);
    let url = worker.wait_for("metrics at").rsplit(' ').next().unwrap().to_owned();
    let channel = cobasket_proto::Security::Loopback.connect(worker.address.parse().unwrap()).await;
    let mut client = cobasket_proto::worker_client::WorkerClient::new(channel.unwrap());
    let replies = client.count(tokio_stream::once(Default::default())).await;
    assert!(replies.unwrap().into_inner().message().await.is_err());
    assert!(worker.wait_for("a call failed").contains("malformed"));
    assert_eq!(scrape(&url)[r#"cobasket_errors_total{code="InvalidArgument"}"#], 1.0);
}

#[test]
fn with_json_logs_every_line_is_json() {
    let folder = Folder::with("in.txt", "{a,b}{a,b}{a,c}");
    for (command, code, level, words) in [
        ("rules in.txt --local-workers 2 -vv", 0, "INFO", "3 baskets"),
        ("rules in.txt --exclude nothing", 0, "WARN", "no item matches"),
        ("rules missing.txt", 2, "ERROR", "missing.txt"),
        ("rules in.txt --no-such-option", 2, "ERROR", "--no-such-option"),
    ] {
        let typed = folder.run(&format!("{command} --log-format json"));
        let from_variable = folder.command(command).env("COBASKET_LOG_FORMAT", "json").output();
        for run in [typed, from_variable.unwrap().into()] {
            assert_eq!(run.code, Some(code), "{}", run.stderr);
            let lines: Vec<Value> = run.stderr.lines().map(json).collect();
            assert!(lines.iter().all(|line| line["timestamp"].is_string()));
            let says = |line: &&Value| line["message"].as_str().unwrap().contains(words);
            assert_eq!(lines.iter().find(says).expect(words)["level"], level);
        }
    }
}

#[test]
fn a_workers_json_events_name_their_run() {
    let mut worker = Worker::with(&["--log-format", "json"]);
    let address = worker.address.trim_end_matches(['"', '}']).to_owned();
    let folder = Folder::with("in.txt", "{a,b}{a,b}{a,c}");
    let [first, second] = [(); 2].map(|()| {
        folder.run(&format!("rules in.txt --workers {address}")).ok();
        let loaded = json(&worker.wait_for("loaded a shard"));
        assert_eq!(json(&worker.wait_for("its data is freed"))["run"], loaded["run"]);
        loaded["run"].as_str().unwrap().to_owned()
    });
    assert_ne!(first, second);
}
