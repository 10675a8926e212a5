//! The explorer's server. tests/browser checks its page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::report::data_of;
use crate::support::workers::{self, Worker};
use crate::support::{Folder, Run, cobasket};

const SALES: &str = "sales.csv --basket id --item item --by store --time day --catalog kinds.csv";
const WORTH: &str = "--customer who --value paid";
const STORES: [&str; 3] = ["7", "north, old", "true"];
const ITEMS: [&str; 12] = ["a", "b", "c", "d", "5*", "=1+1", "<b>", "-x", "it's", "10", "9", "z"];

struct Explorer {
    child: Child,
    host: String,
    token: String,
}

impl Explorer {
    fn start(folder: &Folder, options: &str) -> Explorer {
        let mut child = folder.command(&format!("explore {options}")).spawn().unwrap();
        let mut url = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut url).unwrap();
        let parts = Vec::from_iter(url.split('/').map(str::to_owned));
        assert_eq!(parts.len(), 5, "{:?}", child.wait_with_output());
        Explorer { child, host: parts[2].clone(), token: parts[3].clone() }
    }

    fn send(&self, target: &str, headers: &str) -> TcpStream {
        let mut socket = TcpStream::connect(&self.host).unwrap();
        write!(socket, "GET {target} HTTP/1.1\r\n{headers}\r\nConnection: close\r\n\r\n").unwrap();
        socket
    }

    fn begin(&self, path: &str, parameters: &Value) -> TcpStream {
        let query =
            String::from_iter(form_urlencoded::byte_serialize(parameters.to_string().as_bytes()));
        self.send(&format!("/{}/{path}?q={query}", self.token), &format!("Host: {}", self.host))
    }

    fn get(&self, path: &str, parameters: &Value) -> (u16, String) {
        reply(self.begin(path, parameters))
    }

    fn json(&self, path: &str, parameters: &Value) -> Value {
        let (status, body) = self.get(path, parameters);
        assert_eq!(status, 200, "{parameters}: {body}");
        serde_json::from_str(&body).unwrap()
    }
}

impl Drop for Explorer {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

fn reply(mut socket: TcpStream) -> (u16, String) {
    let mut text = String::new();
    socket.read_to_string(&mut text).unwrap();
    (text[9..12].parse().unwrap(), text.split_once("\r\n\r\n").unwrap().1.to_owned())
}

/// Neighbouring items go together, and items of unlike parity seldom meet. Some have few customers.
fn sales() -> Folder {
    let (rng, mut rows) = (&mut Rng::with_seed(1), csv::Writer::from_writer(Vec::new()));
    rows.write_record(["id", "store", "day", "who", "item", "paid"]).unwrap();
    for id in 0..2500 {
        let (store, month, who, side) =
            (rng.usize(..3), rng.usize(1..=6), rng.usize(..60), rng.usize(..2));
        let day = format!("2024-{month:02}-{:02} 10:00", rng.usize(1..=28));
        let mut items = Vec::from_iter((0..rng.usize(1..5)).map(|_| 2 * rng.usize(..5) + side));
        items.extend((rng.usize(..8) < month + store).then(|| (items[0] + 2) % 10));
        items.extend((who < 3).then_some(10).into_iter().chain((rng.u8(..9) == 0).then_some(11)));
        for item in items {
            let [id, who, paid] = [id, who, rng.usize(..900)].map(|it| it.to_string());
            rows.write_record([&id, STORES[store], &day, &who, ITEMS[item], &paid]).unwrap();
        }
    }
    let folder = Folder::with("sales.csv", rows.into_inner().unwrap());
    let kinds = (0..11).map(|item| format!("{},kind {},name {item}\n", ITEMS[item], item % 6));
    folder.write("kinds.csv", format!("item,kind,name\n{}", String::from_iter(kinds)));
    folder
}

fn question(rng: &mut Rng, explorer: &Explorer) -> Value {
    let level = rng.usize(..3);
    let offered = explorer.json("items", &json!({"level": level, "text": ""}));
    let mut items = Vec::from_iter(offered.as_array().unwrap().iter().map(|it| it[0].clone()));
    rng.shuffle(&mut items);
    items.truncate([0, 1, 1, 1, 2, 2, 3][rng.usize(..7)]);
    let (store, period) =
        (rng.usize(..3), [["2024-Q1", "2024-Q2"], ["2024-05", "2024-02"]][rng.usize(..2)]);
    let kind = rng.u8(..6);
    json!({
        "level": level,
        "items": items,
        "group": (kind == 0 || rng.bool()).then_some(STORES[store]),
        "period": (kind == 1 || rng.bool()).then_some(period[0]),
        "from_group": (kind == 0).then_some(STORES[(store + 1) % 3]),
        "from_period": (kind == 1).then_some(period[1]),
        "min_count": rng.u8(1..12),
    })
}

fn run_command(folder: &Folder, command: &str) -> String {
    let words = shlex::split(command).unwrap();
    Run::from(cobasket().args(&words[1..]).current_dir(folder.path("")).output().unwrap()).ok()
}

/// Returns the rows that were found in each kind of list.
fn check_against_commands(options: &str, seeds: std::ops::Range<u64>) -> [usize; 3] {
    let folder = sales();
    let (explorer, mut found) = (Explorer::start(&folder, &format!("{SALES} {options}")), [0; 3]);
    for seed in seeds {
        let question = question(&mut Rng::with_seed(seed), &explorer);
        for list in explorer.json("answer", &question).as_array().unwrap() {
            let command = list["command"].as_str().unwrap();
            let saved = explorer
                .get("save", &json!({"question": question, "list": list["list"], "format": "csv"}));
            assert_eq!(saved, (200, run_command(&folder, command)), "{question}\n{command}");
            if command.contains("--antecedent-from") {
                let data = data_of(&run_command(&folder, &format!("{command} --format html")));
                assert_eq!(list["data"]["sure_p"], data["sure_p"], "{command}");
            }
            let rows = saved.1.lines().count() - 1;
            assert_eq!(list["data"]["found"], rows);
            found[["together", "instead", "changed"]
                .iter()
                .position(|it| list["list"] == *it)
                .unwrap()] += rows;
        }
    }
    found
}

#[test]
fn every_list_is_that_of_its_command() {
    for (options, seeds) in [(WORTH, 0..40), ("--label name --exclude z --exclude *3", 40..60)] {
        let found = check_against_commands(options, seeds);
        assert!(found.iter().all(|&rows| rows > 15), "{found:?}");
    }
}

#[test]
fn so_it_is_on_workers_and_on_disk() {
    let pool = [Worker::start(), Worker::with(&["--spill-above=0"])];
    let found = check_against_commands(&format!("{WORTH} {}", workers::option(&pool)), 0..20);
    assert!(found.iter().all(|&rows| rows > 15), "{found:?}");
}

#[test]
fn a_command_picks_the_same_baskets_and_products_however_they_are_spelled() {
    let stores = ["7", "07", "5\"\" tall"];
    let row = |id: usize, item: usize| {
        // The last store lacks one of the two products that are called milk.
        let name =
            ["milk", "tea", "milk"].get(item).map_or(format!("n{item}"), |it| it.to_string());
        format!("{id},\"{}\",{}0301,p{item},{name}\n", stores[id % 3], 2024 + id % 2)
    };
    let basket = |id: usize| {
        let items =
            if id.is_multiple_of(7) { [0, 1] } else { [2 + id % 3 / 2 + id % 11, 20 + id % 13] };
        items.map(|item| row(id, item)).concat()
    };
    let rows = String::from_iter((0..2000).map(basket));
    let folder = Folder::with("in.csv", format!("id,store,day,code,name\n{rows}"));
    let options = "in.csv --basket id --item code --label name --by store --time day";
    let explorer = Explorer::start(&folder, options);
    for store in stores.map(|it| it.replace("\"\"", "\"")) {
        let question = json!({"items": ["milk [p0]"], "group": store, "period": "2024"});
        let save = json!({"question": question, "list": "together", "format": "csv"});
        let [saved, printed] = [
            explorer.get("save", &save).1,
            run_command(
                &folder,
                explorer.json("answer", &question)[0]["command"].as_str().unwrap(),
            ),
        ]
        .map(|it| it.replace(" [p0]", ""));
        assert!(saved.contains("tea") && saved == printed, "{saved}{printed}");
    }
}

#[test]
fn a_product_that_is_excluded_by_name_is_in_no_category() {
    let folder = sales();
    let kinds = |excluded: &str| {
        Explorer::start(&folder, &format!("{SALES} --label name {excluded}"))
            .json("items", &json!({"level": 1, "text": "kind"}))
    };
    assert_eq!(kinds("--exclude n*3"), kinds("--exclude d"));
    assert_ne!(kinds("--exclude n*3"), kinds(""));
}

#[test]
fn a_lost_worker_changes_no_answer_at_any_level() {
    let (folder, pool) = (sales(), [(); 2].map(|()| Worker::start()));
    let explorer = Explorer::start(&folder, &format!("{SALES} {WORTH} {}", workers::option(&pool)));
    let questions =
        [json!({"items": ["a"], "period": "2024-Q1"}), json!({"level": 1, "items": ["kind 1"]})];
    let before = questions.each_ref().map(|it| explorer.json("answer", it));
    let [_kept, lost] = pool;
    drop(lost);
    assert_eq!(questions.map(|it| explorer.json("answer", &it)), before);
}

#[test]
fn items_are_found_by_their_words_and_followed_between_levels() {
    let folder = sales();
    let explorer = Explorer::start(&folder, &format!("{SALES} --label name --levels KIND"));
    let names = |text: &str| {
        Vec::from_iter(
            explorer
                .json("items", &json!({"level": 0, "text": text}))
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it[0].clone()),
        )
    };
    assert_eq!(names("0 NAME"), ["name 0", "name 9", "name 10"]);
    assert_eq!(names("<b>"), ["name 6"]);
    let moved = |items, from, to| {
        explorer.json("counterparts", &json!({"items": [items], "from": from, "to": to}))
    };
    assert_eq!(moved("name 10", 0, 1), json!(["kind 4"]));
    assert_eq!(moved("kind 4", 1, 0), json!(["name 4"]));
}

#[test]
fn only_its_own_page_is_let_in() {
    let folder = sales();
    let explorer = Explorer::start(&folder, SALES);
    let (own, host) = (&format!("/{}/", explorer.token), &format!("Host: {}", explorer.host));
    let status = |target: &str, headers: &str| reply(explorer.send(target, headers)).0;
    assert_eq!(status(own, &format!("{host}\r\nOrigin: http://{}", explorer.host)), 200);
    for target in [
        "/",
        "/answer?q={}",
        "//",
        &format!("/{}/", &explorer.token[1..]),
        &format!("/{}/", "0".repeat(32)),
    ] {
        assert_eq!(status(target, host), 403, "{target}");
    }
    let other_host = host.replace("127.0.0.1", "shop.example");
    for headers in [
        &other_host,
        "Accept: */*",
        &format!("{host}\r\nOrigin: http://shop.example"),
        &format!("{host}\r\nOrigin: null"),
    ] {
        assert_eq!(status(own, headers), 403, "{headers}");
    }
    assert_ne!(Explorer::start(&folder, SALES).token, explorer.token);
}

#[test]
fn a_bad_or_abandoned_question_harms_no_other() {
    let folder = sales();
    let explorer = Explorer::start(&folder, SALES);
    let good = json!({"items": ["a"]});
    let expected = explorer.json("answer", &good);
    for (question, words) in [
        (json!({"items": ["q"]}), "no item is called q"),
        (json!({"items": ["a", "a"]}), "different items"),
        (json!({"items": ITEMS}), "up to 4"),
        (json!({"level": 9}), "no such level"),
        (json!({"group": "8"}), "no group is called 8"),
        (json!({"period": "2023"}), "of the period 2023"),
        (json!({"period": "2024", "from_period": "2024-Q1"}), "of one kind"),
        (json!({"from_group": "7"}), "two groups"),
        (json!({"min_count": -1}), "cannot be read"),
    ] {
        let (status, text) = explorer.get("answer", &question);
        assert!(status == 400 && text.contains(words), "{question}: {status} {text}");
    }
    for level in (0..3).cycle().take(30) {
        drop(explorer.begin("answer", &json!({"level": level, "period": "2024-Q2"})));
    }
    assert_eq!(explorer.json("answer", &good), expected);
}

#[test]
fn what_cannot_be_explored_is_refused() {
    let folder = sales();
    let run = |options: &str| folder.run(&format!("explore sales.csv {options}"));
    run("--basket id --item item --by day:month").fails(2, &["one column", "--time"]);
    run("--basket id --item item --time who").fails(2, &["sales.csv, line 2", "not a date"]);
    run("--layout table --ignore id,day").fails(2, &["only sales"]);
    folder.write("in.csv", "id,store,item\n1,North,a\n2,north,b\n");
    let cased = folder.run("explore in.csv --basket id --item item --by store --fold-case");
    cased.fails(2, &["North and north"]);
}
