"use strict";

function league(games) {
  const teams = new Map();
  const credit = (team, scored, conceded) => {
    let standing = teams.get(team);
    if (standing === undefined) teams.set(team, (standing = { team, points: 0, scored: 0, conceded: 0 }));
    standing.points += scored > conceded ? 3 : scored === conceded ? 1 : 0;
    standing.scored += scored;
    standing.conceded += conceded;
  };
  for (const game of games) {
    credit(game.home, game.home_goals, game.away_goals);
    credit(game.away, game.away_goals, game.home_goals);
  }
  const difference = (s) => s.scored - s.conceded;
  const table = [...teams.values()].sort((a, b) =>
    b.points - a.points || difference(b) - difference(a) || b.scored - a.scored || (a.team < b.team ? -1 : 1));
  return table.reduce((total, s, i) => total + (i + 1) * (s.points + difference(s)), 0);
}

exports.solve = league;
