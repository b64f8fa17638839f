//! What was spent, achieved and failed, by day.

use super::{Result, Step, Store, decode_all, encode};
use crate::chat::{ConversationId, Failure, GatewayId, Time, UserId};
use serde::{Deserialize, Serialize};

/// Money is stored as a whole number, which both databases add up exactly.
const PARTS_OF_A_UNIT: f64 = 1e9;
/// A provider may report any count, and a sum must not overflow.
const DEAREST_STEP: f64 = 1e6;

macro_rules! sums {
    ($filter:literal) => {
        concat!(
            "SELECT day, CAST(SUM(tokens) AS BIGINT), CAST(SUM(cost) AS BIGINT), CAST(SUM(goals_set) AS BIGINT),
                    CAST(SUM(goals_met) AS BIGINT), CAST(SUM(errors) AS BIGINT)
             FROM daily_figures WHERE day >= $1 AND ",
            $filter,
            " GROUP BY day ORDER BY day"
        )
    };
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Figures {
    pub tokens: u64,
    pub cost: f64,
    pub goals_set: u64,
    pub goals_met: u64,
    pub errors: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FailedTurn {
    pub at: Time,
    pub conversation: ConversationId,
    pub gateway: GatewayId,
    pub failure: Failure,
}

impl Store {
    /// One person's or everyone's, for each day from `first_day` on that has any. A day is a UTC day.
    pub async fn daily_figures(&self, person: Option<&UserId>, first_day: i64) -> Result<Vec<(i64, Figures)>> {
        let sql = if person.is_some() { sums!("person = $2") } else { sums!("$2 = ''") };
        let query = sqlx::query_as::<_, (i64, i64, i64, i64, i64, i64)>(sql).bind(first_day);
        let rows = query.bind(person.map_or("", |id| id)).fetch_all(self.reader()).await?;
        let days = rows.into_iter().map(|(day, tokens, cost, set, met, errors)| {
            let [tokens, goals_set, goals_met, errors] = [tokens, set, met, errors].map(i64::unsigned_abs);
            (day, Figures { tokens, cost: cost as f64 / PARTS_OF_A_UNIT, goals_set, goals_met, errors })
        });
        Ok(days.collect())
    }

    /// Those of one gateway or of all, newest first.
    pub async fn failed_turns(&self, gateway: Option<&GatewayId>, limit: i64) -> Result<Vec<FailedTurn>> {
        let sql = if gateway.is_some() {
            "SELECT body FROM failed_turns WHERE gateway = $1 ORDER BY created_at DESC LIMIT $2"
        } else {
            "SELECT body FROM failed_turns WHERE $1 = '' ORDER BY created_at DESC LIMIT $2"
        };
        let query = sqlx::query_scalar(sql).bind(gateway.map_or("", |id| id)).bind(limit);
        decode_all(query.fetch_all(self.reader()).await?)
    }
}

impl Step {
    /// What this step adds to a person's figures of today.
    pub fn figures_of(&mut self, person: &UserId) -> &mut Figures {
        self.figures.entry(person.clone()).or_default()
    }

    pub fn note_failure(&mut self, person: &UserId, failure: Failure) {
        self.figures_of(person).errors += 1;
        let (conversation, gateway) = (self.conversation.id.clone(), self.conversation.gateway());
        self.failed_turns.push(FailedTurn { at: Time::now(), conversation, gateway, failure });
    }

    pub(super) fn write_figures(&mut self) -> Result<()> {
        let (id, today) = (&*self.conversation.id, Time::now().day());
        for (person, figures) in &self.figures {
            let sql =
                "INSERT INTO daily_figures (day, conversation, person, cost, tokens, goals_set, goals_met, errors)
                       VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (day, conversation, person) DO UPDATE SET
                       cost = daily_figures.cost + excluded.cost, tokens = daily_figures.tokens + excluded.tokens,
                       goals_set = daily_figures.goals_set + excluded.goals_set,
                       goals_met = daily_figures.goals_met + excluded.goals_met,
                       errors = daily_figures.errors + excluded.errors";
            let cost = (figures.cost.clamp(0.0, DEAREST_STEP) * PARTS_OF_A_UNIT).round() as i64;
            let row = self.writes.add(sql).bind(today).bind(id).bind(&**person).bind(cost);
            for count in [figures.tokens, figures.goals_set, figures.goals_met, figures.errors] {
                row.bind(i64::from(u32::try_from(count).unwrap_or(u32::MAX)));
            }
        }
        for turn in &self.failed_turns {
            let sql = "INSERT INTO failed_turns (conversation, gateway, created_at, body) VALUES (?, ?, ?, ?)";
            self.writes.add(sql).bind(id).bind(&*turn.gateway).bind(turn.at.0).bind(encode(turn)?);
        }
        Ok(())
    }
}
