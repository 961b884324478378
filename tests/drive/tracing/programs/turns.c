/* Waits as CPython does for its interpreter lock: on a static condition, while the holder spins until it is asked to
   let go. Then it waits on a condition of its own. Prints the seconds that each took. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t interpreter = PTHREAD_COND_INITIALIZER;
static _Atomic int requests;

static void wait_on(pthread_cond_t *condition, long nanoseconds) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    nanoseconds += until.tv_nsec;
    until.tv_sec += nanoseconds / 1000000000, until.tv_nsec = nanoseconds % 1000000000;
    pthread_mutex_lock(&mutex), pthread_cond_timedwait(condition, &mutex, &until), pthread_mutex_unlock(&mutex);
}

static void *ask(void *unused) {
    wait_on(&interpreter, 5000000), requests++;
    return NULL;
}

int main(void) {
    pthread_t thread;
    time_t start = time(NULL);
    for (int i = 0; i < 3; i++) pthread_create(&thread, NULL, ask, NULL);
    while (requests < 3) {}
    printf("%ld ", (long)(time(NULL) - start));
    pthread_cond_t own = PTHREAD_COND_INITIALIZER;
    wait_on(&own, 100000000000);
    printf("%ld\n", (long)(time(NULL) - start));
}
