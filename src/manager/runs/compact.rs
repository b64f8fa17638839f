//! `/compact`

use super::Runs;
use crate::{
    chat::*,
    gateway::FollowError,
    i18n::t,
    manager::{exchange::Exchange, worker::Worker},
    store::Result,
};

impl Runs<'_> {
    pub async fn compact(self, mut exchange: Exchange) -> Result<()> {
        let Worker { journal, stop, .. } = self.worker;
        let actor = exchange.identify(&journal.origin.sender).await?;
        if let Some(finish) = super::refusal(&mut exchange, &actor, true).await? {
            return exchange.end(journal, finish).await;
        }
        let (gateway, conversation) = (exchange.gateway(), &mut exchange.step.conversation);
        let (thread, model) = (conversation.bind().clone(), conversation.preferences.model.clone());
        exchange.commit().await?;
        let compacted = match stop.run_until_cancelled(gateway.compact(journal, &thread, model.as_deref())).await {
            Some(Err(FollowError::Store(error))) => return Err(error),
            compacted => compacted,
        };
        let mut exchange = self.worker.exchange().await?;
        let lang = exchange.lang();
        let finish = match compacted {
            None => Finish::Cancelled,
            Some(Ok(was_compacted)) => {
                exchange.say(if was_compacted { t!(lang, "compacted") } else { t!(lang, "compact-nothing") });
                Finish::Stop
            }
            Some(Err(FollowError::Model(failure))) => exchange.fail(failure),
            Some(Err(_)) => exchange.fail(Failure::Internal),
        };
        exchange.end(journal, finish).await
    }
}
