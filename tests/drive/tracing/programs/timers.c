/* Waits in the way that its argument names, and prints each result with the milliseconds since its start. */
#define _GNU_SOURCE
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <mqueue.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#define SECONDS(n) (&(struct timespec){n, 0})
#define WHEN(name) if (!strcmp(argv[1], name))

static int idle[2];
static sem_t rung;
static pthread_mutex_t lock;

static void say(long result) {
    const char *error = errno == EINTR ? "EINTR" : errno == EAGAIN ? "EAGAIN" : errno == ETIMEDOUT ? "ETIMEDOUT"
        : errno == EINVAL ? "EINVAL" : errno == EFAULT ? "EFAULT" : "other";
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long elapsed = (now.tv_sec - 1000) * 1000 + now.tv_nsec / 1000000;
    if (result == -1) dprintf(1, "%s@%ld ", error, elapsed);
    else dprintf(1, "%ld@%ld ", result, elapsed);
}

static void nothing(int number) {}
static void ring(union sigval value) { say(value.sival_int), sem_post(&rung); }
static void *sleeper(void *number) { sleep(2), say((long)number); return NULL; }
static void *holder(void *_) { pthread_mutex_lock(&lock), sleep(5), pthread_mutex_unlock(&lock); return NULL; }
static void *become(void *path) { sleep(1), execl(path, path, "sleep", NULL); return NULL; }

static void signal_after(int seconds, int number) {
    pid_t parent = getpid();
    if (!fork()) sleep(seconds), kill(parent, number), _exit(0);
}

static int watching(int descriptor) {
    int poller = epoll_create1(0);
    epoll_ctl(poller, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){EPOLLIN});
    return poller;
}

static long ticks(int descriptor) {
    long count;
    return read(descriptor, &count, 8) == 8 ? count : -1;
}

static void wait_in_each_way(void (*before)(void)) {
    int word = 0;
    sigset_t set;
    sigemptyset(&set), sigaddset(&set, SIGUSR2);
    before(), say(nanosleep(SECONDS(2), NULL));
#ifdef SYS_select
    before(), say(syscall(SYS_select, 0, NULL, NULL, NULL, &(struct timeval){2, 0}));
#else
    before(), say(select(0, NULL, NULL, NULL, &(struct timeval){2, 0}));
#endif
    before(), say(pselect(0, NULL, NULL, NULL, SECONDS(2), &set));
    before(), say(poll(&(struct pollfd){idle[0], POLLIN}, 1, 2000));
    before(), say(ppoll(NULL, 0, SECONDS(2), &set));
    before(), say(epoll_wait(watching(idle[0]), &(struct epoll_event){0}, 1, 2000));
    before(), say(syscall(SYS_futex, &word, FUTEX_WAIT, 0, SECONDS(2)));
    before(), say(sigtimedwait(&set, NULL, SECONDS(2)));
}

static void undisturbed(void) {}
static void disturbed(void) { signal_after(1, SIGUSR1); }

int main(int argc, char **argv) {
    pthread_t threads[3];
    timer_t timer;
    pipe(idle);
    WHEN("sleep") say(sleep(2));
    WHEN("waits") wait_in_each_way(undisturbed);
    WHEN("ignored") signal(SIGUSR1, SIG_IGN), wait_in_each_way(disturbed);
    WHEN("handled") signal(SIGUSR1, nothing), wait_in_each_way(disturbed);
    WHEN("time-left") {
        struct timespec left;
        signal(SIGALRM, nothing), alarm(2), say(nanosleep(SECONDS(5), &left));
        say(left.tv_sec * 10 + (left.tv_nsec + 50000000) / 100000000);
    }
    WHEN("select-sets") {
        fd_set set;
        FD_ZERO(&set);
        FD_SET(idle[0], &set);
        say(select(idle[0] + 1, &set, NULL, NULL, &(struct timeval){1, 0})), say(FD_ISSET(idle[0], &set));
    }
    WHEN("mask-restored") {
        sigset_t set;
        sigfillset(&set), ppoll(NULL, 0, SECONDS(1), &set), sigprocmask(SIG_BLOCK, NULL, &set);
        say(sigismember(&set, SIGINT));
    }
    WHEN("ignored-at-the-deadline") {
        signal(SIGALRM, SIG_IGN), alarm(1);
        for (int i = 0; i < 3; i++) say(select(0, NULL, NULL, NULL, &(struct timeval){1, 0}));
    }
    WHEN("absolute") {
        struct timespec wall;
        say(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, SECONDS(1002), NULL));
        clock_gettime(CLOCK_REALTIME, &wall), wall.tv_sec += 3, sem_init(&rung, 0, 0);
        say(sem_timedwait(&rung, &wall));
    }
    WHEN("priority-lock") {
        pthread_mutexattr_t kind;
        pthread_mutexattr_init(&kind), pthread_mutexattr_setprotocol(&kind, PTHREAD_PRIO_INHERIT);
        pthread_mutex_init(&lock, &kind), pthread_create(&(pthread_t){0}, NULL, holder, NULL), sleep(1);
        say(pthread_mutex_timedlock(&lock, SECONDS(time(NULL) + 2)) == ETIMEDOUT);
        say(pthread_mutex_timedlock(&lock, SECONDS(time(NULL) + 30)));
    }
    WHEN("message-queue") {
        char name[32] = "/";
        readlink("/proc/self", name + 1, 30);
        mqd_t queue = mq_open(name, O_CREAT | O_RDWR, 0600, &(struct mq_attr){.mq_maxmsg = 1, .mq_msgsize = 1});
        mq_unlink(name), say(mq_timedreceive(queue, name, 1, NULL, SECONDS(time(NULL) + 2)));
        mq_send(queue, "a", 1, 0), say(mq_timedsend(queue, "b", 1, 0, SECONDS(time(NULL) + 2)));
    }
    WHEN("bad-arguments") {
        say(nanosleep(SECONDS(-1), NULL)), say(syscall(SYS_nanosleep, 8, NULL));
        say(syscall(SYS_clock_nanosleep, 99, 0, SECONDS(1), NULL)), say(timerfd_create(99, 0));
        say(timer_create(99, NULL, &timer)), say(syscall(SYS_timer_getoverrun, 99));
    }
    WHEN("alarm") signal(SIGALRM, nothing), alarm(9), say(alarm(3)), say(pause());
    WHEN("alarm-outlives-exec") signal(SIGALRM, SIG_DFL), alarm(1), execl(argv[0], argv[0], "sleep", NULL);
    WHEN("setitimer") {
        signal(SIGALRM, nothing), setitimer(ITIMER_REAL, &(struct itimerval){{0, 250000}, {1, 0}}, NULL);
        for (int i = 0; i < 3; i++) say(pause());
    }
    WHEN("timer-thread") {
        struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = ring, .sigev_value = {7}};
        sem_init(&rung, 0, 0), timer_create(CLOCK_MONOTONIC, &event, &timer);
        timer_settime(timer, 0, &(struct itimerspec){{2, 0}, {1, 0}}, NULL);
        sem_wait(&rung), sem_wait(&rung), timer_delete(timer), say(sleep(5));
    }
    WHEN("timer-overrun") {
        sigset_t set;
        sigemptyset(&set), sigaddset(&set, SIGRTMIN), sigprocmask(SIG_BLOCK, &set, NULL);
        timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGRTMIN}, &timer);
        timer_settime(timer, 0, &(struct itimerspec){{1, 0}, {1, 0}}, NULL), usleep(3500000);
        say(sigtimedwait(&set, NULL, SECONDS(0)) == SIGRTMIN), say(timer_getoverrun(timer));
        say(sigtimedwait(&set, NULL, SECONDS(0)));
        say(sigtimedwait(&set, NULL, SECONDS(9)) == SIGRTMIN), say(timer_getoverrun(timer));
    }
    WHEN("timerfd") {
        int file = timerfd_create(CLOCK_MONOTONIC, 0);
        timerfd_settime(file, 0, &(struct itimerspec){{1, 0}, {2, 0}}, NULL);
        say(ticks(file)), usleep(3500000), say(ticks(file));
        say(epoll_wait(watching(file), &(struct epoll_event){0}, 1, -1));
        timerfd_settime(file, 0, &(struct itimerspec){0}, NULL), say(poll(&(struct pollfd){file, POLLIN}, 1, 3000));
    }
    WHEN("vtime") {
        struct termios modes;
        tcgetattr(0, &modes), modes.c_lflag &= ~ICANON, modes.c_cc[VMIN] = 0, modes.c_cc[VTIME] = 200;
        tcsetattr(0, TCSANOW, &modes), say(read(0, &modes, 1)), say(read(0, &modes, 1));
    }
    WHEN("threads") {
        for (long i = 0; i < 3; i++) pthread_create(threads + i, NULL, sleeper, (void *)i);
        pthread_exit(NULL);
    }
    WHEN("fork") {
        if (!fork()) sleeper((void *)1), _exit(0);
        say(sleep(1)), say(wait(NULL) > 0);
    }
    WHEN("vfork") {
        if (!vfork()) sleep(1), execl(argv[0], argv[0], "sleep", NULL);
        say(0), say(wait(NULL) > 0);
    }
    WHEN("exec-from-a-thread") pthread_create(threads, NULL, become, argv[0]), sleep(2), say(9);
    WHEN("stopped") {
        pid_t child = fork();
        if (!child) say(sleep(2)), say(sleep(2)), _exit(0);
        sleep(1), kill(child, SIGSTOP), say(waitpid(child, NULL, WUNTRACED) == child);
        sleep(4), kill(child, SIGCONT), wait(NULL);
    }
    WHEN("vdso") {
        /* The kernel keeps its own copy of the auxiliary vector, and Rust's rustix finds the clock through that. */
        Elf64_auxv_t entry;
        int file = open("/proc/self/auxv", O_RDONLY);
        while (read(file, &entry, sizeof entry) > 0 && entry.a_type != AT_SYSINFO_EHDR) {}
        char *base = (char *)entry.a_un.a_val;
        Elf64_Shdr *sections = (void *)(base + ((Elf64_Ehdr *)base)->e_shoff), *table = sections;
        while (table->sh_type != SHT_DYNSYM) table++;
        Elf64_Sym *symbol = (void *)(base + table->sh_offset);
        // Its prefix differs between processors.
        while (!strstr(base + sections[table->sh_link].sh_offset + symbol->st_name, "_clock_gettime")) symbol++;
        struct timespec wall;
        ((int (*)(int, struct timespec *))(base + symbol->st_value))(CLOCK_REALTIME, &wall);
        say(wall.tv_sec);
    }
    return 0;
}
