// Runs one program many times. Loading libLLVM takes llvm-mc ten times as long as a small batch does, so the
// program is loaded once and then forked for each run, as AFL++ does with its targets. A program that takes
// no preloaded library, such as a static one, is simply started each time.
#ifndef WF_FORK_SERVER_H
#define WF_FORK_SERVER_H

#include "oracles/base/process.h"

#define WF_FORK_SERVER_LIBRARY "wavefuzz-fork-server.so"

// The server's socket. It makes the first run at once and sends each run's status. A request for another run
// has the arguments after the program's name, each with its terminator.
#define WF_FORK_SERVER_VARIABLE "WAVEFUZZ_FORK_SERVER"
#define WF_LONGEST_REQUEST 4096

// All zeros is one that has not started.
typedef struct {
  pid_t process;
  int socket, streams[3];
  double processor_limit; // if it is not 0, a run that has used so many seconds has timed out
  double spin_limit;      // the same, for the seconds that it has used since it last wrote
  size_t file_limit;      // if it is not 0, a run is killed that writes a larger file
  struct wf_forked_run {
    size_t written;
    double used_at_last_write;
    bool is_over_limit;
  } run;
} wf_fork_server;

// As wf_run_program. Each run of a server has the same program, settings and number of arguments.
wf_run wf_run_forked(wf_fork_server *server, const char *const *arguments, const char *const *settings,
                     wf_span input, double seconds);

void wf_fork_server_stop(wf_fork_server *server);

#endif
