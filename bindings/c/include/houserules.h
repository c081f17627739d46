// The C interface of houserules. It is generated: `bindings/c/build` writes it.
//
// Values   All text is UTF-8 and ends with a zero byte. Inputs, options, moves and answers are JSON.
// Errors   A call that fails returns NULL or false, and changes nothing. Unless `error` is NULL, `*error` is
//          then {"kind", "code", "message", "text", "path", "problems"}, and otherwise NULL. Nothing unwinds.
// Owning   The caller owns every pointer that it is given, `*error` too, and frees it once, with the
//          `houserules_free_…` of its type. Nothing that the caller passes is kept. A game may outlive its rules.
// Threads  Any number of threads may use a `const` pointer at once. One that is not `const` needs the object
//          to itself.

#ifndef HOUSERULES_H
#define HOUSERULES_H

#include <stdbool.h>
#include <stddef.h>

// A live game, paused at a `choose` or `ask`, or over.
typedef struct HouserulesGame HouserulesGame;

// A compiled script.
typedef struct HouserulesRules HouserulesRules;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Compiles a script's text. `options` is NULL, or has any of "params", an object of other values for the
// script's params; "path", which is what errors call it; and "files", the text by path of all it may `use`.
struct HouserulesRules *houserules_compile(const char *source, const char *options, char **error);

// Compiles a file, which may `use` any other on the disk. `options` is NULL, or has "params".
struct HouserulesRules *houserules_load(const char *path, const char *options, char **error);

// Gives {"inputs", "params", "warnings"}.
char *houserules_describe(const struct HouserulesRules *rules, char **error);

// Runs the script, and gives {"result"}, with "warnings" if the input is doubtful. If the script has one
// input, `input` is that value; if several, an array of them in order or an object of them by name; if
// none, NULL. `options` is NULL, or has any of "seed", "max_steps" and "max_memory", which is in bytes.
char *houserules_run(const struct HouserulesRules *rules,
                     const char *input,
                     const char *options,
                     char **error);

// Runs as `houserules_run` does, and also gives the "steps" that fired, and whether they are "truncated"
// because there were too many. An error has those until then.
char *houserules_explain(const struct HouserulesRules *rules,
                         const char *input,
                         const char *options,
                         char **error);

// Starts a live game, with the arguments of `houserules_run`, and runs it to its first pause. The limits
// apply to each move.
struct HouserulesGame *houserules_start(const struct HouserulesRules *rules,
                                        const char *input,
                                        const char *options,
                                        char **error);

// Goes on with a game from its save, which may be of an earlier version of the script. `options` is NULL,
// or has "max_steps" or "max_memory".
struct HouserulesGame *houserules_resume(const struct HouserulesRules *rules,
                                         const char *save,
                                         const char *options,
                                         char **error);

// NULL is ignored.
void houserules_free_rules(struct HouserulesRules *rules);

// The name of the rule that waits for a move, or null once the game is over.
char *houserules_game_rule(const struct HouserulesGame *game, char **error);

// Whose move it is, or null if the rule has no `by`.
char *houserules_game_player(const struct HouserulesGame *game, char **error);

// The legal moves of a `choose`, like [{"cell":0},{"cell":4}]. An `ask` lists none.
char *houserules_game_moves(const struct HouserulesGame *game, char **error);

// The type that an `ask` waits for, as a script writes it, like "0..". Otherwise null.
char *houserules_game_asks(const struct HouserulesGame *game, char **error);

// What the script's `view` shows to a player, or with NULL to the one whose move it is. Without a `view` it
// is every `state` in scope, by name.
char *houserules_game_view(const struct HouserulesGame *game, const char *player, char **error);

// Makes a move, and runs to the next pause. Where a move has one name, its bare value will do. If it is not
// legal, the error names the clause that is false.
bool houserules_game_play(struct HouserulesGame *game, const char *choice, char **error);

// Makes the move that has this index, from 0, among the legal ones.
bool houserules_game_play_nth(struct HouserulesGame *game, size_t index, char **error);

// What fired since the last move, or since the start: {"steps", "truncated"}, as in `houserules_explain`.
char *houserules_game_steps(const struct HouserulesGame *game, char **error);

// True for NULL too.
bool houserules_game_over(const struct HouserulesGame *game);

// The script's result, or null until the game is over.
char *houserules_game_result(const struct HouserulesGame *game, char **error);

// The game, for `houserules_resume` in any host and any later release.
char *houserules_game_save(const struct HouserulesGame *game, char **error);

// Each legal move as {"move", "value"}, the mover's best first. One that the script refuses, or that rests on
// endless play, has no value. The script must have a goal and no `ask`. Only the first call is slow.
char *houserules_game_advice(const struct HouserulesGame *game, char **error);

// What was doubtful in the input that it started from, such as a misspelt key, as an array.
char *houserules_game_warnings(const struct HouserulesGame *game, char **error);

// A game that goes its own way from here. It is cheap, so it serves for undo or for a search. NULL gives NULL.
struct HouserulesGame *houserules_game_copy(const struct HouserulesGame *game);

// NULL is ignored.
void houserules_free_game(struct HouserulesGame *game);

// Frees any text that this library gave. NULL is ignored.
void houserules_free_text(char *text);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* HOUSERULES_H */
