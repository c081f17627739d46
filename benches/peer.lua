-- Usage: (luajit | lua5.4) peer.lua WORKLOAD FILE SECONDS. It prints what `engine.rs` does.
local name, path, seconds = arg[1], arg[2], tonumber(arg[3])
local workload = dofile(arg[0]:gsub("peer%.lua$", "") .. "workloads/" .. name .. ".lua")
local prepare, solve = workload.prepare or function(it) return it end, workload.solve

local cases, results = {}, {}
for line in io.lines(path) do
  cases[#cases + 1], results[#results + 1] = prepare(load("return " .. line)()), 0
end
collectgarbage()

local best, passes, spent = math.huge, 0, 0
while passes < 3 or spent < seconds do
  local start = os.clock() -- CPU time: stock Lua has no finer wall clock
  for i = 1, #cases do results[i] = solve(cases[i]) end
  local took = os.clock() - start
  best, passes, spent = math.min(best, took), passes + 1, spent + took
end

local checksum, total = 0, 0
for _, result in ipairs(results) do
  checksum, total = (checksum * 31 + result) % 1000000007, total + result
end
print(("%.1f %d %d"):format(best * 1e9 / #cases, checksum, total))
