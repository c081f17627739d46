"use strict";

const SIZE = 4;

function turned(board, clockwise) {
  const rows = [];
  for (let r = 0; r < SIZE; r++) {
    const row = [];
    for (let c = 0; c < SIZE; c++) row.push(clockwise ? board[SIZE - 1 - c][r] : board[c][SIZE - 1 - r]);
    rows.push(row);
  }
  return rows;
}

exports.solve = (moves) => {
  const empty = Array.from({ length: SIZE }, () => Array.from({ length: SIZE }, () => 0));
  let board = empty, score = 0;
  for (const clockwise of moves) {
    const slid = [];
    for (const row of turned(board, clockwise)) {
      const merged = [];
      let open = 0;
      for (const tile of row) {
        if (tile === 0) continue;
        if (tile === open) {
          merged[merged.length - 1] = 2 * tile;
          score += 2 * tile;
          open = 0;
        } else {
          merged.push(tile);
          open = tile;
        }
      }
      while (merged.length < SIZE) merged.push(0);
      slid.push(merged);
    }
    const roomy = slid.find((row) => row[SIZE - 1] === 0);
    if (roomy) roomy[SIZE - 1] = 2;
    board = roomy ? slid : empty;
  }
  return score;
};
