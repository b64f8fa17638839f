//! Files as people's programs save them, which are not part of the repository.

use std::{collections::BTreeSet, env, fs, path::Path};

use super::*;

/// Each file's text has these lines in this order, and each line has its parts, which ` … ` separates, in order.
const EXPECTED: [(&str, &[&str]); 31] = [
    ("contacts-windows-1252.csv", &["Hélène Müller;Besançon;1250,00 €"]),
    ("orders-big5.csv", &["陳雅婷 … 烏龍茶禮盒"]),
    ("minutes-shift-jis.txt", &["来週の金曜日までに見積書を送付します。"]),
    ("notice-latin-2.html", &["Biuro w Łodzi będzie zamknięte w piątek."]),
    ("roster-gbk.csv", &["王建国,财务部,8021"]),
    ("stock-utf-16.csv", &["绿茶 … 120"]),
    ("invoice-chinese-line.pdf", &["Invoice 2026-0417", "付款期限为三十天"]),
    ("contract-unigb.pdf", &["每月租金为四千五百元"]),
    ("receipt-radicals.pdf", &["三月合计人民币五百元"]),
    ("letter-standard-encoding.pdf", &["Your berth is number 41."]),
    ("leave-form.pdf", &["Name … Marta Okafor", "First day … 2026-07-13"]),
    ("statement-empty-cells.pdf", &["| Details | Debit | Credit |", "| Rent | 900.00 |  |", "| Refund |  | 250.00 |"]),
    ("prices-by-column.pdf", &["| Almonds | Spain | 14.20 |"]),
    ("newsletter-two-columns.pdf", &["The library", "every weekday.", "The swimming pool", "diving boards."]),
    ("lease-typed-cover.pdf", &["Lease of unit 12", "Page 2 is a scan"]),
    ("policy-opens-freely.pdf", &["Policy 5521 covers water damage."]),
    ("ticket-leading-line.pdf", &["Seat 14C, departs 09:35"]),
    ("payslip-locked.pdf", &["needs a password"]),
    ("shipments-chinese-dates.xlsx", &["A-17 … 2026-03-01"]),
    ("hours.xlsx", &["Ines … 37:30", "Kofi … 7:45"]),
    ("margins.xlsx", &["12.5%", "150%"]),
    ("postcodes.xlsx", &["01040"]),
    ("regions-merged.xlsx", &["North … Leeds", "North … York", "North … Hull", "Online"]),
    ("totals-no-stored-value.xlsx", &["=SUM(B2:B3)"]),
    ("salaries-locked.xlsx", &["needs a password"]),
    ("ledger.xls", &["2026-03-01 … 办公用品 … 1234.56"]),
    ("budget.ods", &["Insurance … 812.4"]),
    ("agreement.docx", &["服务期限为十二个月。", "| Repairs | 1,150 |"]),
    ("review.pptx", &["Quarter in review", "Mention the Lisbon depot", "Next steps"]),
    ("story.epub", &["The ferry left", "the island was in sight"]),
    ("papers-gbk-names.zip", &["会议纪要和下周工作安排.txt", "data/costs.csv"]),
];

#[tokio::test]
#[ignore = "needs the files in GOALPOST_SAMPLES"]
async fn samples_are_read_as_their_makers_see_them() {
    let folder = env::var("GOALPOST_SAMPLES").expect("GOALPOST_SAMPLES names the folder of samples");
    let found = fs::read_dir(&folder).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let found: BTreeSet<_> = found.filter(|name| name != "README.md").collect();
    assert_eq!(found, EXPECTED.iter().map(|(name, _)| String::from(*name)).collect::<BTreeSet<_>>());

    let (bot, mut wrong) = (Bot::start().await, Vec::new());
    for (name, expected) in EXPECTED {
        let text = text_of(&bot, name, fs::read(Path::new(&folder).join(name)).unwrap()).await;
        let mut lines = text.lines();
        let mut parts = expected.iter().map(|line| line.split(" … ").collect::<Vec<_>>());
        if !parts.all(|parts| lines.any(|line| has_in_order(line, &parts))) || text.contains("%PDF") {
            wrong.push(format!("{name} lacks {expected:?}:\n{text}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));

    let regions = read(&bot, "regions-merged.xlsx").await;
    assert!(!regions.lines().any(|line| line.contains("Online") && line.contains("North")), "{regions}");
    assert_has(&read(&bot, "totals-no-stored-value.xlsx").await, "no stored value");
    assert_has(&read(&bot, "papers-gbk-names.zip/会议纪要和下周工作安排.txt").await, "周五之前提交预算。");
    assert_has(&read(&bot, "papers-gbk-names.zip/data/costs.csv").await, "paint,120");
}
