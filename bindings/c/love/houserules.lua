-- As much of houserules.h as this game needs, through LuaJIT's FFI. A call that fails gives nil and the error.

local ffi = require("ffi")
local decode = require("json")

ffi.cdef([[
typedef struct HouserulesRules HouserulesRules;
typedef struct HouserulesGame HouserulesGame;
HouserulesRules *houserules_compile(const char *source, const char *options, char **error);
HouserulesGame *houserules_start(const HouserulesRules *, const char *input, const char *options, char **error);
HouserulesGame *houserules_resume(const HouserulesRules *, const char *save, const char *options, char **error);
char *houserules_game_view(const HouserulesGame *, const char *player, char **error);
char *houserules_game_steps(const HouserulesGame *, char **error);
char *houserules_game_save(const HouserulesGame *, char **error);
bool houserules_game_play(HouserulesGame *, const char *choice, char **error);
bool houserules_game_over(const HouserulesGame *);
void houserules_free_rules(HouserulesRules *);
void houserules_free_game(HouserulesGame *);
void houserules_free_text(char *);
]])

local C = ffi.load("houserules_c")
local failure = ffi.new("char *[1]")

local function text(pointer)
  local copy = ffi.string(pointer)
  C.houserules_free_text(pointer)
  return copy
end

local function value(pointer) return decode(text(pointer)) end
local function owned_rules(pointer) return ffi.gc(pointer, C.houserules_free_rules) end
local function owned_game(pointer) return ffi.gc(pointer, C.houserules_free_game) end

local function checked(convert, answer)
  if failure[0] ~= nil then return nil, value(failure[0]) end
  return convert(answer)
end

local Rules, Game = {}, {}

function Rules:start(seed)
  return checked(owned_game, C.houserules_start(self, nil, ('{"seed": %d}'):format(seed), failure))
end

function Rules:resume(save) return checked(owned_game, C.houserules_resume(self, save, nil, failure)) end

function Game:view() return checked(value, C.houserules_game_view(self, nil, failure)) end
function Game:steps() return checked(value, C.houserules_game_steps(self, failure)) end
function Game:save() return checked(text, C.houserules_game_save(self, failure)) end
function Game:over() return C.houserules_game_over(self) end

-- Takes the move as JSON, and gives what fired.
function Game:play(move)
  return checked(function() return self:steps() end, C.houserules_game_play(self, move, failure))
end

ffi.metatype("HouserulesRules", { __index = Rules })
ffi.metatype("HouserulesGame", { __index = Game })

return {
  compile = function(source, path)
    return checked(owned_rules, C.houserules_compile(source, ('{"path": "%s"}'):format(path), failure))
  end,
}
