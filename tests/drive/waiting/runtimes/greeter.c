/* Waits for each line in the way that its argument names. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *how;
static int in;

static int is(const char *name) { return !strcmp(how, name); }

static void watch(int set, int fd) {
    struct epoll_event event = {.events = EPOLLIN};
    epoll_ctl(set, EPOLL_CTL_ADD, fd, &event);
}

static void await_input(void) {
    struct pollfd one = {in, POLLIN, 0};
    struct epoll_event event;
    fd_set set;
    FD_ZERO(&set);
    FD_SET(in, &set);
    if (is("select")) select(in + 1, &set, NULL, NULL, NULL);
    if (is("poll")) poll(&one, 1, -1);
    if (is("ppoll")) ppoll(&one, 1, NULL, NULL);
    if (is("long-poll")) poll(&one, 1, 60000);
    if (is("polling-loop")) while (!poll(&one, 1, 20)) {}
    if (is("epoll") || is("nested-epoll")) {
        int inner = epoll_create1(0), outer = epoll_create1(0);
        watch(inner, in);
        watch(outer, inner);
        epoll_wait(is("epoll") ? inner : outer, &event, 1, -1);
    }
}

/* Listens to the terminal while a timer runs, as an event loop does. */
static void await_timer(void) {
    struct itimerspec soon = {.it_value.tv_nsec = 100000000};
    struct pollfd both[] = {{in, POLLIN, 0}, {timerfd_create(CLOCK_MONOTONIC, 0), POLLIN, 0}};
    timerfd_settime(both[1].fd, 0, &soon, NULL);
    poll(both, 2, -1);
}

static void *greet(void *unused) {
    char name[99];
    for (;;) {
        if (is("timerfd")) await_timer();
        dprintf(1, "name? ");
        await_input();
        ssize_t length = read(in, name, sizeof name);
        if (length <= 0 || !strncmp(name, "bye", 3)) return unused;
        dprintf(1, "hello %.*s", (int)length, name);
    }
}

int main(int count, char **words) {
    pthread_t thread;
    how = words[count - 1];
    in = is("dev-tty") ? open("/dev/tty", O_RDONLY) : 0;
    if (is("thread")) return pthread_create(&thread, NULL, greet, NULL) || pthread_join(thread, NULL);
    if (is("child") && fork()) return wait(NULL) < 0;
    greet(NULL);
    return 0;
}
