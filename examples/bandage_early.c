/* A wrong solution to rules/bandage.rules: the second of an attack heals too.
 *
 * cc -o early examples/bandage_early.c
 * houserules diff rules/bandage.rules --against-stdin ./early
 */

#include <stdio.h>

int main(void) {
    int cast, heal, bonus, health, time, damage;
    if (scanf("%d %d %d %d", &cast, &heal, &bonus, &health) != 4) return 1;
    int hp = health, previous = 0;
    while (hp > 0 && scanf("%d %d", &time, &damage) == 2) {
        /* The mistake: the streak is one second shorter. */
        int streak = time - previous;
        hp += streak * heal + streak / cast * bonus;
        if (hp > health) hp = health;
        hp -= damage;
        previous = time;
    }
    printf("%d\n", hp > 0 ? hp : -1);
    return 0;
}
