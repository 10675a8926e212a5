//! Puts one question at a time to the baskets, within limits.

use std::sync::Arc;
use std::time::Duration;

use cobasket_core::{Error, Exploration, Session, Stop};
use tokio::sync::{Mutex, Notify, Semaphore};
use tokio::task::spawn_blocking;
use tokio::time::timeout;

/// The most time for a question, with its wait for those before it.
const MOST_TIME: Duration = Duration::from_secs(60);

const MOST_WAITING: usize = 64;

/// After this long with no question, freed memory goes back to the system.
const IDLE: Duration = Duration::from_millis(500);

pub struct Queue {
    exploration: Arc<Mutex<Exploration>>,
    session: Session,
    waiting: Semaphore,
    asked: Notify,
}

/// Stops the work once nobody waits for it.
struct StopOnDrop(Stop);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.request();
    }
}

impl Queue {
    pub fn new(exploration: Exploration, session: Session) -> Queue {
        let (waiting, asked) = (Semaphore::new(MOST_WAITING), Notify::new());
        Queue { exploration: Arc::new(exploration.into()), session, waiting, asked }
    }

    /// Does some work in its turn. Dropping the future cancels it.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Exploration, &Session) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let _place = self
            .waiting
            .try_acquire()
            .map_err(|_| Error::resources("too many questions are waiting"))?;
        let stop = StopOnDrop(Stop::default());
        let session = Session { stop: stop.0.clone(), ..self.session.clone() };
        self.asked.notify_one();
        let turn = async {
            let mut exploration = self.exploration.clone().lock_owned().await;
            spawn_blocking(move || work(&mut exploration, &session)).await
        };
        match timeout(MOST_TIME, turn).await {
            Ok(outcome) => {
                outcome.map_err(|_| Error::resources("cobasket has a bug; see its messages"))?
            }
            Err(_) => Err(Error::TooLarge("the answer would take over a minute".into())),
        }
    }

    pub async fn tidy_when_idle(&self, tidy: fn()) {
        loop {
            self.asked.notified().await;
            while timeout(IDLE, self.asked.notified()).await.is_ok() {}
            let mut exploration = self.exploration.clone().lock_owned().await;
            let session = self.session.clone();
            let _ =
                spawn_blocking(move || (exploration.on_each_thread(tidy, &session), tidy())).await;
            tidy();
        }
    }
}
