#include "fuzz/harness/harness.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int queue = -1;
static bool restricted;
static bool wanted[UINT16_MAX + 1];

__attribute__((constructor)) static void read_settings(void) {
  const char *path = getenv(WF_QUEUE_VARIABLE);
  if (path && (queue = open(path, O_WRONLY)) < 0) {
    (void)fprintf(stderr, "wavefuzz: cannot open the queue %s: %s\n", path, strerror(errno));
    _exit(3);
  }
  for (char *list = getenv(WF_TARGETS_VARIABLE); list && *list; list += *list != 0) {
    restricted = true;
    wanted[(uint16_t)strtoul(list, &list, 10)] = true;
  }
}

static void send_input(const uint8_t *data, size_t size, bool breaks_law) {
  uint8_t message[sizeof(wf_message) + WF_LONGEST_INPUT];
  memcpy(message, &(wf_message){(uint16_t)size, breaks_law}, sizeof(wf_message));
  memcpy(message + sizeof(wf_message), data, size);
  while (write(queue, message, sizeof(wf_message) + size) < 0)
    if (errno != EINTR) _exit(3); // the driver is gone
}

static _Noreturn void report(const wf_packed *at, const char *law) {
  (void)fprintf(stderr, "wavefuzz: the %s law is broken by this case:\n%s\t%s\t%s\t", law,
                at->kind == WF_PACKED_BYTES ? "dis" : "asm", at->target.gpu->name,
                wf_target_features(&at->target));
  for (size_t i = 0; i < at->size; i++) {
    uint8_t c = at->input[i];
    (void)fprintf(stderr,
                  at->kind == WF_PACKED_BYTES       ? "%02x"
                  : c < ' ' || c > '~' || c == '\\' ? "\\x%02x"
                                                    : "%c",
                  c);
  }
  (void)fputc('\n', stderr);
  abort();
}

int wf_harness_run(wf_packed_kind kind, wf_law_check *check, const uint8_t *data, size_t size) {
  wf_packed packed;
  if (queue >= 0 && size > WF_LONGEST_INPUT) size = WF_LONGEST_INPUT;
  if (!wf_packed_open(&packed, data, size) || packed.kind != kind ||
      (restricted && !wanted[wf_target_number(&packed.target)]))
    return 0;
  bool breaks_law = false;
  while (wf_packed_next(&packed)) {
    const char *law = check(&packed.target, packed.input, packed.size);
    if (law && queue < 0) report(&packed, law);
    breaks_law |= law != NULL;
  }
  if (queue >= 0) send_input(data, size, breaks_law);
  return 0;
}
