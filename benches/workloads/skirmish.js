"use strict";

const distance = (a, b) => Math.abs(a.x - b.x) + Math.abs(a.y - b.y);

exports.solve = ({ units, turns }) => {
  for (const unit of units) unit.hp = unit.max_hp;
  for (let turn = 0; turn < turns; turn++) {
    for (const unit of units) {
      if (unit.hp <= 0) continue;
      let best = null;
      for (const target of units) {
        if (target.team === unit.team || target.hp <= 0 || distance(unit, target) > unit.reach) continue;
        if (best === null || target.hp < best.hp) best = target;
      }
      if (best !== null) best.hp = Math.max(0, best.hp - unit.attack);
    }
  }
  return units.reduce((total, unit) => total + unit.hp, 0);
};
