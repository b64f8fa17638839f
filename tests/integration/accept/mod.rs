//! `goalpost accept`.

mod reports;
pub mod shipped;

use std::fs;

use crate::support::*;

/// What a run left in `reports/` of its home.
struct Reports {
    json: Value,
    results: String,
    fixes: String,
}

impl Reports {
    #[track_caller]
    fn read(home: &Home, env: &str) -> Self {
        let read = |name: &str| fs::read_to_string(home.path("reports").join(name)).expect("a report was written");
        let json = serde_json::from_str(&read(&format!("results-{env}.json"))).unwrap();
        Self { json, results: read(&format!("results-{env}.md")), fixes: read("fixes.md") }
    }

    #[track_caller]
    fn assert_all_passed(&self, plans: usize) {
        assert_eq!(self.json["status"], "passed", "{}\n{}", self.fixes, self.results);
        assert_eq!(self.json["plans"].as_array().unwrap().len(), plans);
        assert_eq!(self.json["summary"]["passed"], self.json["summary"]["total"]);
    }

    /// The statuses of the first plan's steps, by scenario.
    fn steps(&self) -> Vec<Vec<&str>> {
        let scenarios = self.json["plans"][0]["scenarios"].as_array().unwrap();
        let steps = scenarios.iter().map(|scenario| scenario["steps"].as_array().unwrap());
        steps.map(|steps| steps.iter().map(|step| step["status"].as_str().unwrap()).collect()).collect()
    }
}
