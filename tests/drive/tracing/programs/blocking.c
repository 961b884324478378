/* Blocks in the call that its first argument names, while a signal comes after one second. The second argument says
   what becomes of the signal. A call has a timeout of two seconds, or else is given what it waits for by then.
   Prints the result, and the milliseconds since the start. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <mqueue.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/inotify.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SECONDS(n) (&(struct timespec){n, 0})
#define WHEN(name) if (!strcmp(argv[1], name))
#define LATER(action) if (!fork()) sleep(2), action, _exit(0)

static char data[4096];

static void say(long result) {
    const char *error = errno == EINTR ? "EINTR" : errno == EAGAIN ? "EAGAIN" : errno == ETIMEDOUT ? "ETIMEDOUT"
        : errno == EINPROGRESS ? "EINPROGRESS" : strerror(errno);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long elapsed = (now.tv_sec - 1000) * 1000 + now.tv_nsec / 1000000;
    if (result == -1) dprintf(1, "%s@%ld", error, elapsed);
    else dprintf(1, "%ld@%ld", result, elapsed);
}

static void nothing(int number) {}

static int timed(int socket, int option) {
    setsockopt(socket, SOL_SOCKET, option, &(struct timeval){2, 0}, sizeof(struct timeval));
    return socket;
}

static int connected(void) {
    int ends[2];
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    return ends[0];
}

static int empty(void) { return timed(connected(), SO_RCVTIMEO); }

static int full(void) {
    int end = connected();
    while (send(end, data, sizeof data, MSG_DONTWAIT) > 0) {}
    return timed(end, SO_SNDTIMEO);
}

static struct sockaddr_storage address;
static socklen_t length = sizeof address;

static int listener(int family) {
    int end = socket(family, SOCK_STREAM, 0);
    struct sockaddr_in local = {family, 0, {htonl(INADDR_LOOPBACK)}};
    bind(end, (void *)&local, family == AF_UNIX ? sizeof(sa_family_t) : sizeof local);
    listen(end, 0), getsockname(end, (void *)&address, &length);
    return end;
}

static int call_up(int family) { return connect(timed(socket(family, SOCK_STREAM, 0), SO_SNDTIMEO), (void *)&address, length); }

int main(int argc, char **argv) {
    if (!strcmp(argv[2], "handled")) sigaction(SIGCHLD, &(struct sigaction){.sa_handler = nothing, .sa_flags = SA_RESTART}, NULL);
    if (!fork()) sleep(1), _exit(0);

    struct iovec part = {data, 1};
    struct mmsghdr message = {{.msg_iov = &part, .msg_iovlen = 1}};
    int ends[2], word = 0;
    sigset_t set;
    pipe(ends), sigemptyset(&set), sigaddset(&set, SIGUSR2);

    WHEN("read") say(read(empty(), data, 1));
    WHEN("readv") say(readv(empty(), &part, 1));
    WHEN("recv") say(recv(empty(), data, 1, 0));
    WHEN("recvmsg") say(recvmsg(empty(), &message.msg_hdr, 0));
    WHEN("recvmmsg") say(recvmmsg(empty(), &message, 1, 0, NULL));
    WHEN("splice") say(splice(empty(), NULL, ends[1], NULL, 1, 0));
    WHEN("accept") say(accept(timed(listener(AF_UNIX), SO_RCVTIMEO), NULL, NULL));
    WHEN("accepted") {
        int end = timed(listener(AF_INET), SO_RCVTIMEO);
        call_up(AF_INET), say(recv(accept4(end, NULL, NULL, 0), data, 1, 0));
    }
    WHEN("connect") listener(AF_UNIX), call_up(AF_UNIX), say(call_up(AF_UNIX));
    WHEN("connect-tcp") listener(AF_INET), call_up(AF_INET), say(call_up(AF_INET));
    WHEN("write") say(write(full(), data, 1));
    WHEN("writev") say(writev(full(), &part, 1));
    WHEN("send") say(send(full(), data, 1, 0));
    WHEN("sendmsg") say(sendmsg(full(), &message.msg_hdr, 0));
    WHEN("sendmmsg") say(sendmmsg(full(), &message, 1, 0));
    WHEN("sendfile") say(sendfile(full(), open(argv[0], O_RDONLY), NULL, 1));
    WHEN("timeout-read-back") {
        struct timeval timeout;
        getsockopt(empty(), SOL_SOCKET, SO_RCVTIMEO, &timeout, &length), say(timeout.tv_sec);
    }
    WHEN("timeout-removed") {
        socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
        setsockopt(timed(ends[0], SO_RCVTIMEO), SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0}, sizeof(struct timeval));
        LATER((sleep(1), write(ends[1], data, 1)));
        say(recv(ends[0], data, 1, 0));
    }
    WHEN("epoll_pwait") say(epoll_pwait(epoll_create1(0), &(struct epoll_event){0}, 1, 2000, &set));
    WHEN("sigwaitinfo") {
        sigprocmask(SIG_BLOCK, &set, NULL);
        LATER(kill(getppid(), SIGUSR2));
        say(sigwaitinfo(&set, NULL));
    }
    if (!strncmp(argv[1], "sem", 3)) {
        int id = semget(IPC_PRIVATE, 1, 0600);
        WHEN("semtimedop") say(semtimedop(id, &(struct sembuf){0, -1}, 1, SECONDS(2)));
        WHEN("semop") {
            LATER(semop(id, &(struct sembuf){0, 1}, 1));
            say(syscall(SYS_semop, id, &(struct sembuf){0, -1}, 1));
        }
        semctl(id, 0, IPC_RMID);
    }
    if (!strncmp(argv[1], "msg", 3)) {
        int id = msgget(IPC_PRIVATE, 0600);
        struct { long type; char text[1024]; } letter = {1};
        WHEN("msgrcv") {
            LATER(msgsnd(id, &letter, 1, 0));
            say(msgrcv(id, &letter, 1, 0, 0));
        }
        WHEN("msgsnd") {
            while (!msgsnd(id, &letter, 1024, IPC_NOWAIT)) {}
            LATER(msgrcv(id, &letter, 1024, 0, 0));
            say(msgsnd(id, &letter, 1024, 0));
        }
        msgctl(id, IPC_RMID, NULL);
    }
    if (!strncmp(argv[1], "io_", 3)) {
        long context = 0;
        syscall(SYS_io_setup, 1, &context);
        WHEN("io_getevents") say(syscall(SYS_io_getevents, context, 1, 1, data, SECONDS(2)));
        WHEN("io_pgetevents") say(syscall(SYS_io_pgetevents, context, 1, 1, data, SECONDS(2), NULL));
    }
    WHEN("inotify") {
        int watcher = inotify_init();
        inotify_add_watch(watcher, ".", IN_CREATE);
        LATER(creat("new", 0600));
        say(read(watcher, data, sizeof data));
    }
    WHEN("mq_timedreceive") {
        char name[32] = "/";
        readlink("/proc/self", name + 1, 30);
        mqd_t queue = mq_open(name, O_CREAT | O_RDWR, 0600, &(struct mq_attr){.mq_maxmsg = 1, .mq_msgsize = 1});
        mq_unlink(name), say(mq_timedreceive(queue, name, 1, NULL, SECONDS(time(NULL) + 2)));
    }
    /* 2 says that the word has 32 bits. */
    WHEN("futex_wait") say(syscall(455, &word, 0L, 0xFFFFFFFFL, 2, SECONDS(1002), CLOCK_MONOTONIC));
    WHEN("futex_waitv") say(syscall(449, (long[]){0, (long)&word, 2}, 1, 0, SECONDS(time(NULL) + 2), CLOCK_REALTIME));
    return 0;
}
