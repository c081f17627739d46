/* Starts a program so many times, one after the other, with a file for its input.
 *
 * bare PROGRAM TIMES INPUT
 */

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>

extern char **environ;

int main(int count, char **words) {
    if (count != 4) return 2;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 0, words[3], O_RDONLY, 0);
    char *arguments[] = {words[1], NULL};
    for (int left = atoi(words[2]); left > 0; left--) {
        pid_t child;
        int status;
        if (posix_spawn(&child, words[1], &actions, NULL, arguments, environ) != 0) return 1;
        if (waitpid(child, &status, 0) < 0 || status != 0) return 1;
    }
    return 0;
}
