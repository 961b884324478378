# A real server and its client. Nothing here waits for the server, and each run has a port of its own.
server: redis-server --port $HARNESS_PORT --bind 127.0.0.1 --save ""
command: redis-cli -p $HARNESS_PORT
input: [set visits 41, incr visits, quit]
after: redis-cli -p $HARNESS_PORT get visits
