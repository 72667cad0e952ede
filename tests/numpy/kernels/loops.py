"""Loop-level kernels, and assignment to parts of arrays. Python runs the loops one after another."""

import numpy as np

import kernelscope as ks


def clamped(value, low, high):
    if value < low:
        return low
    if value > high:
        return high
    return value


def put(array, i, value):
    array[i] = value
    return True


# Assignment outside loops


def assign_slices(x: i32[5, 7], row: f32[7]):
    x[1] = row * 10
    x[-1, ::-3] = [7, 8, 9]
    x[::2, 1:6:2] += x[1, :3]
    x[0][0] = 100
    x[x < -20] = 0
    y = np.zeros((2, 3), np.int8)
    y[...] = x[:2, :3]
    y[1:1] = 5
    return x, y


def assign_at_run_time(u: f32["n", 6]):
    v = u.copy()
    v[1:-1, 1:-1] = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
    v[::-4, 0] = u[::4, 1]
    v[-1] *= 2
    return v


def parameters_are_the_outputs(a: i32[4], b: i32[4], c: i32[4]):
    c += a
    for i in ks.loop(4):
        a[i] = b[3 - i] * c[i]


# One thread


def carried_numbers(x: f32["n"]):
    total, best, where, count = 0, -np.inf, -1, 0
    for i in ks.loop(len(x)):
        total += x[i]
        if x[i] > best:
            best, where = x[i], i
        count += x[i] > 0
    return (x - best) / total, where, count


def fibonacci(n: i32 = 40):
    a, b = 0, 1
    for _ in ks.loop(n):
        a, b = b, a + b
    return a


def bubble_sort(x: i32[13]):
    before = x * 2
    for end in ks.loop(12, 0, -1):
        for i in ks.loop(end):
            if x[i] > x[i + 1]:
                x[i], x[i + 1] = x[i + 1], x[i]
    return x, before, x.cumsum()


def loads_keep_their_moment(x: i32[9], at: u8[9]):
    out = np.zeros(9, np.int32)
    for i in ks.loop(9):
        first = x[at[x[0] % 9] % 9]
        x[0] = i
        for j in ks.loop(i):
            x[j] += first
        out[i] = first + x[i - 1]
    return x, out


def histogram(x: u8[300]):
    counts = np.zeros(11, np.int32)
    for i in ks.loop(300):
        counts[x[i] // 10] += 1
    return counts


def stores_that_never_happen(x: i32[6]):
    for i in ks.loop(6):
        x[i] += 1
        if x[i] * 0 > 0:
            x[i] = 0
    for i in ks.loop(0):
        x[i] = 0
    for i in ks.loop(1):
        x[i] *= 3
    return x


# Conditions on data


def conditions(x: i32[70], low: i32 = -9):
    out = np.zeros((70, 4), np.int32)
    for i in ks.grid(70):
        v = x[i]
        if v % 2 == 0 and not v > 30:
            kind = 1
        elif -10 < v <= 10 or v == x[69 - i]:
            kind = v
        else:
            kind = -i
        out[i, 0] = kind
        out[i][1] = clamped(v, low, 20) + (max(v, i, 5) if v else min(i, 3))
        if v < 0 or put(out, (i, 2), 7):
            continue
        out[i, 3] = 1
    return out


def jumps(x: i32[33, 6]):
    out = np.zeros((33, 2), np.int64)
    for t in ks.threads(33):
        total = 0
        for k in ks.loop(6):
            if x[t, k] < -30:
                break
            if x[t, k] % 3 == 0:
                continue
            total += k * int(x[t, k])
        for k in range(6):
            if x[t, k] > 0:
                if x[t, k] > 25:
                    break
                continue
            total -= 1
        out[t, 0], out[t, 1] = total, k
    return out


def sparse_rows(
    starts: i32[5] = [0, 2, 2, 5, 6], columns: i64[6] = [0, -1, 2, 1, 0, 3], v: f32[4] = [1, 2, 4, 8]
):
    y = np.empty(4, np.float32)
    for row in ks.grid(4):
        total = 0.0
        for k in ks.loop(starts[row], starts[row + 1]):
            total += v[columns[k]] * k
        y[row] = total
    return y


# Workgroups


def between_tensor_expressions(a: f32[9, 5], b: f32[5, 11]):
    product = a @ b
    peaks = product.max(axis=1)
    out = np.tanh(product)
    for i in ks.grid(9):
        for j in ks.threads(11):
            out[i, j] += product.T[j, i] - peaks[i] + b.sum()
    out *= 2
    for step in range(2):
        for i in ks.grid(9):
            out[i, step] = out[i, step + 1]
    return out.sum(axis=0), out, product - peaks[:, None]


def nested_axes(x: i32["m", 6, 5]):
    out = np.zeros_like(x)
    for a in ks.grid(len(x)):
        for b in ks.grid(2):
            for c in ks.threads(3):
                for d in ks.threads(5):
                    out[a, b * 3 + c, d] = x[a, c * 2 + b, 4 - d] + a
    for a in ks.grid(3):
        out[a, 0, 0] = -1
        for b in ks.grid(1, 6):
            for c in ks.threads(2):
                for d in ks.threads(c + 1):
                    out[a, b, 2 * c + d] += 100
    return out


def scan_in_shared_memory(x: i32[3, 50]):
    totals = np.zeros(3, np.int32)
    for row in ks.grid(3):
        sums = ks.shared(64, np.int32)
        moved = np.ones(64, np.int32)
        for t in ks.threads(50):
            sums[t] += x[row, t]
        distance = 1
        for _ in ks.loop(6):
            for t in ks.threads(64):
                moved[t] = sums[t - distance] if t >= distance else 0
            for t in ks.threads(64):
                sums[t] += moved[t]
            distance *= 2
        totals[row] = sums[63]
        first = sums[0]
        sums[0] = 0
        if first > 0:
            for t in ks.threads(50):
                x[row, t] = sums[t] + first
    return x, totals


def arrays_of_each_thread(x: i32[40, 7]):
    out = np.zeros((40, 3), np.int32)
    for t in ks.threads(40):
        counts = np.full(3, t, np.int32)
        for k in ks.loop(7):
            counts[x[t, k] % 3] += 1
        for k in range(3):
            out[t, k] = counts[k]
    return out


def more_than_can_be_launched(x: i32[2, 1100], y: i32["n"], groups: i32 = 1030):
    for row in ks.grid(2):
        copy = ks.shared(1100, np.int32)
        for t in ks.threads(1100):
            copy[t] = x[row, t]
        for t in ks.threads(1100):
            x[row, t] = copy[1099 - t]
    for t in ks.threads(len(y)):
        y[t] += t
    for group in ks.grid(groups):
        for t in ks.threads(2):
            x[t, group] -= group
    doubled = x * 2
    return doubled + 1, y


def loops_that_are_mostly_empty(x: f32[5], y: f32[5]):
    sums = np.zeros(8, np.float32)
    for group in ks.grid(8):
        total = 0.0
        for i in ks.loop(group * 1024, 5, 8192):
            total += x[i]
        sums[group] = total
    for group in ks.grid(2):
        for t in ks.threads(32):
            for i in ks.loop(group * 32 + t, 5, 64):
                y[i] = 2 * x[i]
    return sums, y
