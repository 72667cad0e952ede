"""GEMM as BLAS has it: scaled, in place, batched."""

import kernelscope as ks

M = 256
N = 256
K = 256
BATCH = 2


# The matrices lie in flat arrays, a stride
# apart. The strides are inputs, so the same
# code serves stride_b = 0, where all products
# share one b. Indices that come from data
# need loops.
def batched_gemm(
    a: f32[BATCH * M * K],
    b: f32[BATCH * K * N],
    c: f32[BATCH * M * N],
    alpha: f32 = 1.5,
    beta: f32 = 0.5,
    stride_a: i32 = M * K,
    stride_b: i32 = K * N,
    stride_c: i32 = M * N,
):
    for batch in ks.grid(BATCH):
        for i in ks.grid(M):
            row = batch * stride_a + i * K
            for j in ks.threads(N):
                column = batch * stride_b + j
                dot = 0.0
                for k in ks.loop(K):
                    dot += a[row + k] * b[column + k * N]
                at = batch * stride_c + i * N + j
                c[at] = alpha * dot + beta * c[at]
    return c


def gemm(
    a: f32[M, K],
    b: f32[K, N],
    c: f32[M, N],
    alpha: f32 = 1.5,
    beta: f32 = 0.5,
):
    # `c[:] =` changes the caller's array,
    # where `c =` would name a new one.
    c[:] = alpha * (a @ b) + beta * c
    return c
