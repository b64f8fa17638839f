//! Claiming a turn, and the steps that only its claimant may take.

use super::{Job, Lane, Origin, Result, Run, Step, Store, StoreError, Turn};
use crate::chat::{ConversationId, MessageId, Meter, RunKey, Time, Usage, doubling};
use backon::Retryable;
use std::time::Duration;

pub enum Next {
    /// The claim holds once the step is committed.
    Claimed(Box<Step>, Box<Journal>),
    NotBefore(Time),
    /// The lane is empty or held, or another replica is working on it.
    Nothing,
}

/// A worker's hold on one turn.
#[derive(Clone)]
pub struct Journal {
    pub store: Store,
    pub conversation: ConversationId,
    pub lane: Lane,
    pub key: RunKey,
    pub origin: Origin,
    /// Every model call of the turn is charged here.
    pub meter: Meter,
}

impl Store {
    /// The caller must be this process's only worker on the lane.
    pub async fn claim(&self, id: &ConversationId, lane: Lane) -> Result<Next> {
        match self.step(id).await? {
            Some(step) => step.claim(lane).await,
            None => Ok(Next::Nothing),
        }
    }
}

impl Step {
    /// As [`Store::claim`], in a step that may have made other changes.
    pub async fn claim(mut self, lane: Lane) -> Result<Next> {
        let is_gathering = if lane == Lane::Work { self.take_up_messages(true).await? } else { None };
        let turn = match (is_gathering, self.conversation.next_turn(lane)) {
            (None, Some(turn)) if turn.due <= Time::now() => turn,
            (until, turn) => {
                let next = until.or(turn.map(|turn| turn.due)).map_or(Next::Nothing, Next::NotBefore);
                // Reading the conversation may have mended it.
                return self.commit().await.map(|()| next);
            }
        };
        let (key, origin) = (turn.key.clone(), turn.origin.clone());
        let journal = Journal {
            store: self.store.clone(),
            conversation: self.conversation.id.clone(),
            lane,
            key: key.clone(),
            origin,
            meter: Meter::default(),
        };
        let turn = journal.turn(&mut self)?;
        journal.meter.raise_to(turn.usage);
        turn.has_started = true;
        if let Some(former) =
            turn.owner.replace(journal.store.replica().to_owned()).filter(|former| former != journal.store.replica())
        {
            turn.crashes += 1;
            if self.is_alive(&former).await? {
                return Ok(Next::Nothing);
            }
        }
        self.conversation.sort_turns();
        self.withdraw_wake(lane);
        Ok(Next::Claimed(Box::new(self), Box::new(journal)))
    }
}

impl Journal {
    /// Begins a step, if the claim still holds, and books the usage since the last one.
    pub async fn step(&self) -> Result<Step> {
        let mut step = self.step_as_it_stands().await?;
        self.turn(&mut step)?.crashes = 0;
        self.book_metered(&mut step).await?;
        Ok(step)
    }

    /// Books what the meter shows beyond the stored turn, and so books it once, whatever became of earlier steps.
    pub async fn book_metered(&self, step: &mut Step) -> Result<()> {
        let unbooked = self.meter.reading().beyond(self.turn(step)?.usage);
        self.book(step, unbooked).await
    }

    /// Usage that is not on the meter must wait for the claim's last step, or it would hide later charges.
    pub async fn book(&self, step: &mut Step, usage: Usage) -> Result<()> {
        self.turn(step)?.usage += usage;
        step.book(&self.origin.sender.id, usage).await
    }

    /// A step that holds this turn, whether or not its claim was ever committed. `None` if it is no longer the next.
    pub async fn reclaim(&self) -> Result<Option<(Self, Step)>> {
        let Next::Claimed(mut step, journal) = self.store.claim(&self.conversation, self.lane).await? else {
            return Ok(None);
        };
        // A turn that was being made of queued messages gets a new key each time.
        if journal.origin.request != self.origin.request {
            return Ok(None);
        }
        journal.meter.raise_to(self.meter.reading());
        journal.book_metered(&mut step).await?;
        Ok(Some((*journal, *step)))
    }

    /// A step that does not count as the turn's progress.
    async fn step_as_it_stands(&self) -> Result<Step> {
        let mut step = self.store.step(&self.conversation).await?.ok_or(StoreError::ClaimLost)?;
        let is_held = self.turn(&mut step)?.owner.as_deref() == Some(self.store.replica());
        if is_held { Ok(step) } else { Err(StoreError::ClaimLost) }
    }

    /// The turn as it is stored, or `None` if it is gone. It takes no lock.
    pub async fn peek(&self) -> Result<Option<Turn>> {
        let Some(conversation) = self.store.conversation(&self.conversation).await? else { return Ok(None) };
        match conversation.turns.into_iter().find(|turn| turn.key == self.key) {
            Some(Turn { owner: Some(owner), .. }) if owner != self.store.replica() => Err(StoreError::ClaimLost),
            turn => Ok(turn),
        }
    }

    pub fn turn<'a>(&self, step: &'a mut Step) -> Result<&'a mut Turn> {
        step.conversation.turns.iter_mut().find(|turn| turn.key == self.key).ok_or(StoreError::ClaimLost)
    }

    /// The turn's run, once it has started.
    pub fn run<'a>(&self, step: &'a mut Step) -> Result<&'a mut Run> {
        match &mut self.turn(step)?.job {
            Job::Run(run) => Ok(run),
            _ => Err(StoreError::Missing("the run")),
        }
    }

    pub async fn note_preview(&self, message: MessageId) -> Result<()> {
        let mut step = self.step_as_it_stands().await?;
        self.run(&mut step)?.preview = Some(message);
        step.commit().await
    }

    /// Records that the run is about to be requested, if the claim still holds.
    pub async fn note_asking(&self) -> Result<()> {
        let mut step = self.step_as_it_stands().await?;
        self.run(&mut step)?.asked_at = Time::now();
        step.commit().await
    }

    /// Gives up the claim. The turn is taken up again at `due`.
    pub fn release(&self, step: &mut Step, due: Time) -> Result<()> {
        let turn = self.turn(step)?;
        (turn.due, turn.owner) = (due, None);
        Ok(())
    }

    /// Ends the turn.
    pub fn remove(&self, step: &mut Step) -> Result<Turn> {
        step.conversation.turns.extract_if(.., |turn| turn.key == self.key).next().ok_or(StoreError::ClaimLost)
    }
}

/// Repeats a step while the database is away, so that what a run produced is not paid for twice.
/// A commit that failed may have been stored all the same, so the step must be safe to take again after it.
pub async fn persist<T, F: Future<Output = Result<T>>>(step: impl FnMut() -> F) -> Result<T> {
    step.retry(doubling(Duration::from_millis(100), Duration::from_secs(5)).with_max_times(60))
        .when(|error| matches!(error, StoreError::Database(_)))
        .notify(|error, _| tracing::warn!(%error, "a step could not be stored; trying again"))
        .await
}
