// The queue between a harness and the driver: memory that they share, and take turns at. Only one of the two
// runs at a time, so a job uses one core, and what it does does not depend on timing.
#ifndef WF_CHANNEL_H
#define WF_CHANNEL_H

#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#include "fuzz/harness/guidance.h"

#define WF_CHANNEL_ROOM (1 << 20)
#define WF_LONGEST_INPUT 16384 // that is passed on
#define WF_DEATH_SLOTS 8192

// In `messages`, each input follows one of these.
typedef struct {
  uint16_t size;
  uint16_t breaks_law;
} wf_message;

typedef struct {
  pid_t driver;
  atomic_bool is_harness_turn;
  sem_t wake_harness, wake_driver;
  uint32_t quota; // the turn ends once this many bytes are used
  _Atomic uint32_t used;
  uint8_t deaths[WF_DEATH_SLOTS]; // of an instrumented plug-in, by a hash of the opcode and of the format
  wf_guidance guidance;
  char messages[WF_CHANNEL_ROOM + sizeof(wf_message) + WF_LONGEST_INPUT];
} wf_channel;

// Waits for the semaphore, or a twentieth of a second.
static inline void wf_wait_briefly(sem_t *semaphore) {
  struct timespec until;
  (void)clock_gettime(CLOCK_REALTIME, &until);
  until.tv_nsec += 50000000;
  until = (struct timespec){until.tv_sec + until.tv_nsec / 1000000000, until.tv_nsec % 1000000000};
  (void)sem_timedwait(semaphore, &until);
}

#endif
