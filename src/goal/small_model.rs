//! Synthesis for the starter model, which cannot write JSON and garbles constraints that it puts in its own words.
//!
//! So it is asked in pieces, and may only answer with sentences that the user wrote.

use super::{Material, Speaker, ask, request, single_spaced};
use crate::{
    chat::{Meter, Plan, clip},
    model::{ModelError, Profile, Request},
};

const SYSTEM: &str = "You answer by copying one sentence from the user's messages.";
const MAX_SENTENCES: usize = 12;
const CONSTRAINTS: usize = 3;

pub async fn synthesize(model: &Profile, meter: &Meter, material: &Material) -> Result<Option<Plan>, ModelError> {
    let mut sentences = sentences(material);
    let messages = sentences.join("\n");
    let pick = async |question: &str, choices: Vec<String>| {
        let request = Request { choices, ..request(SYSTEM, format!("Messages:\n{messages}\n\n{question}")) };
        ask(model, meter, &request).await.map(|choice| choice.trim().to_owned())
    };
    if sentences.is_empty() {
        return Ok(None);
    }
    let order = sentences.clone();
    let task = pick("Which sentence asks for something to be done?", sentences.clone()).await?;
    let mut chosen = vec![task];
    while chosen.len() <= CONSTRAINTS {
        sentences.retain(|sentence| !chosen.contains(sentence));
        if sentences.is_empty() {
            break;
        }
        chosen.push(pick("Which sentence states a limit, a rule or a need?", sentences.clone()).await?);
    }
    let kept = order.iter().filter(|sentence| chosen.contains(sentence)).chain(&material.guidance);
    let objective = single_spaced(&kept.map(String::as_str).collect::<Vec<_>>().join(" "));
    Ok((!objective.is_empty()).then(|| Plan::of(&objective)))
}

/// The newest sentences that people wrote, each with its end mark.
fn sentences(material: &Material) -> Vec<String> {
    let mut sentences = Vec::new();
    for line in material.lines.iter().filter(|line| line.speaker != Speaker::Assistant) {
        let text = line.text.replace(". ", ".\n").replace("? ", "?\n").replace("! ", "!\n");
        for sentence in
            text.split_inclusive(['\n', '。', '？', '！']).map(str::trim).filter(|sentence| !sentence.is_empty())
        {
            let mark = if sentence.ends_with(char::is_alphanumeric) { "." } else { "" };
            let sentence = format!("{}{mark}", clip(sentence, 240));
            sentences.retain(|earlier| *earlier != sentence);
            sentences.push(sentence);
        }
    }
    sentences.split_off(sentences.len().saturating_sub(MAX_SENTENCES))
}
