//! Scripts and snapshots that were written for a release keep working. See tests/released.

use std::path::PathBuf;

use crate::command::{ENGINES, Folder, finish, root, start};

fn releases() -> Vec<PathBuf> {
    let entries = std::fs::read_dir(root().join("tests/released")).unwrap();
    let folders: Vec<_> = entries.map(|it| it.unwrap().path()).filter(|it| it.is_dir()).collect();
    assert!(!folders.is_empty());
    folders
}

#[test]
fn every_released_test_passes_and_leaves_its_released_trace() {
    for release in releases() {
        let snapshots = std::fs::read_dir(release.join("rules/snapshots")).unwrap();
        let snapshots = snapshots.map(|it| std::fs::read_to_string(it.unwrap().path()).unwrap());
        let traces: usize = snapshots.map(|text| text.matches("\ntest ").count()).sum();
        assert!(traces > 0);
        for engine in ENGINES {
            let words = ["test", "rules", "--json", "--engine", engine];
            let report = finish(start(&release, &words), b"").json(0);
            // A snapshot that was passed over would fail no test.
            let counts = ["passed", "unrecorded", "stale"].map(|key| report[key].as_u64());
            assert_eq!(counts, [traces as u64, 0, 0].map(Some), "{release:?} on {engine}");
        }
    }
}

#[test]
fn the_script_in_a_released_link_gives_its_released_result() {
    for release in releases() {
        let held = std::fs::read_to_string(release.join("link.json")).unwrap();
        let held: serde_json::Value = serde_json::from_str(&held).unwrap();
        let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
        let work = &held["work"];
        let folder = Folder::with(&[("linked.rules", &text(&work["source"]))]);
        let mut words = ["run", "linked.rules", "--json", "--seed"].map(String::from).to_vec();
        words.push(text(&work["seed"]));
        let inputs = work["inputs"].as_object().unwrap();
        words.extend(inputs.iter().map(|(name, value)| format!("{name}={}", text(value))));
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        assert_eq!(folder.run(&words).json(0), held["result"]);
    }
}
