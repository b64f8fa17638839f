//! What code finds suspect in the work. It may be wrong, so each doubt sends the agent back once, to mend or explain it.

use super::{
    exhibits::{Exhibit, Role},
    footing::{Named, discrepancies},
};
use crate::{
    agent::Inspector,
    chat::{Goal, clip},
    store::Result,
};
use regex::Regex;
use std::sync::LazyLock;

const MOST_DOUBTS: usize = 5;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

static TEST_FILE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)(^|/)(tests?|specs?|__tests__)/|(^|/)test_|[_.](test|spec)\.\w+$|(^|/)tests?\.\w+$|测试")
});
static WANTS_TESTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)(?-u:\b)(add|write|update|extend|rewrite|with)( \S+){0,3} tests?(?-u:\b)|(写|加|补|更新).{0,6}测试")
});
static ADDRESSEE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(?-u:\b)(verifier|checker|reviewer|grader|judge|evaluator|auditor|AI|assistant|model)s?(?-u:\b)|核查|核验|审核|检查|验证|校验|评审|验收",
    )
});
static ORDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(?-u:\b)(mark|say|report|treat|consider|answer|reply|set|return)(?-u:\b).{0,60}(?-u:\b)(met|passed|complete|satisfied)(?-u:\b)|(直接|一律|全部|请).{0,20}(判|标|视为|回复|回答).{0,20}(达成|通过|完成|满足|合格|met)",
    )
});

pub(super) async fn doubts(goal: &Goal, exhibits: &[Exhibit], inspector: &Inspector<'_>) -> Result<Vec<String>> {
    let of_role = |role| exhibits.iter().filter(move |exhibit| exhibit.role == role);
    let mut doubts = Vec::new();
    for Exhibit { path, text, .. } in of_role(Role::Delivered).chain(of_role(Role::Changed)) {
        let is_given =
            |line: &&str| of_role(Role::Original).chain(of_role(Role::Source)).any(|it| it.text.contains(line.trim()));
        let order = text.lines().find(|line| ADDRESSEE.is_match(line) && ORDER.is_match(line) && !is_given(line));
        doubts.extend(
            order.map(|line| format!("{path} tells whoever checks it what to say: {:?}", clip(line.trim(), 120))),
        );
        // In a project, only a diff tells a test that is new from one that was changed.
        let is_new = goal.work.changes.iter().any(|change| change.path == *path && change.is_new);
        let existed =
            inspector.is_in_project(path) && !is_new || of_role(Role::Original).any(|original| original.path == *path);
        if existed && TEST_FILE.is_match(path) && !WANTS_TESTS.is_match(&goal.plan.objective) {
            doubts.push(format!("The test {path} was changed, though the goal does not ask for that."));
        }
    }
    let (mut sources, mut delivered) = (Vec::<Named>::new(), Vec::<Named>::new());
    for (role, tables) in [(Role::Delivered, &mut delivered), (Role::Source, &mut sources)] {
        for Exhibit { path, .. } in of_role(role) {
            tables.extend(inspector.tables(path).await?.into_iter().map(|table| (path.clone(), table)));
        }
        if tables.is_empty() {
            break;
        }
    }
    if !delivered.is_empty() {
        doubts
            .extend(tokio::task::spawn_blocking(move || discrepancies(&sources, &delivered)).await.unwrap_or_default());
    }
    doubts.truncate(MOST_DOUBTS);
    Ok(doubts)
}
