//! Which stars and underscores are emphasis. CommonMark pairs nearly any two, such as those of `6*7*8`.
//!
//! In doubt they are text: a stray star is easily read past, and a lost one changes the meaning.

use super::shield::unshield_char;
use std::ops::Range;

/// How many open marks back a closing one looks for its own. It bounds the work.
const DEEPEST: usize = 8;

/// One or more of the same mark, outside code.
pub struct Run<'a> {
    pub mark: char,
    pub start: usize,
    pub length: usize,
    /// A space at the start of a line.
    pub before: char,
    /// What follows on its line.
    pub rest: &'a str,
    /// The numbers of the paragraph and the word that it stands in.
    pub paragraph: usize,
    pub word: usize,
}

/// Where the runs are that the parser must not see. One that stands alone is a bullet, a rule, or text to it too.
pub fn unpaired(runs: &[Run<'_>]) -> Vec<Range<usize>> {
    let mut is_paired = vec![false; runs.len()];
    // Each open run's index, and how many of its marks are still open.
    let mut open: Vec<(usize, usize)> = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        if open.last().is_some_and(|(last, _)| runs[*last].paragraph != run.paragraph) {
            open.clear();
        }
        let mut left = run.length;
        while left > 0 {
            let fits = |&(opener, still_open): &(usize, usize)| {
                let opener = &runs[opener];
                // Three marks are bold and italics at once, which may begin or end apart.
                (still_open == left || opener.length > 2 || run.length > 2) && run.closes(opener)
            };
            let Some(depth) = open.iter().rev().take(DEEPEST).position(fits) else { break };
            let at = open.len() - 1 - depth;
            let (opener, still_open) = open[at];
            let closed = still_open.min(left);
            open.truncate(at);
            open.extend((closed < still_open).then_some((opener, still_open - closed)));
            (is_paired[opener], is_paired[index]) = (true, true);
            left -= closed;
        }
        if left > 0 && run.opens() {
            open.push((index, left));
        }
    }
    let stray = runs.iter().zip(is_paired).filter(|(run, is_paired)| !is_paired && !run.stands_alone());
    stray.map(|(run, _)| run.start..run.start + run.length).collect()
}

impl Run<'_> {
    fn after(&self) -> char {
        self.rest.chars().next().map_or(' ', unshield_char)
    }

    fn stands_alone(&self) -> bool {
        self.before.is_whitespace() && self.after().is_whitespace()
    }

    fn is_double_star(&self) -> bool {
        self.mark == '*' && self.length > 1
    }

    fn follows_operand(&self) -> bool {
        self.before.is_ascii_alphanumeric() || ")]}".contains(self.before)
    }

    fn opens(&self) -> bool {
        let (before, after) = (self.before, self.after());
        // `COUNT(*)`, `"*"`
        if after.is_whitespace() || ")]},;".contains(after) || before == after && before.is_ascii() {
            return false;
        }
        if self.is_double_star() {
            let is_power = self.follows_operand() && after.is_ascii();
            // `**/help**` is bold, and `**/target/**` is not.
            let begins_glob = after == '/' && self.rest.split('*').next().is_some_and(|path| path.ends_with('/'));
            let is_in_glob = "/\\".contains(before) && !after.is_alphanumeric();
            return !(is_power || begins_glob || is_in_glob);
        }
        let begins_word = if before.is_ascii() {
            before.is_whitespace() || "([{\"'>|~:;,*".contains(before)
        } else {
            !before.is_alphanumeric() && before != '）'
        };
        begins_word && !"./\\_-?=+:".contains(after)
    }

    fn closes(&self, opener: &Self) -> bool {
        let (before, after) = (self.before, self.after());
        if self.mark != opener.mark || before.is_whitespace() || "([{".contains(before) {
            return false;
        }
        if self.is_double_star() {
            let is_glob = before == '/' && after == '/';
            // `**A**pple` is emphasis, but for `2**8` and `**kwargs or x**y`.
            let is_number = before.is_ascii_digit() && after.is_ascii_digit();
            let is_power =
                self.follows_operand() && after.is_ascii_alphanumeric() && (is_number || self.word != opener.word);
            return !is_glob && !is_power;
        }
        let word_goes_on = |text: &str| text.starts_with(|c: char| c.is_ascii_alphanumeric());
        let is_inside_word = word_goes_on(self.rest.strip_prefix('.').unwrap_or(self.rest)) || after == '(';
        let is_before_glob = after == '*' && !self.rest.starts_with("**");
        let is_quoted = before == after && before.is_ascii_punctuation();
        !(is_inside_word || is_before_glob || is_quoted || "/\\_-=".contains(before))
    }
}
