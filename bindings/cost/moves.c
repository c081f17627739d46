// C's row of the table that `moves` prints.

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "houserules.h"

enum { ROUNDS = 300, GAMES = 100 };

static HouserulesRules *rules;
static HouserulesGame *first;

static int playout(void) {
  HouserulesGame *game = houserules_game_copy(first);
  int count = 0;
  for (; !houserules_game_over(game); count++) {
    char *moves = houserules_game_moves(game, NULL);
    int listed = 0;
    for (char *at = moves; *at; at++) listed += *at == '{';
    houserules_free_text(moves);
    if (!houserules_game_play_nth(game, rand() % listed, NULL)) abort();
  }
  houserules_free_game(game);
  return count;
}

static int resume(void) {
  char *save = houserules_game_save(first, NULL);
  HouserulesGame *game = houserules_resume(rules, save, NULL, NULL);
  if (!game) abort();
  houserules_free_game(game);
  houserules_free_text(save);
  return 1;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e6 + time.tv_nsec / 1e3;
}

// The best round's microseconds for each of the things that a call counts.
static double cost(int (*call)(void)) {
  double best = 1e9;
  for (int round = 0; round < ROUNDS; round++) {
    double start = now(), count = 0;
    for (int done = 0; done < GAMES; done++) count += call();
    double each = (now() - start) / count;
    if (each < best) best = each;
  }
  return best;
}

int main(void) {
  rules = houserules_load("rules/tictactoe.rules", NULL, NULL);
  first = houserules_start(rules, NULL, NULL, NULL);
  printf("| C | %.2f µs | %.1f µs |\n", cost(playout), cost(resume));
}
