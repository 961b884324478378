# What the pin decides is the same on every processor. .ci/arm64 makes the goldens on its own machine.
pin: [system, pid]
seed: 7
cases:
  - name: shell
    command:
      - bash
      - -c
      - |
        echo $$ $RANDOM $SRANDOM $(shuf -n1 -i1-999999) $(od -An -N8 -tx1 /dev/urandom)
        read -t 0.5 || read name; sleep 90; date +%FT%T.%N
        timeout 5 sleep 9; echo $? $EPOCHREALTIME
        # After `read -t`, bash catches SIGTERM, and a child loses one that comes just before its exec. So let it start.
        sleep 9 & sleep 1; kill $!; wait $!; echo $! $?
    input: [ann]
  - name: machine
    command: [sh, -c, "uname -n; nproc; sleep 3; touch b c; sleep 2; echo >a; ls -U; stat -c '%n %y' a b fixture"]
    files: {fixture: ""}
  - name: perl
    command: [perl, -e, '$SIG{ALRM} = sub { print "rang " }; alarm 2; sleep 9; select undef, undef, undef, 1.5; print time, " ", rand']
  - name: python
    command:
      - $HARNESS_PYTHON
      - -c
      - |
        import os, random, select, signal, threading, time
        def show(what): print(what, time.monotonic_ns(), time.time_ns(), flush=True)
        show((os.getpid(), random.random(), os.urandom(8).hex()))
        show(len({time.time_ns() for _ in range(200)}))

        # A child's end breaks into each wait, which must then start again with its own first argument.
        quiet, _ = os.pipe()
        poll, epoll = select.poll(), select.epoll()
        poll.register(quiet, select.POLLIN), epoll.register(quiet, select.EPOLLIN)
        for wait in (
            lambda: time.sleep(2),
            lambda: select.select([quiet], [], [], 2)[0],
            lambda: poll.poll(2000),
            lambda: epoll.poll(2),
            lambda: threading.Event().wait(2),
            lambda: signal.sigtimedwait([signal.SIGUSR1], 2),
        ):
            if not (child := os.fork()):
                time.sleep(1), os._exit(3)
            show((wait(), os.waitpid(child, 0)))

        signal.signal(signal.SIGALRM, lambda *_: show("rang"))
        signal.alarm(1), signal.pause()
        signal.setitimer(signal.ITIMER_REAL, 0.25), time.sleep(1), show("slept")
        thread = threading.Timer(1, show, ["thread"])
        thread.start(), thread.join()
  - name: socket-timeouts
    command:
      - $HARNESS_PYTHON
      - -c
      - |
        import os, socket, struct, time
        near, far = socket.socketpair()
        for option in socket.SO_RCVTIMEO, socket.SO_SNDTIMEO:
            near.setsockopt(socket.SOL_SOCKET, option, struct.pack("qq", 2, 0))
        for call in lambda: near.recv(1), lambda: os.write(near.fileno(), bytes(4096)):
            try:
                while True: call()
            except BlockingIOError:
                print(time.monotonic_ns())
  - name: timed-read
    command: [sh, -c, "stty -icanon min 0 time 1; sleep 1; head -c1; date +%T.%N"]
  - name: screen
    command: $HARNESS_PYTHON $HARNESS_DIR/../../docs/recipes/fixtures/catch.py
    mode: screen
    input: [{text: j}, {pause: 1}, {text: q}]
