// Child processes. Each leads its own process group, and dies with this program.
#ifndef WF_PROCESS_H
#define WF_PROCESS_H

#include <signal.h>
#include <sys/types.h>

#include "oracles/base/memory.h"

double wf_seconds(void); // on a clock that only goes forward

// The user and system time that a living process has had, without its children; 0 is this process.
double wf_processor_seconds_of(pid_t process);

// After this time on that clock, subjects are asked nothing more. A signal handler may call the first.
void wf_stop_asking_at(double seconds);
bool wf_is_stopping(void);

// Makes that time later, if there is one.
void wf_put_off_stop(double seconds);
bool wf_has_time_for(double seconds); // before it

// A further question about a wrong answer is owed: without it, the clock would decide what that answer is.
// Such questions share one overtime after the stop. When that is up, nobody waits for their answers any
// longer.
void wf_allow_overtime(double seconds);
void wf_begin_owed_questions(void);
void wf_end_owed_questions(void);
bool wf_is_overtime_up(void);

// Like fork. The child starts with the default handling of signals.
pid_t wf_fork(void);

// Starts arguments[0], looked up in PATH. `settings` are NAME=VALUE, ended by NULL, and may be NULL.
// A stream of -1 is /dev/null.
pid_t wf_spawn(const char *const *arguments, const char *const *settings, int input, int output, int errors);

// Waits up to `seconds` for the child to end. If it has, this also ends what it left running.
bool wf_wait(pid_t child, double seconds, int *status);

// Kills the child's whole group, and returns the child's status.
int wf_stop(pid_t child);

// For a child that runs foreign code. From now on it adopts the orphans among its descendants, and when it
// gets WF_END_SIGNAL or its parent dies, it kills them all and then itself.
#define WF_END_SIGNAL SIGPWR
void wf_own_descendants(void);

#define WF_MEMORY_CHECK_SECONDS 0.1
#define WF_TOO_LARGE "it takes more than 2 GiB of memory"

// Whether a child and its descendants together hold more than that.
bool wf_is_too_large(pid_t child);

// Zeroed memory that children share. Its pages cost nothing until they are touched.
void *wf_share(size_t size);
void wf_unshare(void *memory, size_t size);

// A file in memory, and all that has been written to one.
int wf_scratch_file(void);
size_t wf_scratch_size(int descriptor);
wf_buffer wf_scratch_content(int descriptor);

typedef struct {
  bool timed_out;
  int status; // as waitpid gives it
  wf_buffer output, errors;
} wf_run;

// It has timed out once it has written nothing for `seconds`, or more than 1 GiB in all.
wf_run wf_run_program(const char *const *arguments, const char *const *settings, wf_span input,
                      double seconds);
void wf_run_free(wf_run *run);

// Gives a scratch file these bytes, and goes back to its start.
void wf_prepare_file(int descriptor, wf_span bytes);

// The steps of such a run, whose standard streams are scratch files. The first empties them and writes the
// input. The second waits until `has_ended`, which may itself wait for the given time, or until the run has
// timed out.
void wf_prepare_streams(const int streams[3], wf_span input);
wf_run wf_watch_run(const int streams[3], double seconds,
                    bool (*has_ended)(void *context, double seconds, int *status), void *context);

// "killed by SIGSEGV" or "exited with status 3".
void wf_describe_status(wf_buffer *out, int status);

// The full path of a program, which the caller frees, or NULL.
char *wf_find_program(const char *name);

#endif
