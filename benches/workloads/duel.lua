local random = math.random

local function blow(by, at, crit)
  if random(20) + by.bonus < at.armor then return 0 end
  local rolled = 0
  for _ = 1, by.dice do rolled = rolled + random(by.sides) end
  return random() < crit and 2 * rolled or rolled
end

local function solve(case)
  local hero, ogre, crit = case.hero, case.ogre, case.crit_percent / 100
  local wins, rounds = 0, 0
  for _ = 1, case.fights do
    local hero_hp, ogre_hp = hero.hp, ogre.hp
    while hero_hp > 0 do
      rounds = rounds + 1
      ogre_hp = ogre_hp - blow(hero, ogre, crit)
      if ogre_hp <= 0 then
        wins = wins + 1
        break
      end
      hero_hp = hero_hp - blow(ogre, hero, crit)
    end
  end
  return wins + rounds
end

return { solve = solve }
