//! The hidden message that has the agent go on.

use super::{is_chinese, set_off};
use crate::chat::{Change, Goal, Prompt};

struct Words {
    not_met: &'static str,
    wait_is_over: &'static str,
    open: &'static str,
    found: &'static str,
    failed: &'static str,
    doubted: &'static str,
    dropped: &'static str,
    objected: &'static str,
    corrections: &'static str,
    go_on: &'static str,
}

const ENGLISH: Words = Words {
    not_met: "The goal is not met yet: ",
    wait_is_over: "The wait is over. Go on with the goal: ",
    open: "Still to be shown:",
    found: "The verifier found: ",
    failed: "This check must exit 0, and you cannot change it. It failed: ",
    doubted: "A check by code found this. Put it right, or say in your answer why it is right as it is:",
    dropped: "No longer wanted: ",
    objected: "The user found this wrong: ",
    corrections: "Where the user has since asked for something else, their later words hold.",
    go_on: "Do the next piece of the work now, with your tools where it needs them, and write in the goal's language. \
        The user may see only your last answer, so make it whole. If you need something from the user, or cannot go on, say so.",
};

/// A small model goes on in the language that it was last spoken to in.
const CHINESE: Words = Words {
    not_met: "目标还没有达成：",
    wait_is_over: "等待结束，请继续完成目标：",
    open: "还需要做到：",
    found: "核查发现：",
    failed: "这条检查命令必须以 0 退出，你不能修改它。它失败了：",
    doubted: "程序核对发现以下问题。请改正，或在回答中说明为什么这样是对的：",
    dropped: "不再需要：",
    objected: "用户指出的问题：",
    corrections: "如果用户后来提出了不同的要求，以后来的为准。",
    go_on: "现在就做下一步，需要时调用工具，并用中文回答。用户可能只看到你最后一次回答，所以请写完整。如果需要用户提供什么，或者无法继续，请直说。",
};

pub fn continuation(goal: &Goal, is_after_wait: bool) -> Prompt {
    let plan = &goal.plan;
    let words = if is_chinese(&plan.objective) { CHINESE } else { ENGLISH };
    let mut lines =
        vec![format!("{}{}", if is_after_wait { words.wait_is_over } else { words.not_met }, plan.objective)];
    let open: Vec<_> =
        plan.criteria.iter().filter(|criterion| !criterion.is_met() && !criterion.awaits_person()).collect();
    lines.extend((!open.is_empty()).then(|| words.open.to_owned()));
    for criterion in open {
        lines.push(format!("- {}", criterion.text));
        lines.extend(criterion.reason.iter().map(|reason| format!("  {}{reason}", words.found)));
    }
    for check in &plan.checks {
        let failure = check.result.iter().filter(|result| !result.has_passed);
        lines.extend(failure.map(|result| format!("{}{}\n{}", words.failed, check.command, set_off(&result.output))));
    }
    let doubts = &goal.work.doubts;
    lines.extend((!doubts.is_empty()).then(|| format!("{}\n{}", words.doubted, set_off(&doubts.join("\n")))));
    lines.extend(goal.note.iter().filter(|_| !is_after_wait).map(|note| format!("{}{note}", words.found)));
    lines.extend(goal.steering.amendments.iter().filter_map(|amendment| match amendment.change {
        Change::Dropped => Some(format!("{}{}", words.dropped, amendment.text)),
        Change::Objected => Some(format!("{}{}", words.objected, amendment.text)),
        Change::Added | Change::DroppedCheck | Change::Reworded => None,
    }));
    lines.extend((!goal.steering.remarks.is_empty()).then(|| words.corrections.to_owned()));
    Prompt { hidden: true, ..Prompt::text(format!("{}\n\n{}", lines.join("\n"), words.go_on)) }
}
