"use strict";

const CRIT_FACTOR = 1.5;
const SLACK = 1e-9; // so that a whole number which a double just misses is not rounded down

function damage(by, to) {
  const raw = by.attack * (1 + by.level * 0.02) * (1 + by.crit * (CRIT_FACTOR - 1));
  const taken = raw * 100 / (100 + to.armor) * (1 - to.resistance);
  return Math.max(1, Math.floor((by.level > to.level ? taken * 1.25 : taken) + SLACK));
}

exports.solve = (units) => {
  let total = 0;
  for (const by of units) for (const to of units) total += damage(by, to);
  return total;
};
