//! The requests.

use super::guard::{Access, Guard, Refusal};
use super::json;
use crate::export::text;
use crate::pool::Entry;
use crate::registry::Registry;
use axum::Router;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, Path, Request, State};
use axum::http::header::{self, CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, Method, StatusCode, Uri};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use serde_json::Value;
use std::sync::Arc;

const MAX_BODY_BYTES: usize = 16 * 1024;

const HEADERS: [(header::HeaderName, &str); 3] = [
    (header::CACHE_CONTROL, "no-store"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
         img-src data:; form-action 'none'; frame-ancestors 'none'; base-uri 'none'",
    ),
];

type Shared = State<Arc<Registry>>;
type Answer = Result<Response, Refusal>;

pub(super) fn router<S: Clone + Send + Sync + 'static>(
    registry: Arc<Registry>,
    guard: Guard,
) -> Router<S> {
    Router::new()
        .route("/", get(page))
        .route("/metrics", get(metrics))
        .route("/api/alarms", get(alarms))
        .route("/api/pools", get(pools))
        .route("/api/pools/{name}", get(pool).patch(tune))
        .route_layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .route_layer(middleware::from_fn_with_state(Arc::new(guard), admit))
        .with_state(registry)
}

async fn admit(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let access = match (request.method(), request.uri().path()) {
        (&Method::GET | &Method::HEAD, "/") => Access::Page,
        (&Method::GET | &Method::HEAD, _) => Access::Read,
        _ => Access::Change,
    };
    let mut response = match guard.admit(access, request.uri(), request.headers()) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    (response.headers_mut())
        .extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

/// The assets differ from the page only in their query, so their links hold wherever it is mounted.
async fn page(uri: Uri) -> Response {
    let (kind, asset) = match uri.query() {
        Some("script") => (
            "text/javascript; charset=utf-8",
            include_str!("assets/page.js"),
        ),
        Some("style") => ("text/css; charset=utf-8", include_str!("assets/page.css")),
        _ => ("text/html; charset=utf-8", include_str!("assets/page.html")),
    };
    ([(CONTENT_TYPE, kind)], asset).into_response()
}

async fn metrics(State(registry): Shared) -> Answer {
    let kind = [(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")];
    blocking(move || Ok((kind, text::render(&registry)).into_response())).await
}

async fn alarms(State(registry): Shared) -> Response {
    reply(&json::alarms(
        &registry.notifier.recent(),
        registry.file_error(),
    ))
}

async fn pools(State(registry): Shared) -> Answer {
    let describe = |entry: &Arc<Entry>| json::pool(entry);
    blocking(move || Ok(reply(&registry.all().iter().map(describe).collect()))).await
}

async fn pool(State(registry): Shared, Path(name): Path<String>) -> Answer {
    blocking(move || Ok(reply(&json::pool(&*find(&registry, &name)?)))).await
}

async fn tune(
    State(registry): Shared,
    Path(name): Path<String>,
    body: Result<Bytes, BytesRejection>,
) -> Answer {
    let body = body.map_err(|cause| {
        Refusal(
            cause.status(),
            format!("{cause}; a body may have {MAX_BODY_BYTES} bytes"),
        )
    })?;
    blocking(move || {
        let entry = find(&registry, &name)?;
        // Windows's editors may begin a file with a byte order mark.
        let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body);
        // An object first: serde would take an array as the fields in their order.
        let object: serde_json::Map<_, _> = serde_json::from_slice(body)
            .map_err(|cause| unprocessable(format!("the body is not a JSON object: {cause}")))?;
        let change =
            serde_path_to_error::deserialize(Value::Object(object)).map_err(unprocessable)?;
        entry.tune(change, "http").map_err(unprocessable)?;
        Ok(reply(&json::pool(&entry)))
    })
    .await
}

/// Reading a pool takes its locks, and a change can start threads: neither belongs on an async worker.
async fn blocking(answer: impl FnOnce() -> Answer + Send + 'static) -> Answer {
    let answered = tokio::task::spawn_blocking(answer).await;
    answered.map_err(|cause| Refusal(StatusCode::INTERNAL_SERVER_ERROR, cause.to_string()))?
}

fn find(registry: &Registry, name: &str) -> Result<Arc<Entry>, Refusal> {
    let missing = || Refusal(StatusCode::NOT_FOUND, format!("no pool is named {name:?}"));
    registry.get(name).ok_or_else(missing)
}

fn unprocessable(cause: impl ToString) -> Refusal {
    Refusal(StatusCode::UNPROCESSABLE_ENTITY, cause.to_string())
}

fn reply(body: &Value) -> Response {
    ([(CONTENT_TYPE, "application/json")], format!("{body}\n")).into_response()
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Self(status, cause) = self;
        let challenge =
            (status == StatusCode::UNAUTHORIZED).then_some([(WWW_AUTHENTICATE, "Bearer")]);
        (
            status,
            challenge,
            reply(&serde_json::json!({ "error": cause })),
        )
            .into_response()
    }
}
