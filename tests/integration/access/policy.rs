//! The whole policy, row by row, as docs/access.md states it.

use std::collections::HashSet;

use goalpost::internals::{COMMANDS, approvals::Site, policy::*};

const PAGE: &str = include_str!("../../../docs/access.md");

/// A person's id is their name.
const SETTINGS: &str = "
    channels.telegram = { admins = ['Ada', 'Dan'], allow = ['Bob', 'Carol'] }
    gateways.theirs.allow = ['Sam', 'telegram:Bob']
    gateways.others.allow = ['Carol', 'support:Bob']
    gateways.kept.admins_only = true
";

/// The cells of the table under `heading`, without its own head.
fn rows(heading: &str) -> Vec<Vec<&'static str>> {
    let section = PAGE.split("\n## ").find(|section| section.starts_with(heading)).expect(heading);
    let lines = section.lines().skip_while(|line| !line.starts_with('|')).take_while(|line| line.starts_with('|'));
    let rows: Vec<Vec<_>> =
        lines.skip(2).map(|line| line.trim_matches('|').split('|').map(str::trim).collect()).collect();
    assert!(!rows.is_empty(), "{heading} has no table");
    rows
}

fn place(is_group: bool) -> Place {
    Place { channel: ChannelId::new("telegram"), is_group, scopes: Some(vec!["-100".to_owned()]) }
}

fn person(name: &str) -> Sender {
    let id = UserId::new(format!("telegram:{name}"));
    Sender { id, name: name.to_owned(), handle: None, roles: Vec::new(), lang: None }
}

fn verb(quoted: &str) -> Verb {
    COMMANDS.iter().find(|spec| format!("`/{}`", spec.words()) == quoted).expect(quoted).verb
}

/// Tool calls have tables of their own. Every lower number must be in the table of actions.
const TOOL_CALL: usize = 13;

/// Exhaustive, so that a new action has to be given a number, and with that a row.
fn kind(action: &Action) -> usize {
    match action {
        Action::Talk => 0,
        Action::Command(_) => 1,
        Action::Direct { .. } => 2,
        Action::Erase => 3,
        Action::SwitchListening => 4,
        Action::ManagePeople(_) => 5,
        Action::Use(_) => 6,
        Action::Decide { .. } => 7,
        Action::Answer { .. } => 8,
        Action::SpeakForAll => 9,
        Action::SetCheck => 10,
        Action::ChooseMode => 11,
        Action::Schedule(_) => 12,
        Action::Call(..) | Action::Remember { .. } => TOOL_CALL,
    }
}

#[test]
fn each_rank_may_do_what_the_page_says() {
    let usual = Settings::parse(SETTINGS).unwrap();
    let strict = Settings::parse(&format!("{SETTINGS}access.admin_commands = ['/model', 'goal', 'schedule']")).unwrap();
    let (here, elsewhere, another) = (ChannelId::new("telegram"), ChannelId::new("support"), person("Carol").id);
    let senders = [person("Sam"), person("Bob"), person("Ada"), Sender::operator(None)];
    let (mut kinds, mut verbs) = (HashSet::new(), Vec::new());
    for row in rows("Actions") {
        let (label, expected) = (row[0], &row[1..]);
        assert_eq!(expected.len(), senders.len(), "{label}");
        let place = place(!label.contains("private chat"));
        let policy =
            Policy { settings: if label.contains("admin_commands") { &strict } else { &usual }, place: &place };
        for (sender, expected) in senders.iter().zip(expected) {
            let (own, actor) = (&sender.id, policy.identify(sender, Standing::default(), Default::default()));
            let using = |name: &str| vec![Action::Use(usual.gateways[name].audience())];
            let decide = |requester, approver| vec![Action::Decide { requester, approver }];
            let answer = |requester, is_unattended| vec![Action::Answer { requester, is_unattended }];
            let actions = match label {
                "Send a message, or have a run made" => vec![Action::Talk],
                _ if label.starts_with("`/") => label.split(", ").map(verb).map(Action::Command).collect(),
                "A command in `access.admin_commands`" => {
                    vec![Action::Command(Verb::Model), Action::Command(Verb::GoalSet)]
                }
                "Have a schedule made or run"
                | "Have one made or run while `schedule` is in `access.admin_commands`" => {
                    [ScheduleKind::Reminder, ScheduleKind::Goal].map(Action::Schedule).into()
                }
                "Stop or change their own run, goal, draft or schedule" => vec![Action::Direct { owner: own }],
                "Stop or change another member's" => vec![Action::Direct { owner: &another }],
                "Delete the data of their private chat" | "Delete the data of a group" => vec![Action::Erase],
                "Set, accept or drop a goal's check" => vec![Action::SetCheck],
                "Choose a coding agent's mode" => vec![Action::ChooseMode],
                "Switch listening on or off" => vec![Action::SwitchListening],
                "Reject a tool for everyone, or vouch for a goal" => vec![Action::SpeakForAll],
                "List, let in and revoke the people of this channel" => vec![Action::ManagePeople(&here)],
                "List, let in and revoke the people of another channel" => vec![Action::ManagePeople(&elsewhere)],
                "Use a model or gateway that has no `allow`" => vec![Action::Use(usual.gateway.audience())],
                "Use one whose `allow` names them" => using("theirs"),
                "Use one whose `allow` does not" => using("others"),
                "Use one that is `admins_only`" => using("kept"),
                "Decide on a call in their own run" => decide(own, Approver::Requester),
                "Decide on a call in another member's run" => decide(&another, Approver::Requester),
                "Decide on a call that needs an admin" => decide(own, Approver::Admin),
                "Answer a question of their own run" => [answer(own, false), answer(own, true)].concat(),
                "Answer a question of another member's run" => answer(&another, false),
                "Answer that while the goal runs unattended" => answer(&another, true),
                _ => panic!("no action is known as: {label}"),
            };
            for action in actions {
                assert_eq!(if policy.allows(&actor, action) { "yes" } else { "no" }, *expected, "{label}: {actor:?}");
                kinds.insert(kind(&action));
                if let (Action::Command(verb), true) = (action, label.starts_with("`/")) {
                    verbs.push(verb);
                }
            }
        }
    }
    assert_eq!(kinds, (0..TOOL_CALL).collect::<HashSet<_>>());
    assert!(COMMANDS.iter().all(|spec| verbs.contains(&spec.verb)), "docs/access.md lacks a command");
}

#[test]
fn each_tool_call_is_ruled_on_as_the_page_says() {
    let (settings, place) = (Settings::parse(SETTINGS).unwrap(), place(true));
    let policy = Policy { settings: &settings, place: &place };
    let actor = |name: &str| policy.identify(&person(name), Standing::default(), Default::default());
    let site = |address: &str| Site::of(&address.parse().unwrap()).unwrap();
    let (its_site, another_site) = (site("https://example.com"), site("https://example.org"));
    let on = |tool: &str, site: &Site| GrantScope::Site { tool: tool.to_owned(), site: site.clone() };
    for row in rows("Tool calls") {
        let [name, requester, steerer, grant, expected] = row[..] else { panic!("{row:?}") };
        let (is_gated, needs_admin, is_reserved) = match name {
            "open" => (false, false, false),
            "gated" => (true, false, false),
            "`shell`" => (true, true, false),
            "reserved" => (false, false, true),
            "reserved and gated" => (true, false, true),
            _ => panic!("{row:?}"),
        };
        let grants = grant.split_once(", from ").map(|(kind, parties)| {
            let (giver, holder) = parties.split_once(" to ").unwrap();
            let (scope, approves) = match kind {
                "Always approve" => (GrantScope::Tool(name.to_owned()), true),
                "Always approve of another tool" => (GrantScope::Tool("another".to_owned()), true),
                "Always allow its site" => (on(name, &its_site), true),
                "Always allow another site" => (on(name, &another_site), true),
                "Always allow its site for another tool" => (on("another", &its_site), true),
                "Always reject" => (GrantScope::Tool(name.to_owned()), false),
                "Run unattended" => (GrantScope::Goal("goal".to_owned()), true),
                _ => panic!("{row:?}"),
            };
            let holder = (holder != "everyone").then(|| person(holder).id);
            (Grant::new(&person(giver), holder, scope, approves), Some(actor(giver)))
        });
        assert_eq!(grants.is_none(), grant.is_empty(), "{row:?}");
        let rights = RunRights {
            steered_by: steerer.split_whitespace().map(actor).collect(),
            grants: grants.into_iter().collect(),
        };
        let tool = Tool { name, alias: None, site: Some(&its_site), is_gated, needs_admin, is_reserved };
        let ruling = policy.rule(&actor(requester), Action::Call(tool, &rights));
        assert_eq!(in_words(ruling), expected, "{row:?}");
    }
}

#[test]
fn each_change_to_the_memory_is_ruled_on_as_the_page_says() {
    for row in rows("Remembering") {
        let [thread, chat, circumstance, expected] = row[..] else { panic!("{row:?}") };
        let (mut more, mut grant, mut is_reserved) = ("", None, false);
        match circumstance {
            "" => {}
            "Always approve" => grant = Some((GrantScope::Tool("remember".to_owned()), true)),
            "Always reject" => grant = Some((GrantScope::Tool("remember".to_owned()), false)),
            "Run unattended" => grant = Some((GrantScope::Goal("goal".to_owned()), true)),
            "`/approve` is kept to admins" => more = "access.admin_commands = ['approve']",
            "`remember` is reserved" => is_reserved = true,
            _ => panic!("{row:?}"),
        }
        let (settings, place) = (Settings::parse(&format!("{SETTINGS}{more}")).unwrap(), place(chat == "group"));
        let policy = Policy { settings: &settings, place: &place };
        let bob = policy.identify(&person("Bob"), Standing::default(), Default::default());
        let grant = grant.map(|(scope, approves)| Grant::new(&bob.sender, None, scope, approves));
        let grants = grant.into_iter().map(|grant| (grant, Some(bob.clone()))).collect();
        let run = &RunRights { steered_by: Vec::new(), grants };
        let tool = Tool { name: "remember", alias: None, site: None, is_gated: false, needs_admin: false, is_reserved };
        let ruling = policy.rule(&bob, Action::Remember { tool, run, has_outside_text: thread == "yes" });
        assert_eq!(in_words(ruling), expected, "{row:?}");
    }
}

fn in_words(ruling: Ruling) -> &'static str {
    match ruling {
        Ruling::Allowed => "runs",
        Ruling::NeedsApproval(Approver::Requester) => "asks",
        Ruling::NeedsApproval(Approver::Admin) => "asks an admin",
        Ruling::Refused(_) => "refused",
    }
}

#[test]
fn a_rank_comes_from_the_settings_or_a_code_and_holds_on_one_channel() {
    let settings =
        "channels.telegram = { admins = ['@ada'], allow = ['staff'], groups = [-100] }\nchannels.support = {}";
    let settings = Settings::parse(settings).unwrap();
    let (ada, staff) = (
        Sender { handle: Some("ADA".to_owned()), ..person("Ada") },
        Sender { roles: vec!["staff".to_owned()], ..person("Bob") },
    );
    let (no_code, sam) = (Standing::default(), person("Sam"));
    let (paired, admin) = (Standing { is_paired: true, ..no_code }, Standing { is_admin: true, ..no_code });
    let other_group = Place { scopes: Some(vec!["-200".to_owned()]), ..place(true) };
    let other_channel = Place { channel: ChannelId::new("support"), ..place(false) };
    for (sender, standing, place, expected) in [
        (&ada, no_code, place(false), Rank::Admin),
        (&staff, no_code, place(false), Rank::User),
        (&sam, no_code, place(false), Rank::Stranger),
        (&sam, no_code, place(true), Rank::User),
        (&sam, no_code, other_group, Rank::Stranger),
        (&sam, paired, place(false), Rank::User),
        (&sam, admin, place(false), Rank::Admin),
        (&ada, admin, other_channel.clone(), Rank::Stranger),
        (&Sender::operator(None), no_code, other_channel, Rank::Operator),
    ] {
        let actor = Policy { settings: &settings, place: &place }.identify(sender, standing, Default::default());
        assert_eq!(actor.rank, expected, "{sender:?} {standing:?} {place:?}");
    }
}
