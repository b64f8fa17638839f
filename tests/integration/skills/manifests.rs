//! `SKILL.md` as people write it, and what `doctor` says of the rest.

use goalpost::internals::skills::{SkillFault, SkillManifest};

use super::*;

fn read(header: &str) -> Result<SkillManifest, SkillFault> {
    SkillManifest::read(format!("---\n{header}\n---\nBody").as_bytes(), "My_Folder")
}

#[test]
fn a_description_is_read_however_it_is_written() {
    for (header, expected) in [
        ("description: Use when: a PDF is sent", "Use when: a PDF is sent"),
        ("description: >-\n  Two\n  lines\n\nlicense: MIT", "Two lines"),
        ("description: |\n  Two\n  lines", "Two lines"),
        ("description: Begins: here\n  and goes on\nlicense: MIT", "Begins: here and goes on"),
        ("description:\n  Use when: asked", "Use when: asked"),
        ("description: \"Says \\\"hi\\\": twice\"\nargument-hint: [a] [b]", "Says \"hi\": twice"),
        ("description: \"Fast\" mode for `git`", "\"Fast\" mode for `git`"),
        ("description: [beta] Does things", "[beta] Does things"),
        ("description: Posts to #general, on issue #12", "Posts to #general, on issue #12"),
        ("description: \"Posts to #general\"", "Posts to #general"),
        ("description: Does things # to be reworded", "Does things"),
        ("Name: a\nDescription: Does things", "Does things"),
        ("description：写周报", "写周报"),
        ("metadata:\n  description: Not this\ndescription: This: one", "This: one"),
    ] {
        assert_eq!(read(header).map(|skill| skill.description).as_deref(), Ok(expected), "{header}");
    }
}

#[test]
fn a_name_can_be_typed_and_comes_from_the_folder_if_need_be() {
    for (header, name, is_manual) in [
        ("", "my-folder", false),
        ("name: PDF Tools", "pdf-tools", false),
        ("name: ../2024", "2024", false),
        ("name: 周报\ndisable-model-invocation: true", "周报", true),
        ("name:\ndisable-model-invocation: \"True\"", "my-folder", true),
        ("disable-model-invocation: false", "my-folder", false),
    ] {
        let skill = read(&format!("description: Does things\n{header}")).unwrap();
        assert_eq!((skill.name.as_str(), skill.is_manual), (name, is_manual), "{header}");
    }
}

#[test]
fn marks_encodings_and_line_ends_make_no_difference() {
    let text = "---\nname: a\ndescription: 写周报\n---\n\nOne\n---\nTwo\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [format!("\u{feff}\n{text}").replace('\n', " \r\n").replace("One ", "One").into_bytes(), utf16] {
        let skill = SkillManifest::read(&content, "a").unwrap();
        assert_eq!(skill.description, "写周报");
        assert!(skill.body.starts_with("One\n---") && skill.body.ends_with("\nTwo"), "{:?}", skill.body);
    }
}

#[tokio::test]
async fn a_skill_is_found_in_a_cloned_collection_in_another_case_and_behind_a_licence() {
    let bot = Bot::start().await;
    bot.home.write("skills/collection/skills/pdf/SKILL.md", manifest("pdf", "Fills in forms", BODY));
    bot.home.write("skills/brand/Skill.md", manifest("brand", "Picks the colours", BODY));
    bot.home.write("skills/tax/SKILL.md", format!("<!--\nMIT\n-->\n{}", manifest("tax", "Works out tax", BODY)));
    bot.chat.ask("/skills", Matcher::from("/pdf").and("/brand").and("/tax")).await;
}

#[tokio::test]
async fn doctor_names_each_that_cannot_be_read_and_the_others_work() {
    let bot = with_report("").await;
    let broken = [
        ("bare", "# Only a heading", "skill-doctor-no-header"),
        ("unclosed", "---\ndescription: Does things\n", "skill-doctor-no-header"),
        ("silent", "---\nname: silent\ndescription:\n---\nBody", "skill-doctor-no-description"),
        ("cut", "---\ndescription: \"Does\n---\nBody", "skill-doctor-bad-yaml"),
        ("twin", "---\nname: report\ndescription: Another\n---\nBody", "skill-doctor-name-taken"),
    ];
    for (folder, content, _) in broken {
        bot.home.write(&format!("skills/{folder}/SKILL.md"), content);
    }
    bot.home.write("skills/huge/SKILL.md", manifest("huge", "Too much", &"x".repeat(200_000)));
    bot.home.write("skills/empty/notes.txt", "");
    bot.home.write("skills/README.md", "");

    let output = bot.home.run(&["doctor"]).await;
    let others = [("huge", "", "skill-doctor-unreadable"), ("empty", "", "skill-doctor-no-file")];
    for (folder, _, advice) in broken.into_iter().chain(others) {
        let line = output.stdout.lines().find(|line| line.contains(&format!("skills/{folder}:")));
        says(advice).assert(line.expect(folder));
    }
    assert_has(&output.stdout, "ok    skills: report\n");
    assert!(output.code == Some(1) && !output.stdout.contains("README"), "{}", output.stdout);
    assert_has(&load(&bot, "report").await, BODY);
}
