"use strict";

const roll = (sides) => 1 + Math.floor(Math.random() * sides);

function blow(by, at, crit) {
  if (roll(20) + by.bonus < at.armor) return 0;
  let rolled = 0;
  for (let i = 0; i < by.dice; i++) rolled += roll(by.sides);
  return Math.random() < crit ? 2 * rolled : rolled;
}

exports.solve = ({ hero, ogre, crit_percent, fights }) => {
  const crit = crit_percent / 100;
  let wins = 0, rounds = 0;
  for (let fight = 0; fight < fights; fight++) {
    let heroHp = hero.hp, ogreHp = ogre.hp;
    while (heroHp > 0) {
      rounds++;
      ogreHp -= blow(hero, ogre, crit);
      if (ogreHp <= 0) {
        wins++;
        break;
      }
      heroHp -= blow(ogre, hero, crit);
    }
  }
  return wins + rounds;
};
