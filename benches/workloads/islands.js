"use strict";

const SEA_LEVEL = 3;
const SIDES = [{ row: -1, column: 0 }, { row: 1, column: 0 }, { row: 0, column: -1 }, { row: 0, column: 1 }];

function flood(land, row, column) {
  const waiting = [{ row, column }];
  let size = 0;
  land[row][column] = false;
  while (waiting.length > 0) {
    const cell = waiting.pop();
    size++;
    for (const side of SIDES) {
      const r = cell.row + side.row, c = cell.column + side.column;
      if (r >= 0 && r < land.length && c >= 0 && c < land[r].length && land[r][c]) {
        land[r][c] = false;
        waiting.push({ row: r, column: c });
      }
    }
  }
  return size;
}

exports.solve = (heights) => {
  const land = heights.map((row) => row.map((height) => height > SEA_LEVEL));
  let score = 0;
  for (let row = 0; row < land.length; row++) {
    for (let column = 0; column < land[row].length; column++) {
      if (!land[row][column]) continue;
      const size = flood(land, row, column);
      score += size * size;
    }
  }
  return score;
};
