#include "fuzz/queue.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fuzz/harness/harness.h"

#define CHUNK 8192

// Holding it open for writing too keeps the queue alive while an engine restarts.
void wf_queue_open(wf_queue *queue, const char *folder, int size) {
  char *path = wf_text("%s/fifo", folder);
  *queue = (wf_queue){.setting = wf_text(WF_QUEUE_VARIABLE "=%s", path)};
  queue->descriptor = mkfifo(path, 0600) ? -1 : open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
  if (queue->descriptor < 0)
    wf_die(WF_EXIT_CANNOT_RUN, "cannot make the queue %s: %s", path, strerror(errno));
  (void)fcntl(queue->descriptor, F_SETPIPE_SZ, size); // the usual size works too
  free(path);
}

static bool take(wf_queue *queue, wf_span *packed, bool *breaks_law) {
  wf_span rest = wf_span_after(wf_buffer_span(&queue->received), queue->taken);
  wf_message header;
  if (rest.size < sizeof header) return false;
  memcpy(&header, rest.data, sizeof header);
  if (rest.size < sizeof header + header.size) return false;
  *packed = (wf_span){rest.data + sizeof header, header.size};
  *breaks_law = header.breaks_law;
  queue->taken += sizeof header + header.size;
  return true;
}

bool wf_queue_next(wf_queue *queue, wf_span *packed, bool *breaks_law) {
  if (take(queue, packed, breaks_law)) return true;
  wf_buffer *received = &queue->received;
  if (queue->taken) memmove(received->data, received->data + queue->taken, received->size -= queue->taken);
  queue->taken = 0;
  ssize_t got = read(queue->descriptor, wf_buffer_extend(received, CHUNK), CHUNK);
  received->size -= CHUNK - (got > 0 ? (size_t)got : 0);
  return take(queue, packed, breaks_law);
}

void wf_queue_close(wf_queue *queue) {
  (void)close(queue->descriptor);
  wf_buffer_free(&queue->received);
  free(queue->setting);
}
