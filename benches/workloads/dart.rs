pub fn solve(game: &str) -> i64 {
    let (mut total, mut previous, mut current, mut number) = (0, 0, 0, 0);
    for byte in game.bytes() {
        if byte >= b'D' {
            // A ring closes the number.
            total += previous;
            previous = current;
            current = match byte {
                b'S' => number,
                b'D' => number * number,
                _ => number * number * number,
            };
            number = 0;
        } else if byte >= b'0' {
            number = number * 10 + i64::from(byte - b'0');
        } else if byte == b'*' {
            previous *= 2;
            current *= 2;
        } else {
            current = -current;
        }
    }
    total + previous + current
}
