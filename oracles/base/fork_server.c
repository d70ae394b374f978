#include "oracles/base/fork_server.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "oracles/base/files.h"

static void start(wf_fork_server *server, const char *const *arguments, const char *const *settings) {
  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) || fcntl(sockets[1], F_SETFD, 0))
    wf_die(WF_EXIT_CANNOT_RUN, "cannot set up a child process: %s", strerror(errno));
  const char *others = getenv("LD_PRELOAD"), **all = NULL;
  char *library = wf_part_by_descriptor(WF_FORK_SERVER_LIBRARY),
       *preload = wf_text("LD_PRELOAD=%s %s", others ? others : "", library),
       *socket = wf_text(WF_FORK_SERVER_VARIABLE "=%d", sockets[1]);
  size_t count = 0;
  for (; settings && *settings; settings++) WF_PUSH(all, count, *settings);
  const char *const own[] = {preload, socket, NULL};
  for (size_t i = 0; i < WF_COUNT(own); i++) WF_PUSH(all, count, own[i]);
  server->process = wf_spawn(arguments, all, server->streams[0], server->streams[1], server->streams[2]);
  if (server->file_limit)
    (void)prlimit(server->process, RLIMIT_FSIZE, &(struct rlimit){server->file_limit, server->file_limit},
                  NULL);
  server->socket = sockets[0];
  (void)close(sockets[1]);
  free(all), free(socket), free(preload), free(library);
}

// Returns false if the server cannot take the request.
static bool request_run(const wf_fork_server *server, const char *const *arguments) {
  wf_buffer request = {0};
  while (*++arguments) wf_buffer_add(&request, (wf_span){*arguments, strlen(*arguments) + 1});
  bool is_sent = request.size <= WF_LONGEST_REQUEST &&
                 send(server->socket, request.data, request.size, MSG_NOSIGNAL) > 0;
  wf_buffer_free(&request);
  return is_sent;
}

// Returns the status of the process.
static int end_process(wf_fork_server *server) {
  int status = wf_stop(server->process);
  (void)close(server->socket);
  server->process = 0;
  return status;
}

// The server has one child, which is the run.
static void enforce_limits(wf_fork_server *server) {
  char *path = wf_text("/proc/%d/task/%d/children", (int)server->process, (int)server->process);
  wf_buffer children = {0};
  pid_t child =
      wf_try_read_file(path, &children) ? (pid_t)strtol(wf_buffer_span(&children).data, NULL, 10) : 0;
  struct wf_forked_run *run = &server->run;
  double used = child > 0 ? wf_processor_seconds_of(child) : 0;
  size_t written = wf_scratch_size(server->streams[1]) + wf_scratch_size(server->streams[2]);
  if (written != run->written) run->written = written, run->used_at_last_write = used;
  if ((server->processor_limit > 0 && used > server->processor_limit) ||
      (server->spin_limit > 0 && used > run->used_at_last_write + server->spin_limit))
    run->is_over_limit |= !kill(child, SIGKILL);
  wf_buffer_free(&children);
  free(path);
}

// A program that is no server closes the socket by ending.
static bool has_ended(void *context, double seconds, int *status) {
  wf_fork_server *server = context;
  if (poll(&(struct pollfd){server->socket, POLLIN, 0}, 1, (int)(1000 * seconds)) <= 0) {
    enforce_limits(server);
    return false;
  }
  if (recv(server->socket, status, sizeof *status, 0) == sizeof *status) return true;
  if (!wf_wait(server->process, seconds, status)) return false;
  (void)close(server->socket);
  server->process = 0;
  return true;
}

// See preload/streams.h.
static void drop_zeros(wf_buffer *text) {
  size_t kept = 0;
  for (size_t at = 0; at < text->size;) {
    size_t length = strlen(text->data + at);
    memmove(text->data + kept, text->data + at, length);
    kept += length;
    for (at += length; at < text->size && !text->data[at];) at++;
  }
  if (text->data) text->data[text->size = kept] = 0;
}

wf_run wf_run_forked(wf_fork_server *server, const char *const *arguments, const char *const *settings,
                     wf_span input, double seconds) {
  for (size_t i = 0; !server->streams[2] && i < WF_COUNT(server->streams); i++)
    server->streams[i] = wf_scratch_file();
  wf_prepare_streams(server->streams, input);
  if (server->process && !request_run(server, arguments)) (void)end_process(server);
  if (!server->process) start(server, arguments, settings);
  server->run = (struct wf_forked_run){0};
  wf_run run = wf_watch_run(server->streams, seconds, has_ended, server);
  if (run.timed_out) run.status = end_process(server);
  run.timed_out |= server->run.is_over_limit;
  drop_zeros(&run.output);
  drop_zeros(&run.errors);
  return run;
}

void wf_fork_server_stop(wf_fork_server *server) {
  if (server->process) (void)end_process(server);
  for (size_t i = 0; server->streams[2] && i < WF_COUNT(server->streams); i++)
    (void)close(server->streams[i]);
  *server = (wf_fork_server){0};
}
