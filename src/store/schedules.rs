//! Schedules as rows. A step locks one after its conversation, so the chat and the schedule's run can both change it.

use super::{Origin, Result, Step, Store, Unreadable, Wake, encode};
use crate::{chat::*, config::ScheduleSettings, i18n::t};

macro_rules! select {
    ($rest:literal) => {
        concat!("SELECT due, advanced_at, body FROM schedules ", $rest)
    };
}

/// Its time and id, and then a [`Row`].
type ListedRow = (i64, String, Option<i64>, Option<i64>, String);
type Row = (Option<i64>, Option<i64>, String);

fn read((due, advanced_at, body): &Row) -> serde_json::Result<Schedule> {
    Ok(Schedule { due: due.map(Time), advanced_at: advanced_at.map(Time), ..serde_json::from_str(body)? })
}

/// One that cannot be read is reported when it is due.
fn read_all(rows: &[Row]) -> Vec<Schedule> {
    rows.iter().filter_map(|row| read(row).ok()).collect()
}

/// An empty text fits all.
pub struct ScheduleFilter<'a> {
    pub conversation: &'a str,
    pub owner: &'a str,
    pub state: Option<ScheduleState>,
    pub kind: Option<ScheduleKind>,
}

impl Store {
    pub async fn schedule(&self, id: &ScheduleId) -> Result<Option<Schedule>> {
        let query = sqlx::query_as(select!("WHERE id = $1")).bind(&**id);
        let row: Option<Row> = query.fetch_optional(self.reader()).await?;
        Ok(row.as_ref().map(read).transpose()?)
    }

    /// The `size` that were made last before a time and an id, newest first; and where to go on, if more follow.
    pub async fn schedules_before(
        &self,
        filter: ScheduleFilter<'_>,
        before: (Time, String),
        size: u16,
    ) -> Result<(Vec<Schedule>, Option<(Time, String)>)> {
        let query = sqlx::query_as(
            "SELECT created_at, id, due, advanced_at, body FROM schedules
             WHERE (created_at, id) < ($1, $2) AND $3 IN ('', conversation) AND $4 IN ('', owner)
               AND $5 IN ('', state) AND $6 IN ('', kind)
             ORDER BY created_at DESC, id DESC LIMIT $7",
        );
        let query = query.bind(before.0.0).bind(before.1).bind(filter.conversation).bind(filter.owner);
        let query = query.bind(filter.state.map_or("", <&str>::from)).bind(filter.kind.map_or("", <&str>::from));
        let mut rows: Vec<ListedRow> = query.bind(i64::from(size) + 1).fetch_all(self.reader()).await?;
        let has_more = rows.len() > usize::from(size);
        rows.truncate(usize::from(size));
        let next = rows.last().filter(|_| has_more).map(|(at, id, ..)| (Time(*at), id.clone()));
        let rows: Vec<Row> = rows.into_iter().map(|(_, _, due, advanced_at, body)| (due, advanced_at, body)).collect();
        Ok((read_all(&rows), next))
    }

    /// The first `limit` by their due time, whether or not it has come, after those that were advanced later than
    /// `set_back`. The latter count as due.
    pub async fn next_schedules(
        &self,
        only_sessions: bool,
        set_back: Time,
        limit: i64,
    ) -> Result<Vec<(ScheduleId, ConversationId, Time)>> {
        let query = sqlx::query_as(
            "SELECT * FROM (SELECT id, conversation, CAST(0 AS BIGINT) FROM schedules
                            WHERE advanced_at > $2 AND SUBSTR(conversation, 1, LENGTH($1)) = $1
                            ORDER BY advanced_at LIMIT $3) AS ahead
             UNION ALL
             SELECT * FROM (SELECT id, conversation, due FROM schedules
                            WHERE due IS NOT NULL AND SUBSTR(conversation, 1, LENGTH($1)) = $1
                            ORDER BY due LIMIT $3) AS soonest",
        );
        let prefix = if only_sessions { format!("{API_CHANNEL}:") } else { String::new() };
        let rows: Vec<(String, String, i64)> =
            query.bind(prefix).bind(set_back.0).bind(limit).fetch_all(self.reader()).await?;
        Ok(rows
            .into_iter()
            .map(|(id, chat, due)| (ScheduleId::new(id), ConversationId::new(chat), Time(due)))
            .collect())
    }
}

impl Step {
    /// Locks it until the step ends. One that cannot be read is set aside.
    pub async fn schedule(&mut self, id: &ScheduleId) -> Result<Option<Schedule>> {
        let lock = sqlx::query_as("UPDATE schedules SET kind = kind WHERE id = $1 RETURNING due, advanced_at, body");
        let mut rows: Vec<Row> = lock.bind(&**id).fetch_all(self.connection().await?).await?;
        let Some(row) = rows.pop() else { return Ok(None) };
        match read(&row) {
            Ok(schedule) => Ok(Some(schedule)),
            Err(error) => {
                self.stored.unreadable.push(Unreadable::new("schedule", row.2, &error));
                self.delete_schedule(id).await.map(|()| None)
            }
        }
    }

    /// This chat's, by number. They are not locked.
    pub async fn schedules(&mut self) -> Result<Vec<Schedule>> {
        let query = sqlx::query_as(select!("WHERE conversation = $1")).bind(self.conversation.id.home().to_string());
        let rows: Vec<Row> = query.fetch_all(self.connection().await?).await?;
        let mut schedules = read_all(&rows);
        schedules.sort_by_key(|schedule| schedule.number);
        Ok(schedules)
    }

    /// The only way to make one, so that none is saved without its chat being shown it.
    pub async fn add_schedule(
        &mut self,
        id: ScheduleId,
        order: ScheduleOrder,
        (origin, zone): (&Origin, Zone),
        is_proposed: bool,
        settings: &ScheduleSettings,
    ) -> Result<Result<Schedule, ScheduleRefusal>> {
        let (now, others) = (Time::now(), self.schedules().await?);
        let query = sqlx::query_scalar("SELECT COUNT(*) FROM schedules WHERE owner = $1 AND state <> 'ended'");
        let owned: i64 = query.bind(&*origin.sender.id).fetch_one(self.connection().await?).await?;
        let conversation = &mut self.conversation;
        let same = others.iter().find(|other| {
            other.state == ScheduleState::Active && other.owner.id == origin.sender.id && other.order.is_like(&order)
        });
        let refusal = match same {
            _ if conversation.is_stateless() || conversation.id.schedule().is_some() => Some(ScheduleRefusal::Nowhere),
            _ if order.task.is_empty() => Some(ScheduleRefusal::NoTask),
            _ if order.task.chars().count() > MAX_OBJECTIVE_CHARS => Some(ScheduleRefusal::TooLong),
            Some(same) => Some(ScheduleRefusal::Duplicate(same.number)),
            None if owned as usize >= settings.per_person => Some(ScheduleRefusal::TooMany(settings.per_person)),
            None => order.timing.check(&zone, now, settings.least_interval()).err(),
        };
        if let Some(refusal) = refusal {
            return Ok(Err(refusal));
        }
        conversation.schedules_made += 1;
        let workplace = Workplace {
            gateway: conversation.gateway(),
            model: conversation.preferences.model.clone(),
            agent: conversation.preferences.agent.clone(),
            project: conversation.project().map(|project| project.name.clone()),
        };
        let mut schedule = Schedule {
            id,
            conversation: conversation.id.clone(),
            number: conversation.schedules_made,
            order,
            owner: origin.sender.clone(),
            lang: origin.lang,
            zone,
            workplace,
            state: ScheduleState::Proposed,
            due: None,
            advanced_at: None,
            is_running: false,
            last_run: None,
            last_error: None,
            failures: 0,
            created_at: now,
        };
        if !is_proposed {
            schedule.activate(now);
        }
        self.save_schedule(&schedule).await?;
        self.send(&origin.request, confirmation(&schedule, origin, now));
        Ok(Ok(schedule))
    }

    pub async fn save_schedule(&mut self, schedule: &Schedule) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO schedules
               (id, conversation, owner, kind, state, is_running, created_at, due, advanced_at, idle_since, body)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
             ON CONFLICT (id) DO UPDATE
             SET state = $5, is_running = $6, due = $8, advanced_at = $9, idle_since = $10, body = $11",
        );
        let is_idle = matches!(schedule.state, ScheduleState::Proposed | ScheduleState::Ended) && !schedule.is_running;
        let query = query.bind(&*schedule.id).bind(&*schedule.conversation).bind(&*schedule.owner.id);
        let query = query.bind(<&str>::from(schedule.order.kind)).bind(<&str>::from(schedule.state));
        let query = query.bind(i64::from(schedule.is_running)).bind(schedule.created_at.0);
        let query = query.bind(schedule.due.map(|due| due.0)).bind(schedule.advanced_at.map(|at| at.0));
        let query = query.bind(is_idle.then(|| Time::now().0)).bind(encode(schedule)?);
        query.execute(self.connection().await?).await?;
        self.wake(Wake::Schedules);
        Ok(())
    }

    pub async fn delete_schedule(&mut self, id: &ScheduleId) -> Result<()> {
        sqlx::query("DELETE FROM schedules WHERE id = $1").bind(&**id).execute(self.connection().await?).await?;
        Ok(())
    }

    /// Those that cannot be read too.
    pub async fn delete_schedules(&mut self) -> Result<()> {
        let query = sqlx::query("DELETE FROM schedules WHERE conversation = $1").bind(self.conversation.id.to_string());
        query.execute(self.connection().await?).await?;
        Ok(())
    }
}

fn confirmation(schedule: &Schedule, origin: &Origin, now: Time) -> Outbound {
    let (lang, is_proposed) = (origin.lang, schedule.state == ScheduleState::Proposed);
    let heading =
        if is_proposed { t!(lang, "schedule-proposed", number = schedule.number) } else { t!(lang, "schedule-saved") };
    let start = is_proposed.then(|| schedule.button(lang, "button-start", ScheduleAction::Resume));
    let text = format!("{heading}\n{}", schedule.describe(lang, now));
    Outbound {
        buttons: start.into_iter().chain([schedule.button(lang, "button-cancel", ScheduleAction::Delete)]).collect(),
        reply_to: origin.reply_to(),
        asker: Some(origin.sender.id.clone()),
        ..Outbound::plain(origin.address.clone(), lang, text)
    }
}
