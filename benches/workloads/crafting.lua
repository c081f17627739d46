local function has_all(stock, needs)
  for i = 1, #needs do
    local need = needs[i]
    if (stock[need.item] or 0) < need.count then return false end
  end
  return true
end

local function solve(case)
  local deliveries, recipes, stock, total = case.deliveries, case.recipes, {}, 0
  for _ = 1, case.days do
    for i = 1, #deliveries do
      local item = deliveries[i].item
      stock[item] = (stock[item] or 0) + deliveries[i].count
    end
    for i = 1, #recipes do
      local makes, needs = recipes[i].makes, recipes[i].needs
      if has_all(stock, needs) then
        for j = 1, #needs do
          local need = needs[j]
          stock[need.item] = stock[need.item] - need.count
        end
        stock[makes] = (stock[makes] or 0) + 1
        total = total + 1
      end
    end
  end
  for _, count in pairs(stock) do total = total + count end
  return total
end

return { solve = solve }
