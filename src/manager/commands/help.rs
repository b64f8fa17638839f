//! `/help`: a short page, the page about goals, the whole list, or one command.

use super::Commands;
use crate::{
    chat::*,
    i18n::{Lang, t},
    manager::exchange::Then,
};

/// The groups that have one line each on the short page, in its order.
const SHARED_LINES: [Group; 6] =
    [Group::Work, Group::History, Group::Settings, Group::Data, Group::Admin, Group::Catalog];

impl Commands<'_> {
    pub(super) fn help(&mut self, topic: &str) -> Then {
        let (lang, specs) = (self.lang(), self.offered_commands());
        let words: Vec<_> = topic.trim_start_matches(['/', '／', '、']).split_whitespace().map(fold).collect();
        let topic = words.join(" ").trim_end_matches(['?', '？']).to_owned();
        if let Some(lines) = page(&specs, &topic, lang) {
            let text = self.fit_help(lines.join("\n"), topic.is_empty());
            return self.exchange.whisper(text);
        }
        let meant = nearest(&topic, specs.iter().map(|spec| spec.name).chain(["all"]));
        let topic = clip(&topic, 40);
        self.exchange.refuse(match meant {
            Some(meant) => t!(lang, "help-unknown-suggestion", topic = topic, meant = meant),
            None => t!(lang, "help-unknown", topic = topic),
        })
    }

    /// Those that this person may use, and that mean something here.
    fn offered_commands(&self) -> Vec<&'static CommandSpec> {
        let settings = self.exchange.settings();
        COMMANDS
            .iter()
            .filter(|spec| self.may_use(spec.verb) && (!spec.needs_catalog || self.has_catalog()))
            .filter(|spec| spec.verb != Verb::Gateway || !settings.gateways.is_empty())
            .filter(|spec| spec.verb != Verb::Project || !settings.projects.is_empty())
            .collect()
    }
}

/// `None` if the topic fits none of `specs`.
fn page(specs: &[&CommandSpec], topic: &str, lang: Lang) -> Option<Vec<String>> {
    let lines = |is_wanted: &dyn Fn(&CommandSpec) -> bool| {
        let lines: Vec<_> = specs.iter().filter(|spec| is_wanted(spec)).map(|spec| line(spec, lang)).collect();
        (!lines.is_empty()).then_some(lines)
    };
    match topic {
        "" => {
            let main = lines(&|spec| spec.group == Group::Main).unwrap_or_default();
            let shared = SHARED_LINES.into_iter().filter_map(|group| shared_line(specs, group, lang)).collect();
            let gap = || vec![String::new()];
            Some([vec![t!(lang, "help")], main, gap(), shared, gap(), vec![t!(lang, "help-more")]].concat())
        }
        "all" | "commands" | "全部" | "所有" | "命令" | "全部命令" | "所有命令" => {
            Some([vec![t!(lang, "help")], lines(&|_| true)?].concat())
        }
        "goal" | "goals" | "目标" => {
            Some([lines(&|spec| spec.name == "goal")?, vec![String::new(), t!(lang, "help-goal")]].concat())
        }
        _ => {
            let verb =
                if let Parsed::Command(command) = parse(&format!("/{topic}")) { Some(command.verb) } else { None };
            let is_named = |group: &Group| [Lang::En, Lang::Zh].into_iter().any(|it| fold(&label(*group, it)) == topic);
            let group = SHARED_LINES.into_iter().find(is_named);
            lines(&|spec| Some(spec.verb) == verb)
                .or_else(|| lines(&|spec| spec.sub == Some(topic) || Some(spec.group) == group))
                // Commands have no Chinese names, so a Chinese word finds those that it describes.
                .or_else(|| lines(&|spec| !topic.is_ascii() && spec.describe(Lang::Zh).contains(topic)))
        }
    }
}

fn line(spec: &CommandSpec, lang: Lang) -> String {
    let label = spec.argument_label(lang).unwrap_or_default();
    let argument = match spec.argument {
        Argument::None => String::new(),
        Argument::Optional(_) => format!(" [{label}]"),
        Argument::Required(_) => format!(" <{label}>"),
    };
    format!("/{}{argument} — {}", spec.words(), spec.describe(lang))
}

fn shared_line(specs: &[&CommandSpec], group: Group, lang: Lang) -> Option<String> {
    let names: Vec<_> = specs.iter().filter(|spec| spec.group == group).map(|it| format!("/{}", it.words())).collect();
    (!names.is_empty()).then(|| t!(lang, "help-group", group = label(group, lang), commands = names.join(" ")))
}

fn label(group: Group, lang: Lang) -> String {
    t!(lang, &format!("help-group-{}", <&str>::from(group)))
}
