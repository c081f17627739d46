// A wrong solution to rules/bandage.rules: healing goes past the maximum.
//
// houserules diff rules/bandage.rules --against-function examples/bandage_overheal.js

/** @type {(bandage: number[], health: number, attacks: number[][]) => number} */
function solution(bandage, health, attacks) {
  const [cast, heal, bonus] = bandage;
  let hp = health;
  let previous = 0;
  for (const [time, damage] of attacks) {
    const streak = time - previous - 1;
    // The mistake: hp should stop at health.
    hp += streak * heal + Math.floor(streak / cast) * bonus;
    hp -= damage;
    if (hp <= 0) return -1;
    previous = time;
  }
  return hp;
}
