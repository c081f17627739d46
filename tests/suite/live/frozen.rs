//! Saves that a release wrote go on as they did there. See tests/saves.

use houserules::{Json, Rules};

use crate::engines::{ENGINES, files_under, in_repository};

#[test]
fn every_frozen_save_ends_as_it_did() {
    let saves = files_under(&in_repository("tests/saves"), "json");
    assert!(saves.len() >= 5);
    for path in saves {
        let read = |ending| std::fs::read_to_string(path.with_extension(ending)).unwrap();
        let rules = Rules::compile(&read("rules")).unwrap();
        let rest = read("rest");
        let (moves, result) = rest.trim_end().rsplit_once('\n').unwrap_or(("", rest.trim_end()));
        for &engine in ENGINES {
            let mut game = rules.runner().engine(engine).resume(&read("json")).unwrap();
            moves.lines().for_each(|it| drop(game.play(Json(it.into())).unwrap()));
            assert_eq!(game.result().unwrap(), Some(Json(result.into())), "{path:?}");
        }
    }
}
