//! The requests.

use super::guard::{Access, Guard, Refusal};
use super::{assets, json, overview};
use crate::events::Source;
use crate::pool::{Registration, tuning};
use crate::state::MonitorState;
use axum::Router;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, Path, Request, State};
use axum::http::header::{self, CONTENT_TYPE, ETAG, IF_MATCH, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, Uri};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

const MAX_BODY_BYTES: usize = 16 * 1024;

const MODULES: &str = "/console-modules/";

const HEADERS: [(header::HeaderName, &str); 3] = [
    (header::CACHE_CONTROL, "no-store"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
         img-src data:; form-action 'none'; frame-ancestors 'none'; base-uri 'none'",
    ),
];

/// What every request can reach.
struct App {
    monitor: Arc<MonitorState>,
    guard: Guard,
    /// Its keys are random, so that no version or instance from before a restart is seen again.
    hasher: RandomState,
}

type Shared = State<Arc<App>>;
type Answer = Result<Response, Refusal>;

pub(super) fn router<S: Clone + Send + Sync + 'static>(
    monitor: Arc<MonitorState>,
    guard: Guard,
) -> Router<S> {
    let hasher = RandomState::new();
    let app = Arc::new(App {
        monitor,
        guard,
        hasher,
    });
    Router::new()
        .route("/", get(page))
        .route(&format!("{MODULES}{{name}}"), get(module))
        .route("/metrics", get(metrics))
        .route("/api/alarms", get(alarms))
        .route("/api/overview", get(all_in_brief))
        .route("/api/pools", get(pools))
        .route("/api/pools/{name}", get(pool).patch(tune))
        .route("/api/pools/{name}/history", get(history))
        .route("/api/pools/{name}/tasks", get(tasks))
        .route_layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .route_layer(middleware::from_fn_with_state(Arc::clone(&app), admit))
        .with_state(app)
}

impl App {
    fn find(&self, name: &str) -> Result<Arc<Registration>, Refusal> {
        let missing = || Refusal(StatusCode::NOT_FOUND, format!("no pool is named {name:?}"));
        self.monitor.registry.get(name).ok_or_else(missing)
    }

    /// The settings that a person can edit, and a version that changes whenever one of them does.
    fn editable(&self, pool: &Registration) -> (Value, String) {
        let settings = json!(BTreeMap::from_iter(pool.chosen_settings().dotted_entries()));
        let version = self.hasher.hash_one((&pool.name, settings.to_string()));
        (settings, format!("{version:016x}"))
    }

    fn describe(&self, pool: &Arc<Registration>) -> Value {
        let now = pool.snapshot();
        let mut summary = overview::summary(&self.monitor, pool, &now);
        let (mut described, (settings, version)) = (json::pool(pool, &now), self.editable(pool));
        described["trouble"] = summary["trouble"].take();
        described["recent"] = summary["recent"].take();
        described["configured"] = json!(*pool.configured.lock());
        described["settings"] = settings;
        described["version"] = json!(version);
        described
    }

    fn reply_with_pool(&self, pool: &Arc<Registration>) -> Response {
        let described = self.describe(pool);
        (
            [(ETAG, described["version"].to_string())],
            reply(&described),
        )
            .into_response()
    }

    fn check_precondition(&self, pool: &Registration, headers: &HeaderMap) -> Result<(), Refusal> {
        let (_, version) = self.editable(pool);
        let lists = headers.get_all(IF_MATCH).into_iter();
        let mut tags = lists.flat_map(|it| it.to_str().unwrap_or_default().split(','));
        // A proxy that compresses marks the tag as weak.
        let is_current = |tag: &str| {
            tag.trim() == "*" || tag.trim().trim_start_matches("W/").trim_matches('"') == version
        };
        if !headers.contains_key(IF_MATCH) || tags.any(is_current) {
            return Ok(());
        }
        let cause = "the settings have changed since they were read, or the program has restarted";
        Err(Refusal(StatusCode::PRECONDITION_FAILED, cause.to_owned()))
    }
}

async fn admit(State(app): Shared, request: Request, next: Next) -> Response {
    let path = request.uri().path();
    let access = match *request.method() {
        Method::GET | Method::HEAD if path == "/" || path.starts_with(MODULES) => Access::Page,
        Method::GET | Method::HEAD => Access::Read,
        _ => Access::Change,
    };
    let mut response = match app.guard.admit(access, request.uri(), request.headers()) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    (response.headers_mut())
        .extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

async fn page(uri: Uri) -> Response {
    let (kind, text) = assets::by_query(uri.query());
    ([(CONTENT_TYPE, kind)], text).into_response()
}

async fn module(Path(name): Path<String>) -> Answer {
    let missing = || {
        Refusal(
            StatusCode::NOT_FOUND,
            format!("no module is named {name:?}"),
        )
    };
    let (kind, text) = assets::module(&name).ok_or_else(missing)?;
    Ok(([(CONTENT_TYPE, kind)], text).into_response())
}

async fn metrics(State(app): Shared) -> Answer {
    let kind = [(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")];
    blocking(move || Ok((kind, app.monitor.prometheus_text()).into_response())).await
}

async fn alarms(State(app): Shared) -> Response {
    reply(&json::alarms(
        &app.monitor.notifier.recent(),
        app.monitor.file_error(),
    ))
}

async fn all_in_brief(State(app): Shared, uri: Uri, headers: HeaderMap) -> Answer {
    blocking(move || {
        let mut described = overview::overview(&app.monitor);
        described["instance"] = json!(format!("{:016x}", app.hasher.hash_one(())));
        described["changes"] = json!(match app.guard.admit(Access::Change, &uri, &headers) {
            Ok(()) => "allowed",
            Err(Refusal(StatusCode::UNAUTHORIZED, _)) => "need_token",
            Err(_) => "off",
        });
        Ok(reply(&described))
    })
    .await
}

async fn pools(State(app): Shared) -> Answer {
    blocking(move || {
        let pools = app.monitor.registry.all();
        Ok(reply(&pools.iter().map(|it| app.describe(it)).collect()))
    })
    .await
}

async fn pool(State(app): Shared, Path(name): Path<String>) -> Answer {
    blocking(move || Ok(app.reply_with_pool(&app.find(&name)?))).await
}

async fn tasks(State(app): Shared, Path(name): Path<String>) -> Answer {
    blocking(move || Ok(reply(&json::tasks(&app.find(&name)?.dump())))).await
}

async fn history(State(app): Shared, Path(name): Path<String>, uri: Uri) -> Answer {
    let age = uri.query().map_or(Some(Duration::MAX), |query| {
        Some(Duration::from_secs(
            query.strip_prefix("seconds=")?.parse().ok()?,
        ))
    });
    let age = age.ok_or_else(|| unprocessable("the query is not one such as seconds=300"))?;
    let step = overview::longest_step(&app.monitor);
    blocking(move || Ok(reply(&json::history(&*app.find(&name)?, age, step)))).await
}

async fn tune(
    State(app): Shared,
    Path(name): Path<String>,
    headers: HeaderMap,
    body: Result<Bytes, BytesRejection>,
) -> Answer {
    let body = body.map_err(|cause| {
        Refusal(
            cause.status(),
            format!("{cause}; a body may have {MAX_BODY_BYTES} bytes"),
        )
    })?;
    blocking(move || {
        let pool = app.find(&name)?;
        // Windows's editors may begin a file with a byte order mark.
        let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body);
        // An object first: serde would take an array as the fields in their order.
        let object: serde_json::Map<_, _> = serde_json::from_slice(body)
            .map_err(|cause| unprocessable(format!("the body is not a JSON object: {cause}")))?;
        let change =
            serde_path_to_error::deserialize(Value::Object(object)).map_err(unprocessable)?;
        let _changing = pool.context.change_lock.lock();
        app.check_precondition(&pool, &headers)?;
        tuning::tune(&pool, change, Source::Http).map_err(unprocessable)?;
        Ok(app.reply_with_pool(&pool))
    })
    .await
}

/// Reading a pool takes its locks, and a change can start threads: neither belongs on an async worker.
async fn blocking(answer: impl FnOnce() -> Answer + Send + 'static) -> Answer {
    let answered = tokio::task::spawn_blocking(answer).await;
    answered.map_err(|cause| Refusal(StatusCode::INTERNAL_SERVER_ERROR, cause.to_string()))?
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
        (status, challenge, reply(&json!({ "error": cause }))).into_response()
    }
}
