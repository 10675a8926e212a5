//! Serves the metrics over HTTP, on a port of their own.

use std::convert::Infallible;
use std::time::Duration;

use hyper::body::Incoming;
use hyper::header::CONTENT_TYPE;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::time::timeout;

use super::admission::accept_each;
use super::metrics::METRICS;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

const SCRAPE_TIMEOUT: Duration = Duration::from_secs(10);

/// The least that hyper allows, and ample for the headers of a scrape.
const REQUEST_BUFFER: usize = 8 << 10;

/// Answers `/metrics` until the future is dropped.
pub async fn serve_metrics(listener: TcpListener) -> Infallible {
    accept_each(listener, |socket, _| async {
        let scrape = http1::Builder::new()
            .keep_alive(false)
            .max_buf_size(REQUEST_BUFFER)
            .serve_connection(TokioIo::new(socket), service_fn(answer));
        // The scraper reports its own failures.
        let _ = timeout(SCRAPE_TIMEOUT, scrape).await;
    })
    .await
}

async fn answer(request: Request<Incoming>) -> hyper::http::Result<Response<String>> {
    let response = Response::builder();
    match request.uri().path() {
        "/metrics" => response.header(CONTENT_TYPE, OPEN_METRICS).body(METRICS.to_text()),
        _ => response.status(StatusCode::NOT_FOUND).body("try: /metrics\n".to_owned()),
    }
}
