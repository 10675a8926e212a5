//! A small object store on loopback. It serves a folder, whose subfolders are its buckets, and
//! speaks enough of S3, Google's and Azure's protocols to be read from.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread;

use super::workers::Worker;
use super::{Folder, Run, cobasket};

/// Every key that the server accepts starts so, and every secret of a test holds `SECRET`.
pub const KEY: &str = "GOODSECRET";

/// What a test does with a request.
pub enum Fate {
    Serve,
    HangUp,
    /// Sends half of the reply.
    BreakOff,
    Silence,
    Status(u16),
}

#[derive(Clone, Debug)]
pub struct Request {
    /// The bucket and the key.
    pub path: String,
    /// The request as it came.
    pub text: String,
    /// The bytes of an object that it asks for.
    pub bytes: usize,
}

type Meddler = Box<dyn FnMut(&Request) -> Fate + Send>;

pub struct Server {
    pub url: String,
    pub folder: Folder,
    shared: Arc<Shared>,
}

struct Shared {
    root: PathBuf,
    meddler: Mutex<Meddler>,
    requests: Mutex<Vec<Request>>,
}

impl Server {
    pub fn start() -> Server {
        let (listener, folder) = (TcpListener::bind("127.0.0.1:0").unwrap(), Folder::new());
        let url = format!("http://{}", listener.local_addr().unwrap());
        let meddler = Mutex::new(Box::new(|_: &Request| Fate::Serve) as Meddler);
        let shared =
            Arc::new(Shared { root: folder.path(""), meddler, requests: Mutex::default() });
        let its = shared.clone();
        thread::spawn(move || {
            for (stream, its) in listener.incoming().flatten().zip(std::iter::repeat(its)) {
                thread::spawn(move || its.answer(stream));
            }
        });
        Server { url, folder, shared }
    }

    pub fn meddle(&self, meddler: impl FnMut(&Request) -> Fate + Send + 'static) {
        *self.shared.meddler.lock().unwrap() = Box::new(meddler);
    }

    /// The requests since this was last called.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.shared.requests.lock().unwrap())
    }

    /// A command that has this `key` and this server for every kind of store, and so asks no other.
    pub fn command(&self, key: &str, args: &str) -> Command {
        let (mut command, url) = (cobasket(), &self.url);
        for (name, _) in std::env::vars()
            .filter(|it| ["AWS_", "AZURE_", "GOOGLE_"].iter().any(|start| it.0.starts_with(start)))
        {
            command.env_remove(name);
        }
        let google = serde_json::json!({"gcs_base_url": url, "disable_oauth": true, "client_email": "", "private_key": "", "private_key_id": ""});
        let azure = format!("AccountName={key};AccountKey=SECRETAA;BlobEndpoint={url}");
        command.envs([
            ("AWS_ACCESS_KEY_ID", key),
            ("AWS_SECRET_ACCESS_KEY", "THE+SECRET/KEY"),
            ("AWS_SESSION_TOKEN", "THE-SECRET-TOKEN"),
            ("AWS_ENDPOINT_URL", url),
            ("AWS_EC2_METADATA_DISABLED", "true"),
            ("GOOGLE_SERVICE_ACCOUNT_KEY", &google.to_string()),
            ("AZURE_STORAGE_CONNECTION_STRING", &azure),
            ("NO_PROXY", "127.0.0.1"),
        ]);
        command.env("HOME", self.folder.path("home"));
        command.args(args.split_whitespace()).current_dir(self.folder.path(""));
        command
    }

    /// Runs a command with the right key, and checks that it shows no secret.
    #[track_caller]
    pub fn run(&self, args: &str) -> Run {
        discreet(&mut self.command(KEY, args))
    }

    pub fn worker(&self, key: &str, args: &str) -> Worker {
        Worker::of(&mut self.command(key, &format!("worker --listen 127.0.0.1:0 {args}")))
    }
}

#[track_caller]
pub fn discreet(command: &mut Command) -> Run {
    let run = Run::from(command.output().unwrap());
    assert!(!(run.stdout.clone() + &run.stderr).contains("SECRET"), "{run:?}");
    run
}

const MODIFIED: &str = "Tue, 05 Jan 2021 04:00:00 GMT";

impl Shared {
    fn answer(&self, mut stream: TcpStream) -> io::Result<()> {
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let text = Vec::from_iter(lines.take_while(|it| !it.is_empty())).join("\n");
        let target = text.split(' ').nth(1).unwrap_or_default();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let range = text.lines().find_map(|it| it.strip_prefix("range: bytes=")?.split_once('-'));
        let range =
            range.map(|(first, last)| first.parse().unwrap()..last.parse::<usize>().unwrap() + 1);
        let bytes = range.as_ref().map_or(0, ExactSizeIterator::len);
        let request =
            Request { path: decoded(path.trim_start_matches('/')), text: text.clone(), bytes };
        self.requests.lock().unwrap().push(request.clone());
        let fate = self.meddler.lock().unwrap()(&request);
        // Google's test account signs nothing.
        let is_allowed = text.contains(KEY) || request.path.starts_with("public");
        let prefix = query.split('&').find_map(|it| it.strip_prefix("prefix=")).map(decoded);
        let (status, mut headers, body) = match (&fate, fs::read(self.root.join(&request.path))) {
            (Fate::HangUp, _) => return Ok(()),
            (Fate::Silence, _) => return stream.read_to_end(&mut Vec::new()).map(drop),
            (&Fate::Status(status), _) => (status, String::new(), Vec::new()),
            // As S3 does, it quotes the request, with its key and its token.
            _ if !is_allowed => (
                403,
                String::new(),
                format!("<Error><Code>InvalidAccessKeyId</Code>{text}</Error>").into(),
            ),
            _ if query.contains("list") => (
                200,
                String::new(),
                self.list(&request.path, &prefix.unwrap_or_default(), query.contains("comp=list"))
                    .into(),
            ),
            (_, Err(_)) => (404, String::new(), Vec::new()),
            (_, Ok(object)) => {
                let headers =
                    format!("ETag: \"{}\"\r\nLast-Modified: {MODIFIED}\r\n", tag(&object));
                match range.map(|it| it.start..it.end.min(object.len())) {
                    None => (200, headers, object),
                    Some(range) if range.is_empty() => (416, headers, Vec::new()),
                    Some(range) => {
                        let span = format!("{}-{}/{}", range.start, range.end - 1, object.len());
                        (
                            206,
                            format!("{headers}Content-Range: bytes {span}\r\n"),
                            object[range].to_vec(),
                        )
                    }
                }
            }
        };
        headers += &format!("Content-Length: {}\r\nConnection: close\r\n", body.len());
        let sent = match fate {
            _ if text.starts_with("HEAD") => 0,
            Fate::BreakOff => body.len() / 2,
            _ => body.len(),
        };
        stream.write_all(
            &[format!("HTTP/1.1 {status} -\r\n{headers}\r\n").as_bytes(), &body[..sent]].concat(),
        )
    }

    fn list(&self, bucket: &str, prefix: &str, is_azure: bool) -> String {
        let bucket = self.root.join(bucket);
        let entry = |path: PathBuf| {
            let key = path.strip_prefix(&bucket).unwrap().to_str().unwrap().replace('\\', "/");
            let object = key.starts_with(prefix).then(|| fs::read(&path).unwrap())?;
            let (size, tag) = (object.len(), tag(&object));
            Some(match is_azure {
                true => format!(
                    "<Blob><Name>{key}</Name><Properties><Last-Modified>{MODIFIED}</Last-Modified><Etag>{tag}</Etag><Content-Length>{size}</Content-Length><Content-Type>a/b</Content-Type></Properties></Blob>"
                ),
                false => format!(
                    "<Contents><Key>{key}</Key><LastModified>2021-01-05T04:00:00Z</LastModified><ETag>\"{tag}\"</ETag><Size>{size}</Size></Contents>"
                ),
            })
        };
        let entries: String = files_under(&bucket).into_iter().filter_map(entry).collect();
        match is_azure {
            true => format!("<EnumerationResults><Blobs>{entries}</Blobs></EnumerationResults>"),
            false => format!("<ListBucketResult>{entries}</ListBucketResult>"),
        }
    }
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|it| it.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn tag(object: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    object.hash(&mut hasher);
    hasher.finish()
}

/// Undoes the escapes of a URL. The tests' names are ASCII, with no `+`.
fn decoded(text: &str) -> String {
    let text = text.replace('+', " ");
    let mut pieces = text.split('%');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |all, it| {
        format!("{all}{}{}", char::from(u8::from_str_radix(&it[..2], 16).unwrap()), &it[2..])
    })
}
