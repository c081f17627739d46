const SEA_LEVEL: u8 = 3;
const SIDES: [(isize, isize); 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];

fn flood(land: &mut [Vec<bool>], row: usize, column: usize) -> i64 {
    let (mut waiting, mut size) = (vec![(row, column)], 0);
    land[row][column] = false;
    while let Some((row, column)) = waiting.pop() {
        size += 1;
        for (down, right) in SIDES {
            let (r, c) = (row.wrapping_add_signed(down), column.wrapping_add_signed(right));
            if let Some(cell @ true) = land.get_mut(r).and_then(|line| line.get_mut(c)) {
                *cell = false;
                waiting.push((r, c));
            }
        }
    }
    size
}

pub fn solve(heights: &[Vec<u8>]) -> i64 {
    let is_land = |row: &Vec<u8>| row.iter().map(|&height| height > SEA_LEVEL).collect();
    let mut land: Vec<Vec<bool>> = heights.iter().map(is_land).collect();
    let mut score = 0;
    for row in 0..land.len() {
        for column in 0..land[row].len() {
            if land[row][column] {
                score += flood(&mut land, row, column).pow(2);
            }
        }
    }
    score
}
