"""The EML toolchain: one front end, an emitter of Python, and an interpreter that is independent of the emitter."""
