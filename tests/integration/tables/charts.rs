use super::assert_fails;
use goalpost::internals::tables::chart::{Chart, Mark, Picture, WIDTH, draw, lay_out};
use serde_json::{Value, json};
use tiny_skia::Pixmap;

fn chart(described: Value) -> Chart {
    serde_json::from_value(described).unwrap()
}

fn simple(kind: &str, labels: Value, values: Value) -> Chart {
    chart(json!({"type": kind, "labels": labels, "series": [{"values": values}]}))
}

/// Each text with its left, top, right and bottom.
fn texts(picture: &Picture) -> Vec<(&str, [f32; 4])> {
    let mut texts = Vec::new();
    for mark in &picture.marks {
        if let Mark::Text { text, x, y, width, size } = mark {
            texts.push((text.as_str(), [*x, y - size / 2.0, x + width, y + size / 2.0]));
        }
    }
    texts
}

fn bars(picture: &Picture) -> Vec<[f32; 4]> {
    let bar = |mark: &Mark| match *mark {
        Mark::Bar { left, top, right, bottom, .. } => Some([left, top, right, bottom]),
        _ => None,
    };
    picture.marks.iter().filter_map(bar).collect()
}

#[test]
fn ticks_are_round_numbers_that_span_the_values() {
    let cases = [
        ("bar", json!([120, 95]), "0 20 40 60 80 100 120"),
        ("bar", json!([-1500, "4200"]), "-2,000 -1,000 0 1,000 2,000 3,000 4,000 5,000"),
        ("bar", json!([0, 0]), "0 0.2 0.4 0.6 0.8 1.0"),
        ("line", json!([0.1, 0.3]), "0.10 0.15 0.20 0.25 0.30"),
        ("line", json!([100, 100]), "90 95 100 105 110"),
        ("bar", json!([1e20, 4e20]), "0 1e20 2e20 3e20 4e20"),
    ];
    for (kind, values, ticks) in cases {
        let picture = lay_out(&simple(kind, json!(["a", "b"]), values)).unwrap();
        let shown: Vec<_> = texts(&picture).into_iter().map(|(text, _)| text).take_while(|text| *text != "a").collect();
        assert_eq!(shown.join(" "), ticks);
    }
}

#[test]
fn bars_are_in_proportion_and_negative_ones_hang_from_zero() {
    let picture = lay_out(&simple("bar", json!([2024, 2025, 2026]), json!([200, null, -100]))).unwrap();
    let [[_, top, _, zero], [_, also_zero, _, bottom]] = bars(&picture)[..] else { panic!("{:?}", picture.marks) };
    assert!(zero - top > 300.0 && (zero - also_zero).abs() < 0.01);
    assert!((zero - top - 2.0 * (bottom - zero)).abs() < 0.1);
}

#[test]
fn bars_with_long_labels_lie_down_and_keep_every_label() {
    let labels: Vec<_> = (1..=30).map(|place| format!("第{place}销售分公司")).collect();
    let picture = lay_out(&simple("bar", json!(labels), json!(vec![5; 30]))).unwrap();
    assert!(bars(&picture).iter().all(|[left, top, right, bottom]| right - left > bottom - top));
    assert!(labels.iter().all(|label| texts(&picture).iter().any(|(text, _)| *text == label.as_str())));
}

#[test]
fn no_text_leaves_the_picture_or_covers_another() {
    let long = "华东地区 eastern region, with a very long name ".repeat(3);
    let sizes = [(1, 1), (4, 3), (12, 1), (3, 10), (40, 1), (130, 3)];
    for (kind, (count, series)) in ["bar", "line"].into_iter().flat_map(|kind| sizes.map(|size| (kind, size))) {
        for (label, scale) in [("Q", 1.0), ("2026-03-", -0.0001), (long.as_str(), 987_654_321_012.0)] {
            let labels: Vec<_> = (0..count).map(|at| format!("{label}{at}")).collect();
            let values: Vec<_> = (0..count).map(|at| f64::from(at % 7 - 2) * scale).collect();
            let series = vec![json!({"name": label, "values": values}); series];
            let picture = lay_out(&chart(json!({"type": kind, "title": long, "labels": labels, "series": series})));
            let picture = picture.unwrap();
            let texts = texts(&picture);
            for (at, &(text, [left, top, right, bottom])) in texts.iter().enumerate() {
                let case = format!("{text:?} in a {kind} chart of {count} like {label:?}");
                assert!(left >= 0.0 && top >= 0.0 && right <= WIDTH && bottom <= picture.height, "{case}");
                for &(other, [l, t, r, b]) in &texts[..at] {
                    assert!(r <= left || right <= l || b <= top || bottom <= t, "{other:?} is under {case}");
                }
            }
        }
    }
}

#[test]
fn a_gap_breaks_a_line() {
    let picture = lay_out(&simple("line", json!([1, 2, 3, 4, 5, 6]), json!([1, 2, 3, null, 5, 6]))).unwrap();
    let length = |mark: &Mark| match mark {
        Mark::Line { points, width, .. } if *width > 2.0 => Some(points.len()),
        _ => None,
    };
    assert_eq!(picture.marks.iter().filter_map(length).collect::<Vec<_>>(), [3, 2]);
}

#[test]
fn chinese_is_drawn_with_its_own_glyphs() {
    let drawn = |label: &str| draw(&simple("bar", json!([label]), json!([1]))).unwrap();
    let (east, west) = (drawn("华东"), drawn("华西"));
    assert!(east != west);
    let pixmap = Pixmap::decode_png(&east).unwrap();
    assert_eq!(pixmap.width(), 1200);
    let middle = pixmap.pixel(650, pixmap.height() / 2).unwrap();
    assert!(middle.blue() > middle.red(), "there is no bar");
}

#[test]
fn what_cannot_be_drawn_is_named() {
    let cases = [
        (simple("bar", json!([]), json!([])), "labels, not 0"),
        (simple("bar", json!(["a", "b"]), json!([1])), "1 values for 2 labels"),
        (simple("bar", json!(["a"]), json!(["12 kg"])), "\"12 kg\" cannot be drawn"),
        (simple("line", json!(["a"]), json!(["NaN"])), "cannot be drawn"),
        (simple("line", json!(["a"]), json!([null])), "no numbers"),
        (simple("bar", json!(vec![1; 401]), json!(vec![1; 401])), "at most 400 bars"),
        (chart(json!({"type": "bar", "labels": ["a"], "series": []})), "series, not 0"),
    ];
    for (chart, cause) in cases {
        assert_fails(draw(&chart), cause);
    }
}
