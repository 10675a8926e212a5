//! Files, tables and catalogs in an object store.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use cobasket_core::{ClusterOptions, Dataset, Error, LoadOptions, Session};
use fastrand::Rng;

use super::{LONG, sales};
use crate::support::server::{Fate, KEY, Server, discreet, files_under};
use crate::support::workers;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/reading");

/// A server whose bucket has a long file of several windows, a partitioned table and a Delta table.
fn server_with(bucket: &str) -> Server {
    let server = Server::start();
    server
        .folder
        .write(&format!("{bucket}/sales/a b.csv"), sales(&mut Rng::with_seed(0), 0..6000, 0));
    for table in ["partitioned", "delta-overwritten"] {
        for file in files_under(&Path::new(FIXTURES).join(table)) {
            let name = file.strip_prefix(FIXTURES).unwrap().to_str().unwrap();
            server.folder.write(&format!("{bucket}/{name}"), fs::read(&file).unwrap());
        }
    }
    server
}

#[test]
fn every_kind_of_store_gives_the_bytes_of_the_same_files_on_a_disk() {
    let server = server_with("public");
    server.folder.write("public/names.csv", "product,name\np0,tea\np1,jam\n");
    server.folder.write("public/sales/_SUCCESS", "");
    server.folder.write("public/sales-old/a.csv", "not,these\n");
    for query in [
        format!("rules @/sales/ {LONG} --catalog @/names.csv --label name"),
        "itemsets @/partitioned --basket store,receipt --item product --where store=north"
            .to_owned(),
        "itemsets @/delta-overwritten --items items".to_owned(),
    ] {
        let answer = server.run(&query.replace('@', "public")).ok();
        assert!(answer.lines().count() > 2, "{answer}");
        for store in ["s3://public", "gs://public", "az://public"] {
            for place in ["", "--local-workers 2"] {
                let command = format!("{} {place}", query.replace('@', store));
                assert_eq!(server.run(&command).ok(), answer, "{command}");
            }
        }
    }
    server.folder.write("public/ice/metadata/v1.metadata.json", "{}");
    server.folder.write("public/ice/data/a.csv", "tea,jam\n");
    server.run("itemsets s3://public/ice").fails(2, &["s3://public/ice", "Iceberg"]);
}

#[test]
fn workers_read_with_their_own_keys_and_the_coordinator_reads_only_a_sample() {
    let server = server_with("shop");
    server.folder.write("shop/large.csv", sales(&mut Rng::with_seed(1), 0..60_000, 0));
    let size = fs::metadata(server.folder.path("shop/large.csv")).unwrap().len() as usize;
    let pool = [(); 3].map(|()| server.worker(&format!("{KEY}WORKER"), "--data s3://shop"));
    let query = format!("itemsets shop/large.csv {LONG}");
    let command = format!("{} {}", query.replace("shop", "s3://shop"), workers::option(&pool));
    for (strategy, copies) in [("counts", 0), ("search", pool.len())] {
        let run = server.run(&format!("{command} --strategy {strategy}"));
        assert_eq!(run.ok(), server.run(&query).ok());
        let (of_workers, own): (Vec<_>, Vec<_>) =
            server.take_requests().into_iter().partition(|it| it.text.contains("WORKER"));
        let [of_workers, own] =
            [of_workers, own].map(|all| all.iter().map(|it| it.bytes).sum::<usize>());
        assert!(
            own <= 64 << 10 && (size..(3 + copies) * size).contains(&of_workers),
            "{strategy}: {own}, {of_workers}, {size}"
        );
    }

    let on_workers =
        format!("itemsets --on-workers delta-* --items items --workers {}", pool[0].address);
    assert_eq!(
        server.run(&on_workers).ok(),
        server.run("itemsets shop/delta-overwritten --items items").ok()
    );
    let stranger = server.worker("BADSECRET", "--data s3://shop");
    let run =
        server.run(&format!("itemsets s3://shop/large.csv {LONG} --workers {}", stranger.address));
    run.fails(2, &[&stranger.address, "s3://shop/large.csv", "access is denied"]);
}

#[test]
fn a_worker_asks_for_nothing_outside_its_prefix() {
    let server = Server::start();
    let others = ["shop/sales2/a.csv", "shop2/sales/a.csv", "shop/a.csv", "shop/sales/.a/a.csv"];
    others
        .iter()
        .chain(&["shop/sales/a.csv"])
        .for_each(|it| server.folder.write(it, "tea,jam\ntea\n"));
    let worker = server.worker(&format!("{KEY}WORKER"), "--data s3://shop/sales");
    let run = |file: &str| {
        server.run(&format!("itemsets {file} --shared-storage --workers {}", worker.address))
    };
    for file in others {
        run(&format!("s3://{file}"))
            .fails(2, &[file, if file.contains("/.") { "hidden" } else { "outside its --data" }]);
    }
    for file in ["shop/sales/a.csv", "az://shop/sales/a.csv"] {
        run(file).fails(2, &["outside its --data"]);
    }
    run("s3://shop/sales/../a.csv").fails(2, &["s3://shop/sales/../a.csv"]);
    assert!(server.take_requests().iter().all(|it| !it.text.contains("WORKER")));
    assert!(run("s3://shop/sales/a.csv").ok().contains("tea"));
}

#[test]
fn a_wrong_key_and_a_missing_object_fail_by_name() {
    let server = server_with("shop");
    for file in ["s3://shop/delta-overwritten", "az://shop/sales"] {
        let mut command = server.command("BADSECRET", &format!("itemsets {file} -vv"));
        discreet(&mut command).fails(2, &[file, "access is denied (HTTP 403"]);
    }
    for file in ["s3://shop/none.csv", "s3://shop/sale", "s3://none/a.csv"] {
        server.run(&format!("itemsets {file}")).fails(2, &[file, "no such file"]);
    }
    server
        .run(&format!("itemsets shop/sales {LONG} --catalog s3://shop/none.csv --label a"))
        .fails(2, &["s3://shop/none.csv"]);
    for file in files_under(&server.folder.path("shop/delta-overwritten")) {
        file.extension().filter(|it| *it == "parquet").inspect(|_| fs::remove_file(&file).unwrap());
    }
    server
        .run("itemsets s3://shop/delta-overwritten")
        .fails(2, &["s3://shop/delta-overwritten/part-", "no such file"]);
}

#[test]
fn a_question_mark_in_a_key_and_a_line_ending_in_a_variable_do_no_harm() {
    let server = Server::start();
    server.folder.write("shop/q/a.txt", "{tea,jam}");
    server.folder.write(if cfg!(windows) { "shop/q/b.txt" } else { "shop/q/b?v=2.txt" }, "{tea}");
    let mut command = server.command(&format!("{KEY}\r"), "itemsets s3://shop/q --local-workers 2");
    assert_eq!(discreet(&mut command).ok(), server.run("itemsets shop/q").ok());
}

#[test]
fn a_profile_gives_the_keys() {
    let server = server_with("shop");
    server.folder.write(
        "home/.aws/config",
        format!("[profile shop]\nendpoint_url = {}\n[profile sso]\nsso_session = a\n", server.url),
    );
    server.folder.write("home/.aws/credentials", format!("[sso]\naws_access_key_id=BADSECRET\naws_secret_access_key=SECRET\n[shop]\naws_access_key_id = {KEY}\naws_secret_access_key = SECRET\n"));
    let run = |profile: &str| {
        let mut command = server.command("", "itemsets s3://shop/delta-overwritten --items items");
        // The last place where keys are looked for is on loopback too.
        command.envs([
            ("AWS_PROFILE", profile),
            ("AWS_SECRET_ACCESS_KEY", ""),
            ("AWS_METADATA_ENDPOINT", &server.url),
        ]);
        discreet(&mut command)
    };
    assert_eq!(run("shop").ok(), server.run("itemsets shop/delta-overwritten --items items").ok());
    run("sso").fails(2, &["sso_session", "export-credentials"]);
}

#[test]
fn the_password_and_the_query_of_a_url_are_sent_to_its_server_and_shown_nowhere() {
    let server = server_with("shop");
    server.folder.write("shop/names.csv", "product,name\np0,tea\n");
    let url = |name| format!("{}/shop/{name}?sig={KEY}", server.url.replace("//", "//ann:SECRET@"));
    let query = format!(
        "rules {} {LONG} --catalog {} --label name -vv",
        url("sales/a%20b.csv"),
        url("names.csv")
    );
    let answer =
        server.run(&format!("rules shop/sales {LONG} --catalog shop/names.csv --label name")).ok();
    for place in ["", "--local-workers 2"] {
        assert_eq!(server.run(&format!("{query} {place}")).ok(), answer);
    }
    // The second is `ann:SECRET` in base 64.
    assert!(
        server
            .take_requests()
            .iter()
            .all(|it| it.text.contains(KEY) && it.text.contains("Basic YW5uOlNFQ1JFVA=="))
    );
    for output in ["out/a.html", "out/a.parquet", "out/none/a.csv", "/dev/full"] {
        server.folder.write("out/empty", "");
        server.run(&format!("{query} --by @file -o {output} --summary out/run.json --checkpoint out/saved --log-format json"));
    }
    let written = files_under(&server.folder.path("out"));
    assert!(written.len() >= 4, "{written:?}");
    assert!(
        written
            .iter()
            .all(|it| !String::from_utf8_lossy(&fs::read(it).unwrap()).contains("SECRET"))
    );
    server.run(&format!("inspect {} {LONG}", url("sales/a%20b.csv"))).ok();
    server.run(&format!("itemsets {}", url("none.csv"))).fails(2, &["/shop/none.csv: there is no"]);
    server.run(&format!("{query} --local-workers 2 --shared-storage")).fails(2, &["never sent"]);
    server
        .run("itemsets s3://id:SE/SECRET@shop/a.csv")
        .fails(2, &["s3://shop/a.csv", "no password"]);
    for mistake in [
        "inspect --bins 3 --on-workers a",
        "rules shop/names.csv --checkpoint",
        "scale",
        "recommend",
        "rules shop/names.csv --terms",
        "rules shop/names.csv -o",
        "health a:1",
        "generate",
    ] {
        assert_ne!(server.run(&format!("{mistake} {}", url("none.csv"))).code, Some(0));
    }
}

#[test]
fn a_store_that_fails_for_a_while_changes_no_byte() {
    let server = server_with("shop");
    for query in [
        format!("itemsets shop/sales {LONG}"),
        "itemsets shop/delta-overwritten --items items".to_owned(),
    ] {
        let answer = server.run(&query).ok();
        for place in ["", "--local-workers 2"] {
            let mut rng = Rng::with_seed(4);
            server.meddle(move |_| match rng.u8(..9) {
                0 => Fate::HangUp,
                1 => Fate::BreakOff,
                2 => Fate::Status(503),
                _ => Fate::Serve,
            });
            assert_eq!(
                server.run(&format!("{} {place}", query.replace("shop", "s3://shop"))).ok(),
                answer
            );
        }
    }
}

#[test]
fn a_store_that_stays_down_or_silent_fails_the_run_in_time() {
    let server = server_with("shop");
    for (is_silent, place) in [(true, ""), (false, "--local-workers 2")] {
        let mut reads = 0;
        server.meddle(move |request| {
            reads += usize::from(request.bytes > 0);
            match reads {
                0 | 1 => Fate::Serve,
                _ if is_silent => Fate::Silence,
                _ => Fate::HangUp,
            }
        });
        let (started, run) = (
            Instant::now(),
            server.run(&format!("itemsets s3://shop/sales {LONG} --wait 1 {place}")),
        );
        run.fails(2, &["s3://shop/sales/a b.csv", "has not answered in 1 s"]);
        assert!(started.elapsed() < Duration::from_secs(30));
    }
}

#[test]
fn an_object_that_changes_during_the_run_fails_it() {
    let server = server_with("shop");
    let file = server.folder.path("shop/sales/a b.csv");
    for (place, keeps_size) in [("", true), ("--local-workers 2", true), ("", false)] {
        let (file, mut reads) = (file.clone(), 0);
        server.meddle(move |request| {
            reads += usize::from(request.bytes > 0);
            if reads == 2 {
                let text = fs::read_to_string(&file).unwrap().replacen(",p1,", ",p2,", 1);
                fs::write(&file, &text[..if keeps_size { text.len() } else { 100 }]).unwrap();
            }
            Fate::Serve
        });
        let run = server.run(&format!("itemsets s3://shop/sales {LONG} {place}"));
        run.fails(2, &["s3://shop/sales/a b.csv", "has changed during the run"]);
    }
}

#[test]
fn a_commit_that_overtakes_the_listing_of_its_files_is_read_whole() {
    let (server, query) = (server_with("shop"), "itemsets @shop/delta-overwritten --items items");
    let answer = server.run(&query.replace('@', "")).ok();
    let (table, aside) = (server.folder.path("shop/delta-overwritten"), server.folder.path(""));
    let move_data = |from: &Path, to: &Path| {
        let files = fs::read_dir(from).unwrap().map(|it| it.unwrap());
        for file in files.filter(|it| it.path().extension().is_some_and(|it| it == "parquet")) {
            fs::rename(file.path(), to.join(file.file_name())).unwrap();
        }
    };
    move_data(&table, &aside);
    server.meddle(move |request| {
        if request.path.ends_with(".json") {
            move_data(&aside, &table);
        }
        Fate::Serve
    });
    assert_eq!(server.run(&query.replace('@', "s3://")).ok(), answer);
}

#[test]
fn a_web_server_is_dealt_to_workers_that_have_no_data() {
    let (server, pool) = (server_with("public"), [workers::Worker::start()]);
    let query = format!("itemsets {}/public/sales/a%20b.csv {LONG}", server.url);
    let run = server.run(&format!("{query} {}", workers::option(&pool)));
    assert_eq!(run.ok(), server.run(&query).ok());
}

#[test]
fn a_stop_ends_a_load_that_waits_for_its_workers() {
    let (server, session) = (Server::start(), Session::default());
    server.folder.write("public/a.txt", "tea,jam\n".repeat(100));
    let worker = server.worker(KEY, &format!("--data {}/public/a.txt", server.url));
    let (stop, mut reads) = (session.stop.clone(), 0);
    server.meddle(move |request| {
        // The first is the coordinator's.
        reads += usize::from(request.bytes > 1);
        if reads < 2 {
            return Fate::Serve;
        }
        stop.request();
        Fate::Silence
    });
    let workers = vec![worker.address.clone()];
    let cluster = ClusterOptions { workers, shared_storage: true, ..Default::default() };
    let url = PathBuf::from(format!("{}/public/a.txt", server.url));
    let loaded = Dataset::load(url, &LoadOptions { cluster, ..Default::default() }, &session);
    assert_eq!(loaded.err(), Some(Error::Stopped));
}
