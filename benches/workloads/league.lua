local function credit(teams, team, scored, conceded)
  local standing = teams[team]
  if not standing then
    standing = { team = team, points = 0, scored = 0, conceded = 0 }
    teams[team] = standing
  end
  standing.points = standing.points + (scored > conceded and 3 or scored == conceded and 1 or 0)
  standing.scored, standing.conceded = standing.scored + scored, standing.conceded + conceded
end

local function is_ahead(a, b)
  if a.points ~= b.points then return a.points > b.points end
  if a.scored - a.conceded ~= b.scored - b.conceded then return a.scored - a.conceded > b.scored - b.conceded end
  if a.scored ~= b.scored then return a.scored > b.scored end
  return a.team < b.team
end

local function league(games)
  local teams, rows, total = {}, {}, 0
  for i = 1, #games do
    local game = games[i]
    credit(teams, game.home, game.home_goals, game.away_goals)
    credit(teams, game.away, game.away_goals, game.home_goals)
  end
  for _, standing in pairs(teams) do rows[#rows + 1] = standing end
  table.sort(rows, is_ahead)
  for place, s in ipairs(rows) do total = total + place * (s.points + s.scored - s.conceded) end
  return total
end

return { solve = league }
