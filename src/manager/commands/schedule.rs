//! `/schedule`, `/schedules`, their buttons, and repeating a goal.

use super::Commands;
use crate::{
    access,
    audit::Record,
    chat::*,
    i18n::t,
    manager::{
        exchange::{DONE, Then, button},
        schedules::Schedules,
    },
    store::Result,
};

const MAX_BUTTONS: usize = 20;
/// How far back a goal's Repeat button works.
const RECENT_GOALS: i64 = 50;

impl Commands<'_> {
    pub(super) async fn schedule(&mut self, argument: &str, message: &Message) -> Result<Then> {
        if argument.is_empty() {
            return Ok(self.exchange.whisper(t!(self.lang(), "schedule-usage")));
        }
        let (word, number, rest) = read_operation(argument);
        let is_operation =
            matches!(&*word, "list" | "列表") || !word.is_empty() && number.is_some() && read_action(&word).is_some();
        // Nobody remembers which of the two commands has the s.
        if is_operation && rest.is_empty() && self.may_use(Verb::Schedules) {
            return self.schedules(argument, message.clone()).await;
        }
        if !message.attachments.is_empty() {
            return Ok(self.exchange.refuse(t!(self.lang(), "schedule-no-files")));
        }
        match read_schedule(argument, &self.exchange.zone(), Time::now()) {
            Ok(ScheduleRequest::New(order)) => self.add_schedule(*order).await,
            Ok(ScheduleRequest::ThisGoal(timing)) => match self.conversation().goal().cloned() {
                Some(goal) => self.schedule_goal(goal, timing).await,
                None => Ok(self.exchange.refuse(t!(self.lang(), "goal-none"))),
            },
            Err(refusal) => Ok(self.refuse_schedule(refusal)),
        }
    }

    /// Without a cadence, it offers them. The goal is repeated at the time of day at which it was set.
    pub(super) async fn repeat_goal(&mut self, id: &str, cadence: Option<Cadence>) -> Result<Then> {
        let (lang, zone, goals) = (self.lang(), self.exchange.zone(), self.exchange.step.goals(RECENT_GOALS).await?);
        let Some((_, goal)) = goals.into_iter().find(|(_, goal)| goal.id == id) else {
            return Ok(self.exchange.refuse(t!(lang, "goal-stale")));
        };
        if let Some(cadence) = cadence {
            let timing = Timing::like(goal.created_at, &zone, cadence);
            return self.schedule_goal(goal, timing).await;
        }
        let choice = |cadence: Cadence| {
            let label = t!(lang, &format!("button-repeat-{}", <&str>::from(cadence)));
            button(label, Action::Repeat(id.to_owned(), Some(cadence)))
        };
        let text = t!(lang, "schedule-repeat", objective = clip(&goal.plan.objective, 300));
        Ok(self.exchange.offer(text, [Cadence::Daily, Cadence::Weekdays, Cadence::Weekly].map(choice).into()))
    }

    async fn schedule_goal(&mut self, goal: Goal, timing: Timing) -> Result<Then> {
        let mut order = ScheduleOrder::new(&goal.plan.objective, ScheduleKind::Goal, timing);
        let authors = goal.steered_by.iter().chain(&goal.written_by).chain([&goal.owner]);
        add_others(&mut order.steered_by, &self.actor.sender, authors);
        let mut plan = goal.plan.afresh();
        plan.checks.retain(|check| check.set_by.is_some());
        // A check runs as the shell does, and an admin set it for one goal, not for every day.
        if !plan.checks.is_empty() && !self.may(access::Action::SetCheck) {
            return Ok(self.exchange.refuse(t!(self.lang(), "schedule-checks-need-admin")));
        }
        self.add_schedule(ScheduleOrder { plan: Some(plan), budget: Some(goal.budget), ..order }).await
    }

    async fn add_schedule(&mut self, order: ScheduleOrder) -> Result<Then> {
        if !self.may(access::Action::Schedule(order.kind)) {
            return self.refuse_non_admin().await;
        }
        if order.kind != ScheduleKind::Reminder
            && let Some(finish) = crate::manager::runs::refusal(self.exchange, &self.actor, false).await?
        {
            return Ok(Then::Done(finish));
        }
        let (origin, zone, services) = (self.exchange.origin.clone(), self.exchange.zone(), self.exchange.services());
        let (id, settings) = (ScheduleId::new(short_id()), &services.settings.schedules);
        Ok(match self.exchange.step.add_schedule(id, order, (&origin, zone), false, settings).await? {
            Ok(schedule) => {
                self.exchange.audit(None, None, Record::of_schedule("made", &schedule)).await?;
                DONE
            }
            Err(refusal) => self.refuse_schedule(refusal),
        })
    }

    pub(super) fn refuse_schedule(&mut self, refusal: ScheduleRefusal) -> Then {
        self.exchange.refuse(refusal.describe(self.lang()))
    }

    pub(super) async fn schedules(&mut self, argument: &str, message: Message) -> Result<Then> {
        let (word, number, rest) = read_operation(argument);
        let (action, number) = match (&*word, number) {
            ("" | "list" | "列表", None) if rest.is_empty() => {
                return self.list_schedules().await;
            }
            ("answer" | "回答", Some(number)) if !rest.is_empty() => {
                return self.answer_run(number, Message { text: rest.to_owned(), ..message }).await;
            }
            (word, Some(number)) if rest.is_empty() => (read_action(word), number),
            _ => (None, 0),
        };
        let Some(action) = action else { return Ok(self.exchange.refuse(t!(self.lang(), "schedules-usage"))) };
        let listed = self.exchange.step.schedules().await?;
        match listed.iter().find(|schedule| schedule.number == number) {
            Some(schedule) => self.press_schedule(&schedule.id, action).await,
            None => Ok(self.refuse_schedule(ScheduleRefusal::Unknown)),
        }
    }

    async fn list_schedules(&mut self) -> Result<Then> {
        let (lang, mut schedules) = (self.lang(), self.exchange.step.schedules().await?);
        schedules.retain(|schedule| schedule.state != ScheduleState::Ended || schedule.is_running);
        if schedules.is_empty() {
            return Ok(self.exchange.whisper(t!(lang, "schedules-none")));
        }
        let is_group = self.exchange.origin.address.is_group;
        let mut lines = vec![t!(lang, "schedules")];
        lines.extend(schedules.iter().map(|schedule| match is_group {
            true => format!("{} · {}", schedule.summary(lang), schedule.owner.name),
            false => schedule.summary(lang),
        }));
        lines.push(t!(lang, "schedules-usage"));
        let buttons = schedules.iter().take(MAX_BUTTONS).map(|schedule| {
            let label = format!("{}. {}", schedule.number, clip(&schedule.label(), 24));
            button(label, Action::Schedule(schedule.id.clone(), ScheduleAction::Show))
        });
        Ok(self.exchange.offer(lines.join("\n"), buttons.collect()))
    }

    pub(super) async fn press_schedule(&mut self, id: &ScheduleId, action: ScheduleAction) -> Result<Then> {
        let (lang, here) = (self.lang(), self.conversation().id.home());
        let Some(mut schedule) = self.exchange.step.schedule(id).await?.filter(|found| found.conversation == here)
        else {
            return Ok(self.refuse_schedule(ScheduleRefusal::Unknown));
        };
        if action != ScheduleAction::Show && !self.may_direct(&schedule.owner) {
            return Ok(self.not_yours());
        }
        if let Err(refusal) = Schedules::of(self.exchange).change(&mut schedule, action).await? {
            return Ok(self.refuse_schedule(refusal));
        }
        let (number, label) = (schedule.number, schedule.label());
        Ok(match action {
            ScheduleAction::Show | ScheduleAction::Pause | ScheduleAction::Resume => self.show_schedule(&schedule),
            ScheduleAction::Run => self.exchange.whisper(t!(lang, "schedule-starting", number = number)),
            ScheduleAction::Stop => self.exchange.whisper(t!(lang, "schedule-stopping", number = number)),
            ScheduleAction::Delete => self.exchange.say(t!(lang, "schedule-deleted", number = number, label = label)),
        })
    }

    fn show_schedule(&mut self, schedule: &Schedule) -> Then {
        let switch = match schedule.state {
            ScheduleState::Proposed => Some(("button-start", ScheduleAction::Resume)),
            ScheduleState::Active => Some(("button-pause", ScheduleAction::Pause)),
            ScheduleState::Paused => Some(("button-resume", ScheduleAction::Resume)),
            ScheduleState::Ended => None,
        };
        let run = match schedule.state {
            ScheduleState::Proposed => None,
            _ if schedule.is_running => Some(("button-stop", ScheduleAction::Stop)),
            _ => Some(("button-run", ScheduleAction::Run)),
        };
        let (lang, choices) =
            (self.lang(), switch.into_iter().chain(run).chain([("button-delete", ScheduleAction::Delete)]));
        let buttons = choices.map(|(key, action)| schedule.button(lang, key, action)).collect();
        self.exchange.offer(schedule.describe(lang, Time::now()), buttons)
    }
}

/// Its first word, the number after that, and the rest.
fn read_operation(argument: &str) -> (String, Option<i64>, &str) {
    let (word, rest) = word_before_number(argument);
    let (number, after) = first_word(rest);
    match fold(number).trim_start_matches('#').parse() {
        Ok(number) => (fold(word), Some(number), after),
        Err(_) => (fold(word), None, rest),
    }
}

fn read_action(word: &str) -> Option<ScheduleAction> {
    Some(match word {
        "" | "show" | "查看" => ScheduleAction::Show,
        "pause" | "暂停" => ScheduleAction::Pause,
        "resume" | "start" | "继续" | "恢复" | "开始" => ScheduleAction::Resume,
        "run" | "运行" | "执行" => ScheduleAction::Run,
        "stop" | "停止" => ScheduleAction::Stop,
        "delete" | "remove" | "cancel" | "删除" | "取消" => ScheduleAction::Delete,
        _ => return None,
    })
}
