-- Reads the JSON that the engine writes. A null is nil.

local ESCAPES = { n = "\n", t = "\t", r = "\r", b = "\b", f = "\f" }
local WORDS = { ["true"] = true, ["false"] = false }

local function read_string(text, at)
  local parts = {}
  while true do
    local plain, mark, after = text:match('^([^"\\]*)(.)()', at)
    parts[#parts + 1] = plain
    if mark == '"' then return table.concat(parts), after end
    local letter = text:sub(after, after)
    if letter == "u" then
      -- The engine writes only control characters so.
      parts[#parts + 1], at = string.char(tonumber(text:sub(after + 1, after + 4), 16)), after + 5
    else
      parts[#parts + 1], at = ESCAPES[letter] or letter, after + 1
    end
  end
end

-- Gives the value that starts at `at`, and where it ends.
local function read(text, at)
  local first, after = text:match("^[%s,:]*(.)()", at)
  if first == '"' then return read_string(text, after) end
  if first ~= "[" and first ~= "{" then
    local word, rest = text:match("^([%w.+-]+)()", after - 1)
    return tonumber(word) or WORDS[word], rest
  end
  local items, key = {}, 0
  while not text:match("^%s*[%]}]", after) do
    if first == "{" then key, after = read(text, after) else key = key + 1 end
    items[key], after = read(text, after)
  end
  return items, text:match("^%s*.()", after)
end

return function(text) return (read(text, 1)) end
