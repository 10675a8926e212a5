//! The steps of a `Run` call that read shared storage.

use std::sync::Arc;
use std::time::Duration;

use cobasket_common::Error;
use cobasket_input::{Loader, PartReader, Patience, SharedRequest};
use cobasket_proto::run_reply::Step as Reply;

use super::{Failure, Run, ShardState};
use crate::own_files;

impl Run<'_> {
    /// `reader` is kept from one request of the call to the next.
    pub(super) async fn read_shared(
        &mut self,
        mut request: SharedRequest,
        reader: &mut Option<PartReader>,
        loader: Arc<Loader>,
    ) -> Result<(), Failure> {
        let settings = &self.state.settings;
        let data = settings.data.clone();
        if data.is_none() && !settings.reads_anywhere {
            let cause = "it has no --data, and so may not read the files itself\n  try: starting it with --data, and a folder or URL that holds them";
            return Err(Error::input(cause).into());
        }
        request.options.readable_columns.clone_from(&settings.columns);
        let (earlier, patience) = (reader.take(), self.patience(request.patience));
        let read = move |_: &ShardState| {
            let mut reader =
                earlier.map_or_else(|| PartReader::new(data.as_deref(), patience), Ok)?;
            let tell = |error| own_files::for_coordinator(error, &request.options).message();
            let reply = reader.answer(&request, &loader, &tell)?;
            Ok::<_, Error>((serde_json::to_vec(&reply).expect("a reply is plain data"), reader))
        };
        let (json, used) = self.held.read(self.state, read).await??;
        *reader = Some(used);
        for part in cobasket_proto::shared_parts(json) {
            self.reply(Reply::Shared(part)).await?;
        }
        Ok(())
    }

    /// A wait for an object store counts as progress, as it has a limit of its own, and its error
    /// says more than that the worker is stuck.
    pub(super) fn patience(&self, limit: Duration) -> Patience {
        let held = self.held.clone();
        Patience { limit, is_over: Arc::new(move || !held.begin_step()) }
    }
}
