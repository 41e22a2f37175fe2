//! The routes. Each shows one way to put blocking work on the pool.

use crate::database::{Database, ENDLESS, TOTAL};
use axum::Router;
use axum::error_handling::HandleErrorLayer;
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::get;
use executor_pool::prelude::*;
use executor_pool::{
    BlockingLayer, ConfigError, Deadline, PoolHandle, Rejected, ScopedValue, Shares, SharesBuilder,
    TaskError,
};
use rusqlite::ErrorCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;
use tokio::sync::mpsc;
use tower::{BoxError, ServiceBuilder};

/// How long a request may take.
const TIMEOUT: Duration = Duration::from_millis(100);

/// The number of the request for which some code is running, on whichever thread.
static REQUEST: ScopedValue<u64> = ScopedValue::new();

type Reply = Result<String, StatusCode>;

#[derive(Clone)]
struct App {
    database: Database,
    pool: Arc<dyn Executor>,
    tenants: Shares,
    audit: mpsc::Sender<String>,
}

pub(crate) fn router(
    pool: PoolHandle,
    database: Database,
    audit: mpsc::Sender<String>,
) -> Result<Router, ConfigError> {
    // One export at a time. The layer is not ready for a second, which `load_shed` then refuses.
    let on_the_pool = ServiceBuilder::new()
        .layer(HandleErrorLayer::new(async |_: BoxError| {
            StatusCode::SERVICE_UNAVAILABLE
        }))
        .load_shed()
        .layer(BlockingLayer::new(pool.clone(), 1)?);
    let app = App {
        database,
        tenants: SharesBuilder::new()
            .queue_capacity(64)
            .build(pool.clone())?,
        pool: Arc::new(pool),
        audit,
    };
    let total = async |State(app), Path(tenant)| for_tenant(app, tenant, TOTAL).await;
    let endless = async |State(app), Path(tenant)| for_tenant(app, tenant, ENDLESS).await;
    Ok(Router::new()
        .route("/tenants/{tenant}/total", get(total))
        .route("/tenants/{tenant}/endless", get(endless))
        .route("/preview", get(preview))
        .route("/export", get(export).layer(on_the_pool))
        .layer(middleware::from_fn(number_request))
        .with_state(app))
}

async fn number_request(request: Request, next: Next) -> Response {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    (REQUEST.scope_async(NEXT.fetch_add(1, Relaxed), next.run(request))).await
}

/// Runs a query in the tenant's share of the pool, under a deadline.
async fn for_tenant(app: App, tenant: String, sql: &'static str) -> Reply {
    let share = app.tenants.for_key(tenant);
    let deadline = Deadline::after(TIMEOUT).interrupting();
    let query = deadline.scope(|| share.try_submit(move || app.query(sql)));
    // If the client hangs up, the server drops this future, and that stops the query.
    let query = query.map_err(refused)?.cancel_on_drop();
    query.await.map_err(failed)?
}

/// Waits for room, gives up on a slow query, and answers only once that has really stopped.
async fn preview(State(app): State<App>) -> Reply {
    let pool = Arc::clone(&app.pool);
    let query = pool.submit_when_ready(move || app.query(ENDLESS)).await;
    let query = query.map_err(refused)?.cancel_on_drop();
    let exited = query.exited();
    match tokio::time::timeout(TIMEOUT, query).await {
        Ok(reply) => reply.map_err(failed)?,
        Err(_elapsed) => {
            exited.await;
            Err(StatusCode::GATEWAY_TIMEOUT)
        }
    }
}

/// It may block, since its layer runs it on a worker.
async fn export(State(app): State<App>) -> Reply {
    app.query(TOTAL)
}

impl App {
    /// Runs on a worker, which has the request's number and tokio's runtime as its submitter did.
    fn query(&self, sql: &str) -> Reply {
        let error = match self.database.query(sql) {
            Ok(number) => return Ok(number.to_string()),
            Err(error) => error,
        };
        let line = format!("request {}: {error}", REQUEST.get().unwrap_or_default());
        let audit = self.audit.clone();
        tokio::spawn(async move { audit.send(line).await });
        Err(match error.sqlite_error_code() {
            Some(ErrorCode::OperationInterrupted) => StatusCode::GATEWAY_TIMEOUT,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        })
    }
}

fn refused(_: Rejected) -> StatusCode {
    StatusCode::TOO_MANY_REQUESTS
}

fn failed(error: TaskError) -> StatusCode {
    match error {
        TaskError::Expired => StatusCode::GATEWAY_TIMEOUT,
        TaskError::Shed | TaskError::Cancelled => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    }
}
