local floor = math.floor

-- An array of n empty slots: table.new on LuaJIT, a fill on Lua 5.4.
local new_array = jit and require("table.new") or function(n)
  local t = {}
  for i = 1, n do t[i] = false end
  return t
end

local function cards(case)
  local coin, deck = case.coin, case.cards
  local n = #deck
  local hand = floor(n / 3)
  local seen = new_array(n, 0) -- 1: in the opening hand, 2: drawn
  local free, one, two = 0, 0, 0 -- complete pairs, by their cost in coins
  for i = 1, hand do
    local card = deck[i]
    seen[card] = 1
    if seen[n + 1 - card] then free = free + 1 end
  end
  local rounds = 1
  for i = hand + 1, n, 2 do
    -- Written out twice: LuaJIT traces a two-step inner loop badly.
    local card = deck[i]
    local partner = seen[n + 1 - card]
    seen[card] = 2
    if partner == 1 then one = one + 1 elseif partner == 2 then two = two + 1 end
    card = deck[i + 1]
    partner = seen[n + 1 - card]
    seen[card] = 2
    if partner == 1 then one = one + 1 elseif partner == 2 then two = two + 1 end

    if free > 0 then free = free - 1
    elseif one > 0 and coin >= 1 then one, coin = one - 1, coin - 1
    elseif two > 0 and coin >= 2 then two, coin = two - 1, coin - 2
    else break end
    rounds = rounds + 1
  end
  return rounds
end

return { solve = cards }
