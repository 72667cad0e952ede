"""The libraries that Kernelscope is timed beside. These files run in the peers' environment.

Each peer's module has `describe()`, which gives its version, and `idioms(problem)`, its ways to do a kernel.
"""
