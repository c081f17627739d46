"use strict";

function dart(game) {
  let total = 0, previous = 0, current = 0, number = 0;
  for (let i = 0; i < game.length; i++) {
    const c = game.charCodeAt(i);
    if (c >= 68) { // a ring closes the number
      total += previous;
      previous = current;
      if (c === 83) current = number; // S
      else if (c === 68) current = number * number; // D
      else current = number * number * number;
      number = 0;
    } else if (c >= 48) {
      number = number * 10 + c - 48;
    } else if (c === 42) { // *
      previous *= 2;
      current *= 2;
    } else {
      current = 0 - current; // unary minus would give -0, a double
    }
  }
  return total + previous + current;
}

exports.solve = dart;
