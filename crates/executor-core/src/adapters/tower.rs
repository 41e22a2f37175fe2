//! A `tower` layer that runs a blocking service on an executor.
//!
//! An executor cannot reserve a place, which `poll_ready` must. So the layer has permits of its
//! own, and a call holds one until its task has exited, also if its caller has left before.

use crate::error::{ConfigError, Interrupted};
use crate::future::{CancelOnDrop, FutureTask, TaskHandle};
use crate::service::executor::Executor;
use crate::service::permits::Permits;
use crate::service::rejected::Rejected;
use crate::service::room::RoomWatch;
use crate::service::when_ready::WhenReady;
use crate::sync::Ordering::AcqRel;
use crate::sync::{Arc, AtomicBool};
use crate::task::Task;
use crate::wait::blocking_call::Wait;
use std::error::Error;
use std::fmt;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Wake, Waker, ready};
use std::time::Duration;
use tower_layer::Layer;
use tower_service::Service;

type BoxError = Box<dyn Error + Send + Sync>;
type Handle<T> = TaskHandle<Result<T, BoxError>>;

/// A `tower` layer that runs each call of its service on an executor, where it may block. It needs
/// the feature `tower`.
///
/// ```
/// use executor_core::{BlockingLayer, Executor};
/// use std::error::Error;
/// use tower_layer::Layer;
/// use tower_service::Service;
///
/// /// `lookup` may be a `tower::service_fn` whose body blocks.
/// async fn serve<S>(pool: impl Executor + 'static, lookup: S) -> Result<String, Box<dyn Error + Send + Sync>>
/// where
///     S: Service<u32, Response = String, Error = std::io::Error> + Clone + Send + 'static,
/// {
///     let mut service = BlockingLayer::new(pool, 64)?.layer(lookup);
///     std::future::poll_fn(|context| service.poll_ready(context)).await?;
///     service.call(42).await
/// }
/// ```
///
/// - `poll_ready` is pending while the limit of calls is queued or running, so a `load_shed`,
///   buffer or balancer above it sees the load. Clones of the layer and its services share the limit.
/// - If others have filled the executor, a call waits for room, as in
///   [`submit_when_ready`](crate::ExecutorExt::submit_when_ready). The policy is never applied.
/// - Dropping a call's future cancels and interrupts its task, which counts until it has exited.
/// - A worker clones the service, waits until that is ready, calls it and waits for the response.
/// - The error is the service's own, a [`Rejected`] or a [`TaskError`](crate::TaskError), boxed.
#[derive(Clone)]
pub struct BlockingLayer {
    executor: Arc<dyn Executor>,
    permits: Arc<Permits>,
}

impl BlockingLayer {
    /// Lets `limit` calls be queued or running on `executor`. The number of its threads is the least
    /// that keeps them busy, and more only adds waiting. It is an error if `limit` is 0.
    pub fn new(executor: impl Executor + 'static, limit: usize) -> Result<Self, ConfigError> {
        if limit == 0 {
            return Err(ConfigError::new(
                "the limit on calls is 0, so the service would never be ready; it must be at least 1",
            ));
        }
        Ok(Self {
            executor: Arc::new(executor),
            permits: Permits::new(limit),
        })
    }

    fn try_acquire(&self) -> Option<Permit> {
        let is_acquired = self.permits.acquire(None, || false).is_ok();
        is_acquired.then(|| Permit(Arc::clone(&self.permits)))
    }
}

impl<S> Layer<S> for BlockingLayer {
    type Service = BlockingService<S>;

    fn layer(&self, inner: S) -> BlockingService<S> {
        BlockingService {
            inner,
            layer: self.clone(),
            permit: None,
            watch: None,
        }
    }
}

struct Permit(Arc<Permits>);

impl Drop for Permit {
    fn drop(&mut self) {
        self.0.release();
        // A release wakes one service, whose caller may have stopped waiting. Normally the next
        // release makes up for that, but this one may be the last.
        if self.0.taken() == 0 {
            self.0.wake_all();
        }
    }
}

/// The service that a [`BlockingLayer`] makes.
pub struct BlockingService<S> {
    inner: S,
    layer: BlockingLayer,
    /// What `poll_ready` has reserved for the next call.
    permit: Option<Permit>,
    watch: Option<RoomWatch>,
}

impl<S, Request> Service<Request> for BlockingService<S>
where
    S: Service<Request, Response: Send + 'static, Error: Into<BoxError>> + Clone + Send + 'static,
    Request: Send + 'static,
{
    type Response = S::Response;
    type Error = BoxError;
    type Future = BlockingCall<S::Response>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        self.permit = self.permit.take().or_else(|| self.layer.try_acquire());
        self.watch = None;
        if self.permit.is_none() {
            let watch = self.layer.permits.watch(context.waker());
            // A release before the watch began has woken nobody.
            self.permit = self.layer.try_acquire();
            if self.permit.is_none() {
                self.watch = Some(watch);
                return Poll::Pending;
            }
        }
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let permit = (self.permit.take()).expect("`poll_ready` must be ready before each `call`");
        let inner = self.inner.clone();
        let (task, handle) = FutureTask::new(move || {
            let _held_until_the_end = permit;
            block_on(respond(inner, request))?
        })
        .split();
        let executor = Arc::clone(&self.layer.executor);
        let mut submission = WhenReady::new(executor, task, handle);
        // The work starts at once if there is room, as `spawn_blocking`'s does.
        BlockingCall(match submission.offer() {
            Poll::Ready(answer) => Stage::after(answer),
            Poll::Pending => Stage::Submitting(submission),
        })
    }
}

async fn respond<S, Request>(mut service: S, request: Request) -> Result<S::Response, BoxError>
where
    S: Service<Request, Error: Into<BoxError>>,
{
    (poll_fn(|context| service.poll_ready(context)).await).map_err(Into::into)?;
    service.call(request).await.map_err(Into::into)
}

/// Runs `future` on this thread, until the task is interrupted.
fn block_on<F: Future>(future: F) -> Result<F::Output, Interrupted> {
    let (mut future, mut wait) = (pin!(future), Wait::interruptible(Duration::MAX));
    // A blocking call inside a poll could use up a wake-up of the thread, but not this flag.
    let woken = Arc::new(Woken {
        flag: AtomicBool::new(false),
        thread: wait.waker(),
    });
    let waker = Waker::from(Arc::clone(&woken));
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
            return Ok(output);
        }
        let waited = wait
            .check()
            .and_then(|()| wait.until(|| woken.flag.swap(false, AcqRel)));
        waited.map_err(|_| Interrupted)?;
    }
}

struct Woken {
    flag: AtomicBool,
    thread: Waker,
}

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.flag.swap(true, AcqRel);
        self.thread.wake_by_ref();
    }
}

/// The response of a [`BlockingService`]. Dropping it cancels and interrupts the call.
#[must_use = "dropping this cancels the call"]
pub struct BlockingCall<T>(Stage<T>);

enum Stage<T> {
    Submitting(WhenReady<Arc<dyn Executor>, Handle<T>>),
    Submitted(CancelOnDrop<Handle<T>>),
    /// It is `None` once the caller has the refusal.
    Refused(Option<Rejected>),
}

impl<T> Stage<T> {
    fn after(answer: Result<Handle<T>, Rejected>) -> Self {
        match answer {
            Ok(handle) => Self::Submitted(handle.cancel_on_drop()),
            // The task holds a permit, and the error may be kept for long.
            Err(refused) => Self::Refused(Some(refused.with_task(Task::placeholder()))),
        }
    }
}

impl<T> Future for BlockingCall<T> {
    type Output = Result<T, BoxError>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        loop {
            match &mut self.0 {
                Stage::Submitting(submission) => {
                    self.0 = Stage::after(ready!(Pin::new(submission).poll(context)));
                }
                Stage::Submitted(handle) => {
                    return Poll::Ready(ready!(Pin::new(handle).poll(context))?);
                }
                Stage::Refused(refused) => {
                    let refused = refused.take().expect("polled after it was ready");
                    return Poll::Ready(Err(refused.into()));
                }
            }
        }
    }
}

/// The clone has reserved nothing.
impl<S: Clone> Clone for BlockingService<S> {
    fn clone(&self) -> Self {
        self.layer.layer(self.inner.clone())
    }
}

impl fmt::Debug for BlockingLayer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BlockingLayer")
            .field("limit", &self.permits.bound())
            .field("calls", &self.permits.taken())
            .finish_non_exhaustive()
    }
}

impl<S> fmt::Debug for BlockingService<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("BlockingService")
            .field("layer", &self.layer))
        .finish_non_exhaustive()
    }
}

impl<T> fmt::Debug for BlockingCall<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BlockingCall").finish_non_exhaustive()
    }
}
