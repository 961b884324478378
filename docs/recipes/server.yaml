# A program that never reads its terminal: wait for its output, and then signal it.
command:
  - $HARNESS_PYTHON
  - -c
  - |
    import signal, sys
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(print("shutting down")))
    print("ready")
    signal.pause()
input: [{wait: ready}, {signal: SIGTERM}]
