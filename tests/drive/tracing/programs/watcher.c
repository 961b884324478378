/* Wakes from a sleep, lets a second thread read the clock too, and counts its own reads until the clock moves. */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static sem_t go, done;

static long now(int clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000L + time.tv_nsec;
}

static void *other(void *unused) {
    sem_wait(&go);
    for (int read = 0; read < 30; read++) now(CLOCK_MONOTONIC);
    sem_post(&done);
    pause();
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, other, NULL);
    long start = now(CLOCK_REALTIME), reads = 1;
    sleep(1);
    sem_post(&go);
    sem_wait(&done);
    long woken = now(CLOCK_REALTIME);
    while (now(CLOCK_REALTIME) == woken) reads++;
    printf("%ld ns, %ld reads\n", woken - start, reads);
}
