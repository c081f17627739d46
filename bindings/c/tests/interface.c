// The interface, as a C programmer meets it. Run it from the repository's root. Each argument is a frozen save.

#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "houserules.h"

static char *error;

// Both take over the text.
#define IS(text, wanted) check(text, wanted, true, __LINE__)
#define HAS(text, wanted) check(text, wanted, false, __LINE__)
#define FAILS(call, wanted) (assert(!(call)), HAS(error, wanted))

static void check(char *text, const char *wanted, bool whole, int line) {
  if (!text || (whole ? strcmp(text, wanted) != 0 : !strstr(text, wanted))) {
    fprintf(stderr, "line %d: wanted %s, got %s\n", line, wanted, text ? text : error ? error : "NULL");
    exit(1);
  }
  houserules_free_text(text);
}

static void scripts_run_and_are_explained(void) {
  HouserulesRules *dart = houserules_load("rules/dart.rules", "{\"params\": {\"star_factor\": 3}}", &error);
  assert(dart && !error);
  IS(houserules_run(dart, "\"1S2D*3T\"", NULL, &error), "{\"result\":42}");
  HAS(houserules_explain(dart, "\"1D2S#10S\"", NULL, &error), "\"before\":2,\"after\":-2");
  HAS(houserules_describe(dart, &error), "\"name\":\"throws\",\"type\":\"[Throw; 3]\"");
  FAILS(houserules_run(dart, "\"11S\"", NULL, &error), "\"kind\":\"refused\"");
  houserules_free_rules(dart);

  const char *files = "{\"files\": {\"lib.rules\": \"fn twice(x: Number) = 2 * x\"}}";
  HouserulesRules *twice = houserules_compile("use \"lib.rules\"\ninput x: Number\nresult twice(x)", files, &error);
  IS(houserules_run(twice, "0.123456789012345678", NULL, &error), "{\"result\":0.246913578024691356}");
  houserules_free_rules(twice);
}

static void errors_are_values(void) {
  FAILS(houserules_compile("result nothing", NULL, &error), "\"line\":1,\"column\":8");
  FAILS(houserules_compile("use \"rules/dart.rules\"\nresult 1", NULL, &error), "not among the `files`");
  FAILS(houserules_compile(NULL, NULL, &error), "null-pointer");
  FAILS(houserules_compile("\xff", NULL, &error), "not-utf8");
  FAILS(houserules_compile("result 1", "{\"sead\": 1}", &error), "unknown-option");
  FAILS(houserules_compile("result 1", "[", &error), "bad-option");
  FAILS(houserules_run(NULL, NULL, NULL, &error), "null-pointer");
  FAILS(houserules_game_play(NULL, "1", &error), "null-pointer");
  assert(!houserules_compile("result nothing", NULL, NULL));
  assert(houserules_game_over(NULL) && !houserules_game_copy(NULL));
  houserules_free_rules(NULL);
  houserules_free_game(NULL);
  houserules_free_text(NULL);

  HouserulesRules *slow = houserules_compile("input n: Int\nresult sum(1 for i in 1..n where i * i % 7 == 1)", NULL, &error);
  FAILS(houserules_run(slow, "1000000", "{\"max_steps\": 1000}", &error), "\"kind\":\"limit\"");
  FAILS(houserules_run(slow, "1", "{\"seed\": -1}", &error), "bad-option");
  // Long enough to be compiled to machine code.
  IS(houserules_run(slow, "700000", NULL, &error), "{\"result\":200000}");
  houserules_free_rules(slow);
}

static void a_game_is_played_saved_and_resumed(void) {
  HouserulesRules *rules = houserules_load("rules/tictactoe.rules", NULL, &error);
  HouserulesGame *game = houserules_start(rules, NULL, NULL, &error);
  IS(houserules_game_rule(game, &error), "\"mark\"");
  IS(houserules_game_player(game, &error), "\"X\"");
  IS(houserules_game_warnings(game, &error), "[]");
  HAS(houserules_game_moves(game, &error), "[{\"cell\":0},{\"cell\":1},");
  assert(houserules_game_play(game, "{\"cell\": 0}", &error) && !error);
  HAS(houserules_game_steps(game, &error), "\"place\":\"board[0]\",\"before\":null,\"after\":\"X\"");
  FAILS(houserules_game_play(game, "0", &error), "board[cell] == none");
  FAILS(houserules_game_play_nth(game, 8, &error), "illegal-move");
  assert(houserules_game_play_nth(game, 2, &error));
  assert(houserules_game_play(game, "1", &error) && houserules_game_play(game, "4", &error));
  IS(houserules_game_view(game, NULL, &error), "\"X X .\\nO O .\\n. . .\"");
  HAS(houserules_game_advice(game, &error), "[{\"move\":{\"cell\":2},\"value\":1},");

  char *save = houserules_game_save(game, &error);
  HouserulesGame *resumed = houserules_resume(rules, save, NULL, &error), *copy = houserules_game_copy(resumed);
  save[strlen(save) / 2] = 0;
  FAILS(houserules_resume(rules, save, NULL, &error), "not-a-save");
  houserules_free_text(save);
  houserules_free_rules(rules);
  houserules_free_game(game);

  assert(houserules_game_play(resumed, "2", &error));
  assert(houserules_game_over(resumed) && !houserules_game_over(copy));
  IS(houserules_game_result(resumed, &error), "1");
  IS(houserules_game_result(copy, &error), "null");
  FAILS(houserules_game_play(resumed, "5", &error), "game-over");
  houserules_free_game(resumed);
  houserules_free_game(copy);
}

static void *fight(void *rules) {
  HouserulesGame *game = houserules_start(rules, "[[5, 1, 5], 30, 3]", NULL, NULL);
  IS(houserules_game_asks(game, NULL), "\"0..\"");
  while (!houserules_game_over(game)) assert(houserules_game_play(game, "4", NULL));
  IS(houserules_game_result(game, NULL), "18");
  houserules_free_game(game);
  return NULL;
}

static void threads_share_rules(void) {
  HouserulesRules *rules = houserules_load("rules/bandage_live.rules", NULL, &error);
  pthread_t threads[3];
  for (int i = 0; i < 3; i++) assert(pthread_create(&threads[i], NULL, fight, rules) == 0);
  for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
  houserules_free_rules(rules);
}

// The text of the file that differs from a save's only in its ending. It lasts until the next call.
static char *beside(const char *save, const char *ending) {
  static char text[1 << 16];
  snprintf(text, sizeof text, "%.*s%s", (int)(strlen(save) - strlen("json")), save, ending);
  FILE *file = fopen(text, "rb");
  assert(file);
  text[fread(text, 1, sizeof text - 1, file)] = 0;
  fclose(file);
  return text;
}

static void a_frozen_save_ends_as_it_did(const char *path) {
  HouserulesRules *rules = houserules_compile(beside(path, "rules"), NULL, &error);
  HouserulesGame *game = houserules_resume(rules, beside(path, "json"), NULL, &error);
  char *line = strtok(beside(path, "rest"), "\n");
  for (; !houserules_game_over(game); line = strtok(NULL, "\n")) assert(houserules_game_play(game, line, &error));
  IS(houserules_game_result(game, &error), line);
  houserules_free_game(game);
  houserules_free_rules(rules);
}

int main(int count, char **words) {
  scripts_run_and_are_explained();
  errors_are_values();
  a_game_is_played_saved_and_resumed();
  threads_share_rules();
  for (int i = 1; i < count; i++) a_frozen_save_ends_as_it_did(words[i]);
  return 0;
}
