// LLVM writes a few characters at a time to a stream that has no buffer, and a system call for each would
// triple the cost of a case. This `write` copies into a mapping of the stream's file instead.
#include "oracles/base/preload/streams.h"

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "oracles/base/monitor.h"

#define CHUNK (1 << 16) // what is left of the last one stays zeros
#define PLAIN_BYTES \
  4096 // a short report keeps its order with what libc and the sanitizers write by other ways

static bool maps_streams;

void wf_map_streams(void) { maps_streams = true; }

// Returns NULL if the file cannot grow.
static char *map_chunk(int descriptor) {
  off_t end = lseek(descriptor, 0, SEEK_END), start = (end + CHUNK - 1) / CHUNK * CHUNK;
  if (end < 0 || ftruncate(descriptor, start + CHUNK) || lseek(descriptor, 0, SEEK_END) < 0) return NULL;
  char *chunk = mmap(NULL, CHUNK, PROT_WRITE, MAP_SHARED | MAP_POPULATE, descriptor, start);
  return chunk == MAP_FAILED ? NULL : chunk;
}

static ssize_t write_mapped(int descriptor, const void *bytes, size_t size) {
  static struct mapping {
    char *chunk;
    size_t used, total;
  } streams[STDERR_FILENO + 1];
  struct mapping *stream = &streams[descriptor];
  if (stream->chunk && stream->used + size > CHUNK) {
    (void)munmap(stream->chunk, CHUNK);
    stream->chunk = NULL;
  }
  stream->total += size;
  if (!stream->chunk && stream->total > PLAIN_BYTES && size <= CHUNK) {
    stream->chunk = map_chunk(descriptor);
    stream->used = 0;
  }
  if (!stream->chunk) return syscall(SYS_write, descriptor, bytes, size);
  memcpy(stream->chunk + stream->used, bytes, size);
  stream->used += size;
  return (ssize_t)size;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
ssize_t write(int descriptor, const void *bytes, size_t size) {
  if (!maps_streams || (descriptor != STDOUT_FILENO && descriptor != STDERR_FILENO))
    return syscall(SYS_write, descriptor, bytes, size);
  const char *echo = descriptor == STDERR_FILENO ? wf_monitor_see_error(bytes, size) : NULL;
  if (echo) (void)write_mapped(STDOUT_FILENO, echo, strlen(echo));
  return write_mapped(descriptor, bytes, size);
}

// LLVM gives a stream a buffer of the file's block size.
int fstat(int descriptor, struct stat *status) {
  int result = fstatat(descriptor, "", status, AT_EMPTY_PATH);
  if (maps_streams && descriptor == STDOUT_FILENO) status->st_blksize = 0;
  return result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
