"""Multiply two matrices."""

# Odd sizes show how edges are handled:
# try N = 509.
N = 512


def matmul(a: f32[N, N], b: f32[N, N]):
    # A product and a sum in three loops.
    # All of the speed comes from the
    # schedule: step through that pass.
    return a @ b
