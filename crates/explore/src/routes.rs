//! What each path gives. A request's parameters are JSON in its query, as `q`.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock};

use bytes::Bytes;
use cobasket_core::{Directory, Error, Exploration, Format, List, Question, Session};
use http_body_util::Full;
use hyper::header::{
    CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY,
    X_CONTENT_TYPE_OPTIONS,
};
use hyper::{Method, Request, Response, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::gate::Gate;
use crate::queue::Queue;

/// The rows of a list that the page gets. A saved file has them all.
const ROWS_SENT: usize = 300;

const ITEMS_OFFERED: usize = 12;

const OVERVIEWS_KEPT: usize = 16;

const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; \
    connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

const JSON: &str = "application/json";
const TEXT: &str = "text/plain; charset=utf-8";
const HTML: &str = "text/html; charset=utf-8";

/// The extension and the media type of each format that a list can be saved in.
const SAVED: [(&str, &str); 3] = [
    ("csv", "text/csv; charset=utf-8"),
    ("xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    ("html", HTML),
];

type Reply = Response<Full<Bytes>>;

pub struct Site {
    gate: Gate,
    queue: Queue,
    page: Bytes,
    /// For each level that has been used, so that typing need not wait for a question.
    directories: Vec<OnceLock<Arc<Directory>>>,
    /// The latest answers about all items, each of which took a search.
    overviews: Mutex<VecDeque<(Question, Bytes)>>,
}

#[derive(Deserialize)]
struct Search {
    level: usize,
    text: String,
}

#[derive(Deserialize)]
struct Move {
    items: Vec<String>,
    from: usize,
    to: usize,
}

#[derive(Deserialize)]
struct Save {
    question: Question,
    list: List,
    format: String,
}

impl Site {
    pub fn new(gate: Gate, mut exploration: Exploration, session: Session) -> Result<Site, Error> {
        let choices = exploration.choices();
        let directories = Vec::from_iter(choices.levels.iter().map(|_| OnceLock::new()));
        let _ = directories[0].set(exploration.directory(0, &session)?);
        let page = cobasket_output::page_with_components(
            include_str!("page/page.html"),
            &[include_str!("page/explorer.css")],
            &[
                include_str!("page/server.js"),
                include_str!("page/finder.js"),
                include_str!("page/answer.js"),
                include_str!("page/controls.js"),
            ],
            &json!(choices).to_string(),
        );
        let (queue, overviews) = (Queue::new(exploration, session), Mutex::default());
        Ok(Site { gate, queue, page: page.into(), directories, overviews })
    }

    pub async fn tidy_when_idle(self: Arc<Site>, tidy: fn()) {
        self.queue.tidy_when_idle(tidy).await
    }

    pub async fn respond<B>(&self, request: Request<B>) -> Reply {
        let request = request.map(drop);
        let Some(path) = self.gate.admit(&request) else {
            return reply(
                StatusCode::FORBIDDEN,
                TEXT,
                "Open the address that cobasket explore printed.\n",
            );
        };
        let query = request.uri().query().unwrap_or_default();
        let outcome = match path {
            _ if request.method() != Method::GET => {
                Ok(reply(StatusCode::METHOD_NOT_ALLOWED, TEXT, ""))
            }
            "" => Ok(reply(StatusCode::OK, HTML, self.page.clone())),
            "items" => self.items(query).await,
            "counterparts" => self.counterparts(query).await,
            "answer" => self.answer(query).await,
            "save" => self.save(query).await,
            _ => Ok(reply(StatusCode::NOT_FOUND, TEXT, "")),
        };
        outcome.unwrap_or_else(|error| match error {
            Error::Input(cause) => reply(StatusCode::BAD_REQUEST, TEXT, cause.to_string()),
            Error::TooLarge(_) => reply(
                StatusCode::UNPROCESSABLE_ENTITY,
                TEXT,
                "The answer is too large. Choose an item, or ask for more baskets.",
            ),
            other => reply(StatusCode::SERVICE_UNAVAILABLE, TEXT, other.to_string()),
        })
    }

    async fn directory(&self, level: usize) -> Result<Arc<Directory>, Error> {
        if let Some(known) = self.directories.get(level).and_then(OnceLock::get) {
            return Ok(known.clone());
        }
        let directory = self
            .queue
            .run(move |exploration, session| exploration.directory(level, session))
            .await?;
        Ok(self.directories[level].get_or_init(|| directory).clone())
    }

    async fn items(&self, query: &str) -> Result<Reply, Error> {
        let Search { level, text } = parameters(query)?;
        let directory = self.directory(level).await?;
        Ok(reply(StatusCode::OK, JSON, json!(directory.search(&text, ITEMS_OFFERED)).to_string()))
    }

    async fn counterparts(&self, query: &str) -> Result<Reply, Error> {
        let Move { items, from, to } = parameters(query)?;
        let (from, to) = (self.directory(from).await?, self.directory(to).await?);
        let names = Vec::from_iter(
            items.iter().take(ITEMS_OFFERED).filter_map(|name| to.counterpart(name, &from)),
        );
        Ok(reply(StatusCode::OK, JSON, json!(names).to_string()))
    }

    async fn answer(&self, query: &str) -> Result<Reply, Error> {
        let question: Question = parameters(query)?;
        let overviews = || self.overviews.lock().expect("no holder panics");
        if let Some((_, known)) = overviews().iter().find(|it| it.0 == question) {
            return Ok(reply(StatusCode::OK, JSON, known.clone()));
        }
        let lists = self.lists(question.clone()).await?;
        if question.items.is_empty() {
            let mut overviews = overviews();
            overviews.push_front((question, lists.clone()));
            overviews.truncate(OVERVIEWS_KEPT);
        }
        Ok(reply(StatusCode::OK, JSON, lists))
    }

    async fn lists(&self, question: Question) -> Result<Bytes, Error> {
        let work = move |exploration: &mut Exploration, session: &Session| {
            let answer = |&list: &List| {
                let (found, command) = exploration.ask(&question, list, session)?;
                let (list, command, data) = (
                    json!(list),
                    json!(command),
                    found.until(&session.stop).report_data(ROWS_SENT)?,
                );
                Ok(format!(r#"{{"list":{list},"command":{command},"data":{data}}}"#))
            };
            question.lists().iter().map(answer).collect::<Result<Vec<_>, Error>>()
        };
        Ok(format!("[{}]", self.queue.run(work).await?.join(",")).into())
    }

    async fn save(&self, query: &str) -> Result<Reply, Error> {
        let Save { question, list, format } = parameters(query)?;
        let known = SAVED.into_iter().find(|it| it.0 == format).zip(format.parse::<Format>().ok());
        let ((extension, media_type), format) =
            known.ok_or(Error::input("a list is saved as csv, xlsx or html"))?;
        let work = move |exploration: &mut Exploration, session: &Session| {
            let (found, mut bytes) = (exploration.ask(&question, list, session)?.0, Vec::new());
            found.until(&session.stop).write(format.into(), &mut bytes, "the list").map(|()| bytes)
        };
        let mut saved = reply(StatusCode::OK, media_type, self.queue.run(work).await?);
        let name = format!("attachment; filename={list:?}.{extension}").to_lowercase();
        saved.headers_mut().insert(CONTENT_DISPOSITION, name.parse().expect("it is plain letters"));
        Ok(saved)
    }
}

fn parameters<T: DeserializeOwned>(query: &str) -> Result<T, Error> {
    let json =
        form_urlencoded::parse(query.as_bytes()).find(|it| it.0 == "q").unwrap_or_default().1;
    serde_json::from_str(&json)
        .map_err(|error| Error::input(format!("the question cannot be read: {error}")))
}

fn reply(status: StatusCode, media_type: &str, body: impl Into<Bytes>) -> Reply {
    Response::builder()
        .status(status)
        .header(CONTENT_TYPE, media_type)
        .header(CONTENT_SECURITY_POLICY, POLICY)
        .header(X_CONTENT_TYPE_OPTIONS, "nosniff")
        // The address holds the token.
        .header(REFERRER_POLICY, "no-referrer")
        .header(CACHE_CONTROL, "no-store")
        .body(Full::new(body.into()))
        .expect("its headers are fixed")
}
