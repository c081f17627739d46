local function bandage(case)
  local cast, heal, bonus, health = case.cast, case.heal, case.bonus, case.health
  local times, damages = case.times, case.damages
  local hp, streak, attack = health, 0, 1
  for second = 1, times[#times] do
    if second == times[attack] then
      hp = hp - damages[attack]
      if hp <= 0 then return -1 end
      attack, streak = attack + 1, 0
    else
      hp, streak = hp + heal, streak + 1
      if streak == cast then hp, streak = hp + bonus, 0 end
      if hp > health then hp = health end
    end
  end
  return hp
end

local function prepare(case)
  local b, times, damages = case.bandage, {}, {}
  for i, attack in ipairs(case.attacks) do times[i], damages[i] = attack.time, attack.damage end
  return { cast = b.cast, heal = b.heal, bonus = b.bonus, health = case.health, times = times, damages = damages }
end

return { prepare = prepare, solve = bandage }
