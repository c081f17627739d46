"use strict";

exports.solve = ({ deliveries, recipes, days }) => {
  const stock = new Map();
  const add = (item, count) => stock.set(item, (stock.get(item) ?? 0) + count);
  let total = 0;
  for (let day = 0; day < days; day++) {
    for (const { item, count } of deliveries) add(item, count);
    for (const { makes, needs } of recipes) {
      if (!needs.every(({ item, count }) => (stock.get(item) ?? 0) >= count)) continue;
      for (const { item, count } of needs) add(item, -count);
      add(makes, 1);
      total++;
    }
  }
  for (const count of stock.values()) total += count;
  return total;
};
