#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

int main(void) {
    unsigned drawn;
    char name[99];
    srand(time(NULL));
    getrandom(&drawn, sizeof drawn, 0);
    printf("drew %d %u\nname?\n", rand(), drawn);
    fflush(stdout);
    fgets(name, sizeof name, stdin);
    time_t before = time(NULL);
    sleep(5);
    printf("slept %ld from %ld\n", time(NULL) - before, before);
}
