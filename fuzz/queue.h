// The driver's end of the queue that harness.h describes.
#ifndef WF_QUEUE_H
#define WF_QUEUE_H

#include "oracles/base/memory.h"

typedef struct {
  int descriptor;
  char *setting; // NAME=VALUE, for the harness's environment
  wf_buffer received;
  size_t taken;
} wf_queue;

void wf_queue_open(wf_queue *queue, const char *folder, int size);

// Gives the next packed input, which is good until the next call, or returns false if none is waiting.
bool wf_queue_next(wf_queue *queue, wf_span *packed, bool *breaks_law);
void wf_queue_close(wf_queue *queue);

#endif
