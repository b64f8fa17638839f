//! How a reply's choices are shown: as buttons, or listed for a typed number to answer.

use crate::{
    channel::Capabilities,
    chat::{Action, Button, GoalAction, Outbound, ScheduleAction, clip},
    i18n::t,
};

#[derive(Default)]
pub struct Choices {
    pub buttons: Vec<Button>,
    /// Follows the reply's text.
    pub list: Option<String>,
    /// What each listed number stands for.
    pub numbered: Vec<(usize, Action)>,
}

impl Choices {
    pub fn of(message: &Outbound, capabilities: &Capabilities) -> Self {
        let Capabilities { most_buttons, label_chars, .. } = *capabilities;
        let (all, lang) = (&message.buttons, message.lang);
        let has_buttons = all.len() <= most_buttons;
        let are_whole = all.iter().all(|button| button.label.chars().count() <= label_chars);
        let labelled = |label: &str, button: &Button| Button { label: clip(label, label_chars), ..button.clone() };
        // A card that changes unnoticed must not change what a number means.
        if has_buttons && are_whole || message.is_card_in_passing() {
            let buttons = all.iter().take(most_buttons).map(|button| labelled(&button.label, button)).collect();
            return Self { buttons, ..Self::default() };
        }

        let (mut choices, mut lines) = (Self::default(), Vec::new());
        for (place, button) in (1..).zip(all) {
            let (number, label) = match own_number(button) {
                Some(number) => (number, button.label.clone()),
                None => {
                    let line = format!("{place}. {}", button.label.replace(char::is_control, " "));
                    lines.push(line.clone());
                    (place, line)
                }
            };
            choices.numbered.push((number, button.action.clone()));
            choices.buttons.extend(has_buttons.then(|| labelled(&label, button)));
        }
        lines.extend((!has_buttons).then(|| t!(lang, "delivery-no-buttons")));
        lines.push(if message.address.is_group {
            t!(lang, "delivery-mention-number")
        } else {
            t!(lang, "delivery-send-number")
        });
        Self { list: Some(lines.join("\n")), ..choices }
    }
}

/// The number under which the reply's own text lists the choice.
fn own_number(button: &Button) -> Option<usize> {
    match button.action {
        Action::Model(index) => Some(index + 1),
        Action::Thread(_)
        | Action::DropMemory(_)
        | Action::Goal(_, GoalAction::TakeUp)
        | Action::Schedule(_, ScheduleAction::Show) => button.label.split_once('.')?.0.parse().ok(),
        _ => None,
    }
}
