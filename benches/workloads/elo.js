"use strict";

function elo({ games }) {
  const ratings = new Map(), seasons = new Map(), before = [];
  const current = (team, season) => {
    const rating = ratings.get(team) ?? 1505, last = seasons.get(team) ?? season;
    seasons.set(team, season);
    return last === season ? rating : rating + (1505 - rating) / 3;
  };
  for (const game of games) {
    const home = current(game.home, game.season), away = current(game.away, game.season);
    before.push([Math.round(home * 1000) / 1000, Math.round(away * 1000) / 1000]);
    const edge = home - away + 65, margin = game.home_score - game.away_score, sign = Math.sign(margin);
    const expected = 1 / (1 + 10 ** (-edge / 400));
    const damping = margin === 0 ? 1 : 2.2 + 0.001 * edge * sign;
    const points = 20 * Math.log(Math.max(Math.abs(margin), 1) + 1) * 2.2 / damping * ((sign + 1) / 2 - expected);
    ratings.set(game.home, home + points);
    ratings.set(game.away, away - points);
  }
  const [home, away] = before.at(-1);
  return Math.floor(home + 2 * away);
}

exports.solve = elo;
