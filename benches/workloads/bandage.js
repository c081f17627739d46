"use strict";

function bandage({ cast, heal, bonus, health, times, damages }) {
  const end = times[times.length - 1];
  let hp = health, streak = 0, attack = 0;
  for (let second = 1; second <= end; second++) {
    if (second === times[attack]) {
      hp -= damages[attack++];
      if (hp <= 0) return -1;
      streak = 0;
    } else {
      hp += heal;
      if (++streak === cast) {
        hp += bonus;
        streak = 0;
      }
      if (hp > health) hp = health;
    }
  }
  return hp;
}

exports.prepare = ({ bandage: { cast, heal, bonus }, health, attacks }) => ({
  cast, heal, bonus, health, times: attacks.map((it) => it.time), damages: attacks.map((it) => it.damage),
});
exports.solve = bandage;
