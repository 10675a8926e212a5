//! Whom a worker serves, and which of its files and columns.

use crate::support::workers::Worker;
use crate::support::{Folder, Run};

const SALES: &str = "receipt,product,name,qty,product.buyer
1,tea,Alice,1,a
1,jam,Alice,-1,a
2,tea,Bob,1,b
2,jam,Bob,1,b
";

fn store(folder: &Folder, options: &[&str]) -> Worker {
    Worker::with(&[&["--data", folder.path("").to_str().unwrap()], options].concat())
}

fn mine(folder: &Folder, address: &str, options: &str) -> Run {
    folder.run(&format!(
        "itemsets --workers {address} --min-count 1 --format fimi --on-workers {options}"
    ))
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs root, to act as another user"]
fn without_credentials_a_worker_serves_only_its_own_user() {
    use crate::support::workers::Tripwire;

    // Linux keeps a user for each thread, which the threads that it starts inherit.
    let as_another_user = |worker: &Worker| {
        let relay = || {
            rustix::thread::set_thread_uid(rustix::thread::Uid::from_raw(65534)).unwrap();
            Tripwire::new(worker, u64::MAX).address
        };
        std::thread::scope(|scope| scope.spawn(relay).join().unwrap())
    };
    let folder = Folder::with("s.dat", "1 2\n");
    let (mut guarded, open) = (store(&folder, &[]), store(&folder, &["--insecure"]));
    let other = as_another_user(&guarded);
    mine(&folder, &other, "s.dat").fails(1, &["only the user who started it", "--insecure"]);
    folder.run(&format!("health {other}")).ok();
    assert!(guarded.wait_for("refused").contains("other_user"));
    let own = mine(&folder, &guarded.address, "s.dat").ok();
    assert_eq!(mine(&folder, &as_another_user(&open), "s.dat").ok(), own);
}

#[test]
fn hidden_files_are_neither_served_nor_named() {
    let folder = Folder::with(".env", "secret 1\n");
    folder.write(".secret.csv", "secret,1\n");
    folder.write("sub/.secret/a.dat", "secret 1\n");
    folder.write("sub/a.dat", "1 2\n");
    let worker = store(&folder, &[]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(".env", folder.path("_link.dat")).unwrap();
        mine(&folder, &worker.address, "_link.dat").fails(2, &["hidden"]);
    }
    for glob in [".env", ".*", "./.env", "sub/.secret/a.dat", "**/.*/*"] {
        mine(&folder, &worker.address, glob).fails(2, &["hidden"]);
    }
    for glob in ["*", "**/*", "[.]env", "?env", "*.csv", "*/*/*"] {
        let Run { stdout, stderr, .. } = mine(&folder, &worker.address, glob);
        assert!(!(stdout + &stderr).contains("secret"), "{glob}");
    }
}

#[test]
fn a_store_gives_only_the_columns_that_it_lists() {
    let folder = Folder::with("s.csv", SALES);
    let worker = store(&folder, &["--columns", "Receipt,product"]);
    let mine = |options: &str| mine(&folder, &worker.address, &format!("s.csv {options}"));
    let allowed = mine("--basket receipt --item product");
    assert!(!allowed.stderr.contains("returns"), "{}", allowed.stderr);
    assert_eq!(allowed.sorted_lines(), ["jam (2)", "jam tea (2)", "tea (2)"]);
    let table = mine("--layout table --maximal");
    table.says(&["without name and qty"]);
    assert!(table.ok().contains("product=tea") && !mine("--layout table").ok().contains("Alice"));
    for options in ["--no-header", "--delimiter space", "--skip-lines 1", "--escape %"] {
        mine(&format!("--items product {options}")).fails(2, &["finds the rows and cells itself"]);
    }
    // Whatever the fault, and whether a guess at a cell was right, the words are the same.
    let refusal = mine("--items nothing").stderr;
    assert!(refusal.contains("the only columns that it serves: Receipt, product"), "{refusal}");
    for options in [
        "--layout baskets",
        "--basket receipt --item 3",
        "--basket receipt --item product.buyer",
        "--basket receipt --item product --by name",
        "--basket receipt --item product --label name",
        "--basket receipt --item product --customer name",
        "--basket receipt --item product --value qty",
        "--basket receipt --item product --where name>B",
        "--basket receipt --item product --by name:month",
        "--basket Alice --item tea",
        "--basket Alice --item oat",
        "--layout one-hot --yes Alice",
    ] {
        let refused = mine(options);
        assert_eq!(refused.stderr, refusal, "{options}");
        refused.fails(2, &[]);
    }
}
