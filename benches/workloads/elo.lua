local floor = math.floor

local function current(ratings, seasons, team, season)
  local rating, last = ratings[team] or 1505, seasons[team] or season
  seasons[team] = season
  return last == season and rating or rating + (1505 - rating) / 3
end

local function elo(case)
  local games, ratings, seasons, before = case.games, {}, {}, {}
  for i = 1, #games do
    local game = games[i]
    local home, away = current(ratings, seasons, game.home, game.season), current(ratings, seasons, game.away, game.season)
    before[i] = { floor(home * 1000 + 0.5) / 1000, floor(away * 1000 + 0.5) / 1000 }
    local edge, margin = home - away + 65, game.home_score - game.away_score
    local sign = margin > 0 and 1 or margin < 0 and -1 or 0
    local expected = 1 / (1 + 10 ^ (-edge / 400))
    local damping = margin == 0 and 1 or 2.2 + 0.001 * edge * sign
    local points = 20 * math.log(math.max(margin * sign, 1) + 1) * 2.2 / damping * ((sign + 1) / 2 - expected)
    ratings[game.home], ratings[game.away] = home + points, away - points
  end
  return floor(before[#before][1] + 2 * before[#before][2])
end

return { solve = elo }
