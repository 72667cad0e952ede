"""Multiply matrices through tiles in shared memory."""

import numpy as np

import kernelscope as ks

M = 256
N = 256
K = 256
T = 16  # the side of a tile


def tiles(length):
    return (length + T - 1) // T


def copy_tile(tile, matrix, top, left):
    # Nested loops of one kind become one
    # axis: T * T threads, an element each.
    for y in ks.threads(T):
        for x in ks.threads(T):
            i, j = top + y, left + x
            inside = i < len(matrix) and j < matrix.shape[1]
            tile[y, x] = matrix[i, j] if inside else 0


def tiled_matmul(a: f32[M, K], b: f32[K, N]):
    c = np.empty((M, N), np.float32)
    # A workgroup computes one tile of c. It
    # reads each element of a and b once from
    # main memory, and T times from its own.
    for row in ks.grid(tiles(M)):
        for column in ks.grid(tiles(N)):
            a_tile = ks.shared((T, T), np.float32)
            b_tile = ks.shared((T, T), np.float32)
            sums = ks.shared((T, T), np.float32)
            for step in ks.loop(tiles(K)):
                # A barrier follows each threads
                # loop, so a tile is whole before
                # it is read, and read before it
                # is filled again.
                copy_tile(a_tile, a, row * T, step * T)
                copy_tile(b_tile, b, step * T, column * T)
                for y in ks.threads(T):
                    for x in ks.threads(T):
                        dot = sums[y, x]
                        for k in ks.loop(T):
                            dot += a_tile[y, k] * b_tile[k, x]
                        sums[y, x] = dot
            for y in ks.threads(T):
                for x in ks.threads(T):
                    i, j = row * T + y, column * T + x
                    if i < M and j < N:
                        c[i, j] = sums[y, x]
    return c
