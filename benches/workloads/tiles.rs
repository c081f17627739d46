//! The size is a constant, so the rows are arrays and nothing is allocated.

use std::array::from_fn;

const SIZE: usize = 4;

type Board = [[i64; SIZE]; SIZE];

fn turned(board: &Board, clockwise: bool) -> Board {
    from_fn(|r| {
        from_fn(|c| if clockwise { board[SIZE - 1 - c][r] } else { board[c][SIZE - 1 - r] })
    })
}

pub fn solve(moves: &[bool]) -> i64 {
    let (mut board, mut score) = (Board::default(), 0);
    for &clockwise in moves {
        board = turned(&board, clockwise).map(|row| {
            let (mut merged, mut count, mut open) = ([0; SIZE], 0, 0);
            for tile in row.into_iter().filter(|&tile| tile > 0) {
                if tile == open {
                    merged[count - 1] = 2 * tile;
                    (score, open) = (score + 2 * tile, 0);
                } else {
                    merged[count] = tile;
                    (count, open) = (count + 1, tile);
                }
            }
            merged
        });
        match board.iter_mut().find(|row| row[SIZE - 1] == 0) {
            Some(row) => row[SIZE - 1] = 2,
            None => board = Board::default(),
        }
    }
    score
}
