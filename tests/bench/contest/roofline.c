/// What this machine can do at best, measured without Kernelscope. Prints billions a second.
///
///     roofline THREADS SECONDS f32|f64              floating-point operations, in multiply-adds
///     roofline THREADS SECONDS READ WRITTEN         bytes, over and over on a set of these sizes
///
/// roofline.py compiles it for the widest vectors that the processor has.
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

// CHAINS independent multiply-adds fit the registers, and cover their latency on all the units.
#if defined(__AVX512F__)
enum { VECTOR = 64, CHAINS = 24 };
#define STREAM _mm512_stream_ps
#elif defined(__AVX__)
enum { VECTOR = 32, CHAINS = 12 };
#define STREAM _mm256_stream_ps
#elif defined(__x86_64__)
enum { VECTOR = 16, CHAINS = 12 };
#define STREAM _mm_stream_ps
#else
enum { VECTOR = 16, CHAINS = 24 };
#define STREAM(to, value) (*(F32*)(to) = (value))
#endif

enum {
  STEPS = 10000,       // of every chain, in one piece
  BLOCK = 4 * VECTOR,  // bytes that one stream moves before the next has its turn
  MOST_WAYS = 8,
  MOST_INPUTS = 8,
  MOST_THREADS = 1024,
  MOST_SAMPLES = 1 << 14,
  PREFETCH_BYTES = 1024,
  LINE = 64,
  STAGGER = 4096 + 9 * LINE,  // keeps the streams in different cache sets
  HUGE_PAGE = 2 << 20,
  MOST_PIECES = 16,
  PIECE_BYTES = 256 << 10,  // at least, so that taking one costs little
};
static const double SHORTEST_SAMPLE_S = 1e-3;

typedef float F32 __attribute__((vector_size(VECTOR)));
typedef double F64 __attribute__((vector_size(VECTOR)));

/// One way to move the same bytes. Which is best depends on the machine and on the size of the set.
typedef struct {
  int ways;  // places in each array that a thread works on at once
  bool streams;
  bool prefetches;
} Style;

typedef struct Job Job;
struct Job {
  float (*work)(const Job*, int share, int piece);  // returns something of it, so that it is not dropped
  double amount;                                    // of operations or bytes in one pass over all the shares
  int threads;                                      // each has a share
  int pieces;                                       // in a share
  char* memory;
  int inputs, outputs;  // arrays of equal size; at most one is an output
  size_t blocks;        // in each array, for each piece
  Style style;
  int passes;  // in a sample; none ends the threads
  atomic_int started, finished;
  struct {
    _Alignas(2 * LINE) atomic_int count;
  } taken[MOST_THREADS];  // pieces of each share
};

static float lanes_sum(F32 vector) {
  float sum = 0;
  for (size_t lane = 0; lane < VECTOR / sizeof(float); lane++) sum += vector[lane];
  return sum;
}

// Each chain tends to a number that is neither huge nor denormal.
#define MULTIPLY_ADDS(name, Vector)                                                            \
  static float name(const Job* job, int share, int piece) {                                    \
    const Vector factor = (Vector){0} + 0.5f / (float)job->threads;                            \
    Vector x[CHAINS];                                                                          \
    for (int c = 0; c < CHAINS; c++) x[c] = factor + (float)(c + share + piece);               \
    for (int step = 0; step < STEPS; step++) {                                                 \
      _Pragma("GCC unroll 32") for (int c = 0; c < CHAINS; c++) x[c] = x[c] * factor + factor; \
    }                                                                                          \
    for (int c = 1; c < CHAINS; c++) x[0] += x[c];                                             \
    return lanes_sum((F32)x[0]);                                                               \
  }

MULTIPLY_ADDS(multiply_add_f32, F32)
MULTIPLY_ADDS(multiply_add_f64, F64)

static size_t piece_bytes(const Job* job) { return job->blocks * BLOCK + MOST_WAYS * STAGGER; }
static size_t array_bytes(const Job* job) { return job->threads * job->pieces * piece_bytes(job) + STAGGER; }

static char* piece_start(const Job* job, int share, int piece) {
  return job->memory + (share * job->pieces + piece) * piece_bytes(job);
}

/// Adds the inputs up into the output, or into registers if there is none. It is inlined with constant flags.
static inline __attribute__((always_inline)) float move(const Job* job, char* first, bool writes,
                                                        bool streams, bool prefetches) {
  const size_t array = array_bytes(job), ways = job->style.ways, inputs = job->inputs;
  const size_t way = job->blocks / ways * BLOCK + STAGGER;
  F32 sums[BLOCK / VECTOR] = {0};
  for (char* block = first; block < first + way - STAGGER; block += BLOCK) {
    for (char* at = block; at < block + ways * way; at += way) {
      char* place = at;
      for (size_t input = 0; input < inputs; input++, place += array) {
        for (int byte = 0; prefetches && byte < BLOCK; byte += LINE)
          __builtin_prefetch(place + PREFETCH_BYTES + byte);
        for (int i = 0; i < BLOCK / VECTOR; i++) sums[i] += ((F32*)place)[i];
      }
      for (int i = 0; writes && i < BLOCK / VECTOR; i++) {
        if (streams) {
          STREAM((float*)((F32*)place + i), sums[i]);
        } else {
          ((F32*)place)[i] = sums[i];
        }
        sums[i] = (F32){0} + 1;
      }
    }
  }
  return lanes_sum(sums[0] + sums[1] + sums[2] + sums[3]);
}

static float move_bytes(const Job* job, int share, int piece) {
  char* const first = piece_start(job, share, piece);
  const bool ahead = job->style.prefetches;
  if (!job->outputs) return ahead ? move(job, first, 0, 0, 1) : move(job, first, 0, 0, 0);
  if (job->style.streams) return ahead ? move(job, first, 1, 1, 1) : move(job, first, 1, 1, 0);
  return ahead ? move(job, first, 1, 0, 1) : move(job, first, 1, 0, 0);
}

/// The threads touch their own pages first, which puts these on their own memory nodes.
static float fill(const Job* job, int share, int piece) {
  for (int array = 0; array < job->inputs + job->outputs; array++)
    memset(piece_start(job, share, piece) + array * array_bytes(job), 0x3f, piece_bytes(job));
  return 0;
}

static void wait_for(atomic_int* counter, int value) {
  while (atomic_load(counter) != value) {
  }
}

/// A thread keeps to its own share, which its caches may hold, and then helps the slower ones.
static void do_share(Job* job, int thread) {
  volatile float kept = 0;
  for (int i = 0; i < job->threads; i++) {
    const int share = (thread + i) % job->threads;
    for (int next; (next = atomic_fetch_add(&job->taken[share].count, 1)) < job->passes * job->pieces;)
      kept += job->work(job, share, next % job->pieces);
  }
  atomic_fetch_add(&job->finished, 1);
}

typedef struct {
  Job* job;
  int number;
  pthread_t handle;
} Thread;

/// Two new threads may share a core for longer than a measurement takes. With fewer threads than cores, only
/// the system knows which cores are twins.
static void take_own_core(int thread, int threads) {
#ifdef __linux__
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) || CPU_COUNT(&cores) != threads) return;
  for (int core = 0, number = 0; core < CPU_SETSIZE; core++) {
    if (CPU_ISSET(core, &cores) && number++ != thread) CPU_CLR(core, &cores);
  }
  sched_setaffinity(0, sizeof cores, &cores);
#endif
}

static void* serve(void* argument) {
  const Thread* thread = argument;
  take_own_core(thread->number, thread->job->threads);
  for (int sample = 1;; sample++) {
    wait_for(&thread->job->started, sample);
    if (!thread->job->passes) return NULL;
    do_share(thread->job, thread->number);
  }
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double sample_seconds(Job* job) {
  const double start = now();
  atomic_store(&job->finished, 0);
  for (int share = 0; share < job->threads; share++) atomic_store(&job->taken[share].count, 0);
  atomic_fetch_add(&job->started, 1);
  do_share(job, 0);
  wait_for(&job->finished, job->threads);
  return now() - start;
}

static int ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

/// The median rate, as the kernels' times are medians. Finding the number of passes warms the caches up.
static double rate(Job* job, double seconds) {
  const double end = now() + seconds;
  for (job->passes = 1; sample_seconds(job) < SHORTEST_SAMPLE_S;) job->passes *= 2;
  double rates[MOST_SAMPLES];
  int count = 0;
  do {
    rates[count++] = job->amount * job->passes / sample_seconds(job) / 1e9;
  } while (now() < end && count < MOST_SAMPLES);
  qsort(rates, count, sizeof(double), ascending);
  return rates[count / 2];
}

static double peak(Job* job, double seconds, bool wide) {
  job->work = wide ? multiply_add_f64 : multiply_add_f32;
  job->pieces = MOST_PIECES;
  job->amount = 2.0 * STEPS * CHAINS * (VECTOR / (wide ? 8 : 4)) * job->threads * job->pieces;
  return rate(job, seconds);
}

/// Arrays of one size, in the whole-numbered mix that is nearest to the kernel's.
static void lay_out(Job* job, double read, double written) {
  job->outputs = written * MOST_INPUTS > read;
  job->inputs = job->outputs ? (int)(read / written + 0.5) : 1;
  const int arrays = job->inputs + job->outputs;
  const double share = (read + written) / arrays / job->threads;
  job->pieces = share < MOST_PIECES * PIECE_BYTES ? 1 + (int)(share / PIECE_BYTES) : MOST_PIECES;
  job->blocks = ((size_t)(share / job->pieces / BLOCK / MOST_WAYS) + 1) * MOST_WAYS;
  job->amount = (double)job->blocks * BLOCK * job->pieces * job->threads * arrays;
  const size_t bytes = (arrays * array_bytes(job) / HUGE_PAGE + 1) * HUGE_PAGE;
  job->memory = aligned_alloc(HUGE_PAGE, bytes);
  if (!job->memory) {
    perror("roofline");
    exit(1);
  }
#ifdef MADV_HUGEPAGE
  madvise(job->memory, bytes, MADV_HUGEPAGE);
#endif
  job->work = fill;
  job->passes = 1;
  sample_seconds(job);
}

static void try_style(Job* job, Style style, double seconds, Style* best, double* best_rate) {
  job->style = style;
  const double tried = rate(job, seconds);
  if (tried > *best_rate) *best = style, *best_rate = tried;
}

/// The winner is measured afresh, since the best of many short trials is partly luck.
static double bandwidth(Job* job, double seconds, double read, double written) {
  lay_out(job, read, written);
  job->work = move_bytes;
  const double trial = seconds / 16;
  Style best = {0};
  double best_rate = 0;
  for (int streams = 0; streams <= job->outputs; streams++) {
    for (int ways = 1; ways <= MOST_WAYS >> job->outputs; ways *= 2) {
      try_style(job, (Style){ways, streams, false}, trial, &best, &best_rate);
      try_style(job, (Style){ways, streams, true}, trial, &best, &best_rate);
    }
  }
  job->style = best;
  return rate(job, seconds / 2);
}

int main(int argc, char** argv) {
  Job job = {.threads = argc == 4 || argc == 5 ? atoi(argv[1]) : 0};
  if (job.threads < 1 || job.threads > MOST_THREADS) {
    fprintf(stderr, "usage: roofline THREADS SECONDS (f32 | f64 | READ WRITTEN), with 1 to %d threads\n",
            MOST_THREADS);
    return 2;
  }
  Thread threads[MOST_THREADS];
  for (int i = 1; i < job.threads; i++) {
    threads[i] = (Thread){.job = &job, .number = i};
    if (pthread_create(&threads[i].handle, NULL, serve, &threads[i])) {
      fprintf(stderr, "roofline: cannot start %d threads\n", job.threads);
      exit(1);
    }
  }
  take_own_core(0, job.threads);
  const double seconds = atof(argv[2]);
  printf("%f\n", argc == 4 ? peak(&job, seconds, !strcmp(argv[3], "f64"))
                           : bandwidth(&job, seconds, atof(argv[3]), atof(argv[4])));
  job.passes = 0;
  atomic_fetch_add(&job.started, 1);
  for (int i = 1; i < job.threads; i++) pthread_join(threads[i].handle, NULL);
  free(job.memory);
  return 0;
}
