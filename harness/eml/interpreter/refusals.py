"""What the interpreter declines: running Python text, and looking at Python frames, which here would be its own."""

BUILTINS = frozenset({"eval", "exec", "compile", "breakpoint", "locals"})
MODULES = frozenset({"traceback", "inspect", "dis", "pdb", "bdb", "trace", "profile", "cProfile", "doctest", "code"})
ATTRIBUTES = frozenset(
    {"_getframe", "_current_frames", "settrace", "setprofile", "__code__", "__closure__"}
    | {"tb_frame", "tb_lineno", "tb_lasti", "tb_next", "cr_frame", "cr_code", "cr_await"}
)
